// One ad: its text, its place in the model, and the ads like it.

import { documentPath } from "../lib/api.js";
import { condition, requested } from "../lib/conditions.js";
import { card, fill, h, select } from "../lib/dom.js";
import { factsOf } from "../lib/facts.js";
import { day, number, percent, shown, titleOf, webAddress } from "../lib/format.js";
import { readable } from "../lib/markup.js";
import { address, replacePlace } from "../lib/routes.js";
import { forYou, growingList, hitFields, hitList, voteButtons, warningsOf } from "../parts/ads.js";
import { loadFields } from "../parts/filter-form.js";
import { filterBar } from "../parts/filters.js";
import { icon } from "../parts/icons.js";
import { bars, chips, clusterLink } from "../parts/marks.js";
import { computed } from "../parts/progress.js";
import { button, empty, region } from "../parts/states.js";

const LONG_TEXT = 1200; // characters
const FEW_FIELDS = 7;
const SHOWN_ELSEWHERE = ["title", "text", "url", "company", "city", "price", "posted_at", "facts"];
const SCOPES = [
  ["auto", "Its cluster first"],
  ["cluster", "Its cluster only"],
  ["all", "All clusters"],
];

export async function render(page) {
  const path = documentPath(page.id);
  const [[stored, closedAt], fields] = await Promise.all([
    page.api.getAd(page.id),
    loadFields(page),
  ]);
  const ad = { ...stored, facts: await page.api.get(`${path}/facts`) };
  document.title = `${titleOf(ad)} · Lookalike`;
  const recommended = forYou(page, 8, "Like or dislike an ad, and this list follows.");
  const analysis = h(
    ".analysis.stack",
    card(
      "Clusters",
      region(() => memberships(page.api, path)),
    ),
    card(
      "Top terms",
      region(() => terms(page.api, path)),
    ),
    page.isAdmin && card("Topics", topics(page.api, path)),
  );
  return h(
    ".ad-view",
    h(".stack", article(ad, closedAt), analysis),
    similar(page, ad, fields),
    card(
      "For you",
      recommended,
      h("a.button", { href: address("for-you") }, "Paste a CV or an ad"),
    ),
  );
}

function article(ad, closedAt) {
  const href = webAddress(ad.url);
  const others = Object.entries(ad).filter(
    ([name, value]) => !SHOWN_ELSEWHERE.includes(name) && shown(value),
  );
  return h(
    "article.card",
    h("header", h("h1", { dir: "auto" }, titleOf(ad)), h("p.muted", factsOf(ad))),
    closing(ad, closedAt),
    h(
      ".row",
      voteButtons(ad),
      href &&
        h(
          "a.button",
          { href, target: "_blank", rel: "noopener noreferrer" },
          "Open the original",
          icon("outside"),
        ),
    ),
    ad.text ? folded(ad.text) : h("p.muted", "This ad has no text."),
    otherFields(others),
  );
}

function closing({ expires_at: expiresAt }, closedAt) {
  // A date without a time is the last day on which the ad is open.
  const end = Date.parse(expiresAt?.length === 10 ? `${expiresAt}T23:59:59Z` : expiresAt);
  const why = closedAt
    ? `left its feed on ${day(closedAt)}`
    : end < Date.now() && `expired on ${day(expiresAt)}`;
  return why && h("p.notice", `This ad ${why}. It is in no list, but still has similar ads.`);
}

function otherFields(entries) {
  const list = h(
    "dl",
    entries.map(([name, value]) => [h("dt", name), h("dd.scrolls", shown(value))]),
  );
  return h(
    "details.fields",
    { open: entries.length <= FEW_FIELDS },
    h("summary", "Other fields"),
    list,
  );
}

/** A long text shows its beginning, so that what the model makes of it stays in sight. */
function folded(text) {
  const prose = readable(text);
  if (prose.textContent.length < LONG_TEXT) return prose;
  const toggle = button("Read all", () => {
    const isFolded = prose.classList.toggle("folded");
    toggle.textContent = isFolded ? "Read all" : "Show less";
  });
  prose.classList.add("folded");
  return [prose, h(".row", toggle)];
}

async function memberships(api, path) {
  const cluster = await api.get(`${path}/cluster`);
  return bars(
    cluster.memberships.slice(0, 4).map((each) => ({
      id: each.id,
      name: clusterLink(each),
      share: each.probability,
      figure: percent(each.probability),
    })),
  );
}

async function terms(api, path) {
  const { items } = await api.get(`${path}/terms`, { limit: 12 });
  return items.length
    ? chips(items.map((each) => each.term))
    : h("p.muted", "The model knows none of its words.");
}

/** On request, as the first call has the service learn the collection's topics. */
function topics(api, path) {
  const load = async (show) => {
    const { items } = await computed(api, `${path}/topics`, {}, "Learning the topics", show);
    const rows = items.map(({ id, label, weight }) => ({
      name: h("a", { href: address("topic", { id }) }, label),
      share: weight,
      figure: percent(weight),
    }));
    return rows.length ? bars(rows) : h("p.muted", "The topics know none of its words.");
  };
  const reveal = () => fill(place, region(load)).focus();
  const place = h("div", { tabindex: -1 }, button("Show its mix of topics", reveal));
  return place;
}

function similar(page, ad, fields) {
  const { api, params } = page;
  const options = { filter: params.getAll("filter"), scope: params.get("scope") };
  const hits = growingList(page, "similar", 10, async (limit) => {
    const query = {
      ...options,
      filter: requested(options.filter),
      limit,
      explain: true,
      fields: hitFields(page),
    };
    const reply = await api.get(`similar/${encodeURIComponent(ad.id)}`, query);
    const none = empty("No similar ads", "Try fewer filters, or all clusters.");
    return [reply.items, [warningsOf(reply), reply.items.length ? hitList(reply.items) : none]];
  });

  function update(changes) {
    replacePlace(address("ad", { id: ad.id, ...Object.assign(options, changes) }));
    hits.reload();
  }

  const onchange = (event) => update({ scope: event.target.value });
  return h(
    "section.card",
    { "aria-label": "Similar ads" },
    h(
      ".row.spread",
      h("h2", "Similar ads"),
      select({ "aria-label": "Where to look", onchange }, SCOPES, options.scope),
    ),
    filterBar(api, fields, options.filter, (filter) => update({ filter }), {
      shortcuts: shortcuts(ad),
    }),
    hits,
    page.isAdmin && h("a", { href: address("ranking", { id: ad.id }) }, "Tune this list"),
  );
}

function shortcuts(ad) {
  const has = (name) => typeof ad[name] === "string" && ad[name].trim();
  const place = ["city", "location"].find(has);
  return [
    place && [`In ${shown(ad[place])}`, condition(place, "=", ad[place])],
    has("company") && ["Other companies", condition("company", "!=", ad.company)],
    ad.facts.level && [`Level: ${ad.facts.level}`, condition("facts.level", "=", ad.facts.level)],
    typeof ad.price === "number" && [
      `${number(ad.price)} or more`,
      condition("price", ">=", ad.price),
    ],
  ].filter(Boolean);
}
