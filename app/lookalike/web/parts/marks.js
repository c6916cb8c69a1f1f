// Small marks for clusters, terms and shares.

import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { address } from "../lib/routes.js";
import { colourOf } from "../lib/theme.js";

export const tinted = (id) => ({ "--tint": colourOf(id) });

export const dot = (id) => h("span.dot", { style: tinted(id) });

export const clusterLink = ({ id, label }) =>
  h("a.named", { href: address("cluster", { id }) }, dot(id), label);

export const chips = (words) =>
  h(
    "ul.chips",
    words.map((word) => h("li.chip", word)),
  );

export const mixedMark = ({ mixed }) =>
  mixed && h("span.chip.mixed", { title: "No one kind of work makes up most of it" }, "mixed");

export const clusterName = (cluster) =>
  h("span.row", h("span.named", dot(cluster.id), cluster.label), mixedMark(cluster));

/** A cluster's main roles with their counts, then its other terms, as far as the line goes. */
export function contents({ roles, top_terms: terms }) {
  const others = terms
    .map(({ term }) => term)
    .filter((term) => !roles.some(({ role }) => role === term));
  const lists = [roles.map(({ role, count }) => `${role} ${number(count)}`), others];
  const line = lists
    .map((list) => list.join(", "))
    .filter(Boolean)
    .join(" · ");
  return h("small.terms", { title: line }, line);
}

/** Rows of { name, share, figure, id }: a name over a bar `share` full, in the colour of `id`. */
export function bars(rows) {
  const bar = ({ name, share, figure, id }) =>
    h(
      "li",
      { style: { "--share": share, ...(id == null ? {} : tinted(id)) } },
      h("span", name),
      h("span.muted.figure", figure),
      h("span.bar"),
    );
  return h("ul.bars", rows.map(bar));
}

/** Weighted terms, the heaviest filling its bar. */
export function termBars(terms, id) {
  const top = Math.max(...terms.map((each) => each.weight)) || 1;
  const list = bars(terms.map(({ term, weight }) => ({ name: term, share: weight / top, id })));
  list.classList.add("inline");
  return list;
}
