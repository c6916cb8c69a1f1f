// Values as people read them. A document may lack any field, or hold anything in it.

import { decodeHTMLStrict } from "../vendor/html.js";

const NUMBER = new Intl.NumberFormat(undefined, { maximumFractionDigits: 2 });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const MONTH = new Intl.DateTimeFormat(undefined, {
  month: "short",
  year: "numeric",
  timeZone: "UTC",
});
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const number = (value) => NUMBER.format(value);
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) =>
  share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`;
export const day = (iso) => (Date.parse(iso) ? DAY.format(Date.parse(iso)) : "");
export const month = (iso) => MONTH.format(Date.parse(iso));
export const moment = (iso) => MOMENT.format(Date.parse(iso));
export const shortened = (text, most) =>
  text.length > most ? `${text.slice(0, most - 1).trimEnd()}…` : text;

export function shown(value) {
  if (value == null) return "";
  if (Array.isArray(value)) return value.map(shown).join(", ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  return typeof value === "object" ? JSON.stringify(value) : decodeHTMLStrict(String(value));
}

export const titleOf = (ad) => shown(ad.title).trim() || `Untitled ad ${shortened(ad.id, 40)}`;

/** The address if it leads to a web page; never `javascript:` or the like. */
export function webAddress(value) {
  return typeof value === "string" && /^https?:\/\//i.test(value.trim()) ? value.trim() : null;
}
