// Lists of ads, with their like and dislike buttons, and the list that those buttons change.

import { h } from "../lib/dom.js";
import { FACT_FIELDS, factsOf } from "../lib/facts.js";
import { percent, titleOf } from "../lib/format.js";
import { plainly } from "../lib/messages.js";
import { address, currentPlace } from "../lib/routes.js";
import { examples, setVote, voteOn, votes } from "../lib/taste.js";
import { chips } from "./marks.js";
import { button, empty, iconButton, region } from "./states.js";

const HIT_FIELDS = ["title", ...FACT_FIELDS];
const SHARED_TERMS = 5;
const MOST_HITS = 100; // that one request gives

export const hitFields = (page) => HIT_FIELDS.filter(page.sees);

/** `detail(ad)` goes under each ad, and `badge(ad)` beside it. */
export function adList(ads, detail, badge, { votes: hasVotes = true } = {}) {
  const row = (ad) =>
    h(
      "li.ad",
      h(
        ".about",
        h("a.title", { href: address("ad", { id: ad.id }), dir: "auto" }, titleOf(ad)),
        h("p.facts", factsOf(ad)),
        detail?.(ad),
      ),
      h(".side", badge?.(ad), hasVotes && voteButtons(ad)),
    );
  return h("ol.ads", ads.map(row));
}

export const hitList = (hits) => adList(hits, sharedTerms, similarity);

export function similarity(hit) {
  const title = "Similarity. Place, level and age also count for the order.";
  return h("span.score", { title, style: { "--share": hit.similarity } }, percent(hit.similarity));
}

/** That the ads lack a field which lists always ask for is no news to the user. */
export function warningsOf({ warnings = [] }) {
  const isRoutine = (warning) => HIT_FIELDS.some((name) => warning.includes(`field '${name}'`));
  return warnings
    .filter((each) => !isRoutine(each))
    .map((each) => h("p.notice", { role: "alert" }, plainly(each)));
}

export function sharedTerms(hit) {
  return hit.shared_terms?.length ? chips(hit.shared_terms.slice(0, SHARED_TERMS)) : null;
}

export function voteButtons(ad) {
  const { collection } = currentPlace();
  const buttons = Object.entries({ like: "Like", unlike: "Dislike" }).map(([kind, label]) => {
    // A click does what the button shows, whatever another tab has stored meanwhile.
    const toggle = () => setVote(collection, ad, control.ariaPressed === "true" ? null : kind);
    const control = iconButton(kind, label, toggle);
    Object.assign(control.dataset, { vote: kind, ad: ad.id });
    return markVote(control);
  });
  return h(".votes", { role: "group", "aria-label": `Your verdict on ${titleOf(ad)}` }, buttons);
}

function markVote(control) {
  control.ariaPressed =
    voteOn(currentPlace().collection, control.dataset.ad) === control.dataset.vote;
  return control;
}
addEventListener("vote", () => document.querySelectorAll("[data-vote]").forEach(markVote));

/**
 * A list that grows on request, and is as long again after Back. `load(limit)` resolves to the
 * hits and to the content that shows them.
 */
export function growingList({ memory }, name, step, load) {
  const list = region(async () => {
    const limit = (memory[name] ??= step);
    const [hits, content] = await load(limit);
    const grow = () => {
      memory[name] = Math.min(limit + step, MOST_HITS);
      list.reload();
    };
    const goesOn = hits.length === limit && limit < MOST_HITS;
    return [content, goesOn && h(".row", button("Show more", grow))];
  });
  return list;
}

/** Follows the votes. `options()` gives further options of POST /similar, such as a text. */
export function forYou(page, step, hint, options = () => ({})) {
  const list = growingList(page, "forYou", step, async (limit) => {
    const body = { ...examples(page.collection), fields: hitFields(page), limit, ...options() };
    if (!body.text && !votes(page.collection).length) return [[], empty("Nothing yet", hint)];
    const reply = await page.api.send("POST", "similar", body);
    // With dislikes alone, the list is of recent ads, which are similar to nothing.
    const draw = body.text || body.like.length ? hitList : adList;
    const none = empty("No ad matches", "Try other words, other likes or fewer filters.");
    return [reply.items, [warningsOf(reply), reply.items.length ? draw(reply.items) : none]];
  });
  addEventListener("vote", list.reload, { signal: page.signal });
  return list;
}
