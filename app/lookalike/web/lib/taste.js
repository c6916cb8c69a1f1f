// Likes and dislikes. They stay in this browser, so trying things out records no feedback.

import { titleOf } from "./format.js";

const MOST_VOTES = 200; // that POST /similar takes
const storageKey = (collection) => `lookalike.votes.${collection}`;

/** Oldest first, as { id, title, kind }; a kind is "like" or "unlike". */
export const votes = (collection) =>
  JSON.parse(localStorage.getItem(storageKey(collection)) ?? "[]");

export const voteOn = (collection, id) => votes(collection).find((each) => each.id === id)?.kind;

/** A `kind` of null takes the vote back. */
export function setVote(collection, ad, kind) {
  const others = votes(collection).filter((each) => each.id !== ad.id);
  const added = kind ? [{ id: ad.id, title: titleOf(ad), kind }] : [];
  saveVotes(collection, [...others, ...added].slice(-MOST_VOTES));
}

// Another tab has voted.
addEventListener("storage", ({ key }) => {
  if (key?.startsWith(storageKey(""))) dispatchEvent(new Event("vote"));
});

export function saveVotes(collection, all) {
  localStorage.setItem(storageKey(collection), JSON.stringify(all));
  dispatchEvent(new Event("vote"));
}

/** The votes as POST /similar takes them. */
export function examples(collection) {
  const ids = (kind) =>
    votes(collection)
      .filter((each) => each.kind === kind)
      .map((each) => each.id);
  return { like: ids("like"), unlike: ids("unlike") };
}
