// Lists of ads, with their like and dislike buttons, and the list that those buttons change.

import { h } from "../lib/dom.js";
import { FACT_FIELDS, factsOf, percent, titleOf } from "../lib/format.js";
import { address, currentPlace } from "../lib/routes.js";
import { examples, toggleVote, voteOn, votes } from "../lib/taste.js";
import { chips } from "./marks.js";
import { empty, iconButton, region } from "./states.js";

export const HIT_FIELDS = ["title", ...FACT_FIELDS];
const SHARED_TERMS = 5;

/** `detail(ad)` goes under each ad, and `badge(ad)` beside it. */
export function adList(ads, detail, badge) {
  const row = (ad) =>
    h(
      "li.ad",
      h(
        ".about",
        h("a.title", { href: address("ad", { id: ad.id }), dir: "auto" }, titleOf(ad)),
        h("p.facts", factsOf(ad)),
        detail?.(ad),
      ),
      h(".side", badge?.(ad), voteButtons(ad)),
    );
  return h("ol.ads", ads.map(row));
}

export const hitList = (hits) => adList(hits, sharedTerms, score);

function score(hit) {
  return h(
    "span.score",
    { title: "Similarity", style: { "--share": hit.score } },
    percent(hit.score),
  );
}

function sharedTerms(hit) {
  return hit.shared_terms?.length ? chips(hit.shared_terms.slice(0, SHARED_TERMS)) : null;
}

export function voteButtons(ad) {
  const { collection } = currentPlace();
  const buttons = Object.entries({ like: "Like", unlike: "Dislike" }).map(([kind, label]) => {
    const button = iconButton(kind, label, () => toggleVote(collection, ad, kind));
    Object.assign(button.dataset, { vote: kind, ad: ad.id });
    return markVote(button);
  });
  return h(".votes", { role: "group", "aria-label": `Your verdict on ${titleOf(ad)}` }, buttons);
}

function markVote(button) {
  button.ariaPressed = voteOn(currentPlace().collection, button.dataset.ad) === button.dataset.vote;
  return button;
}
addEventListener("vote", () => document.querySelectorAll("[data-vote]").forEach(markVote));

/** Follows the votes. `options()` gives further options of POST /similar, such as a text. */
export function forYou(page, options, hint) {
  const list = region(async () => {
    const body = { ...examples(page.collection), fields: HIT_FIELDS, ...options() };
    if (!body.text && !votes(page.collection).length) return empty("Nothing yet", hint);
    const { items } = await page.api.send("POST", "similar", body);
    if (!items.length)
      return empty("No ad matches", "Try other words, other likes or fewer filters.");
    // With dislikes alone, the list is of recent ads, which are similar to nothing.
    return body.text || body.like.length ? hitList(items) : adList(items);
  });
  addEventListener("vote", list.reload, { signal: page.signal });
  return list;
}
