// Tuning a list: one ad's hits as they are and with changes, and what is measured of the profiles.

import { documentPath } from "../lib/api.js";
import { condition } from "../lib/conditions.js";
import { card, field, fill, form, h, heading, select } from "../lib/dom.js";
import { factsOf, withFacts } from "../lib/facts.js";
import { number, titleOf } from "../lib/format.js";
import { changeProfile, draftOf, profileOf, queryOf } from "../lib/profiles.js";
import { address, replacePlace } from "../lib/routes.js";
import { adList, hitFields, sharedTerms, similarity, warningsOf } from "../parts/ads.js";
import { clickReport } from "../parts/click-report.js";
import { evaluationCard } from "../parts/evaluation.js";
import { loadFields } from "../parts/filter-form.js";
import { rankingControls } from "../parts/ranking-controls.js";
import { action, button, empty, region, submitButton } from "../parts/states.js";

const MOST_CHOICES = 8;
const REASONS = {
  cluster: "other cluster",
  place: "place",
  level: "level",
  fresh: "age",
  boost: "boost",
  turn: "variety",
};
const PROFILE_NAME = {
  pattern: "[A-Za-z0-9][A-Za-z0-9_.\\-]{0,39}",
  title: "Up to 40 letters, digits, dots, dashes and underscores",
  required: true,
  autocapitalize: "off",
};

export async function render(page) {
  const { api, memory } = page;
  const [{ profiles }, usual, fields, first] = await Promise.all([
    api.get("settings"),
    api.get("weights"),
    loadFields(page),
    page.id
      ? api.get(documentPath(page.id))
      : api.get("documents", { limit: 1 }).then(({ items }) => items[0]),
  ]);
  if (!first) return empty("Nothing to rank", "Every ad has closed.");
  const asked = page.params.get("profile");
  const name = Object.hasOwn(profiles, asked) ? asked : "default";
  const profile = profiles[name] ?? {};
  const draft = (memory.draft ??= draftOf(usual, profile));
  let seed = first;

  const hits = (options) =>
    api.get(`similar/${encodeURIComponent(seed.id)}`, {
      profile: name,
      explain: true,
      fields: hitFields(page),
      ...options,
    });
  const lists = region(async () => {
    const [now, changed] = await Promise.all([hits(), hits(queryOf(draft, profile))]);
    return [comparedList("Now", now), comparedList("With your changes", changed, now)];
  }, ".compared");

  function choose(ad) {
    seed = ad;
    replacePlace(address("ranking", { id: ad.id, profile: name }));
    lists.reload();
  }

  function toEvaluate() {
    const [saved, changed] = [draftOf(usual, profile), draft].map((each) => queryOf(each, profile));
    const now = ["Now", { profile: name, options: saved }];
    if (JSON.stringify(saved) === JSON.stringify(changed)) return [now];
    return [now, ["With your changes", { profile: name, options: changed }]];
  }

  /** Opens a profile as it is saved. */
  function open(chosen) {
    memory.draft = memory.evaluated = null;
    replacePlace(address("ranking", { id: seed.id, profile: chosen }));
    page.refresh();
  }

  async function save(chosen) {
    await changeProfile(api, chosen, profileOf(draft, usual, profile));
    memory.saved = chosen;
    open(chosen);
  }

  const names = [...new Set(["default", ...Object.keys(profiles)])];
  const onchange = (event) => open(event.target.value);
  const saved =
    memory.saved === name && h("p.notice.good", { role: "status" }, `Saved as “${name}”.`);
  memory.saved = null;
  return [
    heading(
      "Ranking",
      "Move the preferences, compare the lists, and save the better one as a profile.",
    ),
    h(
      ".columns.aside-first.ranking",
      card(
        "Options",
        saved,
        field(
          "Start from the profile",
          select(
            { onchange },
            names.map((each) => [each, each]),
            name,
          ),
        ),
        rankingControls(api, fields, draft, lists.reload),
        saveForm(names, save, () => open(name)),
      ),
      h(".stack", adChooser(page, seed, choose), lists),
    ),
    evaluationCard(page, fields, toEvaluate),
    clickReport(api),
  ];
}

function adChooser(page, first, onChoose) {
  const found = h("div");
  let ad = first;
  const chosen = region(async () => {
    const link = h("a", { href: address("ad", { id: ad.id }) }, titleOf(ad));
    const [described] = await withFacts(page, [ad]);
    return [h("h2", "Ads like ", link), h("p.facts", factsOf(described))];
  });
  const choice = (other) => {
    const onclick = () => {
      ad = other;
      chosen.reload();
      fill(found);
      onChoose(ad);
    };
    return h("button.chip", { type: "button", onclick }, titleOf(other));
  };
  const search = action(found, async () => {
    const query = { filter: condition("title", "~", words.value), limit: MOST_CHOICES };
    const { items, total } = await page.api.get("documents", query);
    const more = total > items.length && `and ${number(total - items.length)} more`;
    fill(
      found,
      h(".chips", items.map(choice), h("small.muted", total ? more : "No title has these words.")),
    );
  });
  const label = "Find another ad by its title";
  const words = h("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    required: true,
  });
  return h(
    "section.card",
    { "aria-label": "The ad" },
    chosen,
    form(".stack", search, words),
    found,
  );
}

/** With `before`, each hit also tells how far it has moved. */
function comparedList(title, reply, before) {
  const { items } = reply;
  const badge = (hit) => [similarity(hit), before && movement(hit, items, before.items)];
  const list = items.length
    ? adList(items, reasons, badge, { votes: false })
    : empty("No similar ads");
  return card(title, warningsOf(reply), list);
}

function reasons(hit) {
  const chip = ([name, factor]) =>
    h(
      `li.chip.${factor > 1 ? "rising" : "falling"}`,
      `${REASONS[name] ?? name} ×${number(factor)}`,
    );
  const factors = Object.entries(hit.factors).filter(([, factor]) => Math.abs(factor - 1) >= 0.005);
  return [factors.length > 0 && h("ul.chips.factors", factors.map(chip)), sharedTerms(hit)];
}

function movement(hit, items, earlier) {
  const was = earlier.findIndex(({ id }) => id === hit.id);
  const steps = was - items.indexOf(hit);
  if (was < 0) return h("span.trend.rising", "new");
  if (!steps) return null;
  return steps > 0
    ? h("span.trend.rising", `up ${steps}`)
    : h("span.trend.falling", `down ${-steps}`);
}

function saveForm(names, save, reset) {
  const [status, hint] = [h("div"), h("span")];
  const oninput = () => {
    const effect =
      name.value === "default" ? "applies to every list that names no profile" : "is replaced";
    fill(hint, names.includes(name.value) && `“${name.value}” ${effect}.`);
  };
  const name = h("input", { ...PROFILE_NAME, oninput });
  return form(
    ".stack",
    action(status, () => save(name.value)),
    field("Profile name", name, hint),
    status,
    h(".row", submitButton("Save as a profile"), button("Undo the changes", reset)),
  );
}
