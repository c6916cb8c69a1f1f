// The way through a long list, page by page.

import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { button } from "./states.js";

export const PAGE_SIZE = 20;

export const offsetOf = (params) => Math.max(parseInt(params.get("offset")) || 0, 0);

export function pager({ total, offset, items }, turnTo) {
  if (total <= PAGE_SIZE && !offset) return null;
  const step = (label, to, disabled) =>
    Object.assign(
      button(label, () => turnTo(to)),
      { disabled },
    );
  const range = `${number(offset + 1)}–${number(offset + items.length)} of ${number(total)}`;
  return h(
    ".row.spread",
    step("Previous", Math.max(Math.min(offset, total) - PAGE_SIZE, 0), !offset),
    items.length > 0 && h("span.muted", range),
    step("Next", offset + PAGE_SIZE, offset + PAGE_SIZE >= total),
  );
}
