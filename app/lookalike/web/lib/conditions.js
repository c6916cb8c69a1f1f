// Filters as the service takes them, such as "price>=50000", and as people read and type them.

import { number, shown } from "./format.js";

export const COMPARISONS = new Map([
  ["=", "is"],
  ["!=", "is not"],
  ["~", "has the words"],
  [">=", "at least"],
  ["<=", "at most"],
]);
const FACT_LABELS = new Map([
  ["facts.level", "level"],
  ["facts.remote", "remote"],
  ["facts.language", "language"],
  ["facts.places.name", "town"],
  ["facts.places.region", "region"],
  ["facts.places.country", "country"],
  ["facts.pay.yearly", "yearly pay"],
  ["facts.pay.currency", "currency"],
]);
const PARTS = /^([^=!<>~]+)(!=|>=|<=|[=<>~])(.*)$/s;
const AMOUNT = /^\p{Sc}? ?(-?\d[\d.,' ]*?) ?(k?) ?\p{Sc}?$/iu;

export const condition = (name, operator, value) =>
  name + operator + String(value).replace(/[\\|,]/g, "\\$&");

export const fieldOf = (filter) => PARTS.exec(filter)?.[1];

/** No ad is in two cities at once, so values of one field are alternatives. */
export function requested(filters) {
  const merged = new Map();
  for (const filter of filters) {
    const [, name, operator, value] = PARTS.exec(filter) ?? [];
    const key = operator === "=" ? name : filter;
    merged.set(key, merged.has(key) ? `${merged.get(key)}|${value}` : filter);
  }
  return [...merged.values()];
}

export function described(filter) {
  const [, name, operator, value] = PARTS.exec(filter) ?? [];
  if (!name) return filter;
  const isAmount = /[<>]/.test(operator) && Number.isFinite(Number(value));
  const values = value.match(/(\\.|[^|])+/gs)?.map((each) => each.replace(/\\([\\|,])/g, "$1"));
  const words = isAmount ? number(Number(value)) : shown(values?.join(" or "));
  return `${fieldLabel(name)} ${COMPARISONS.get(operator) ?? operator} ${words}`;
}

export const fieldLabel = (name) => FACT_LABELS.get(name) ?? name;

/** 50,000, 50.000, £50k and 12,5 as numbers; NaN for anything else. */
export function amount(text) {
  const [, digits, thousand] = AMOUNT.exec(text.normalize("NFKC").trim()) ?? [];
  // A mark before exactly three digits groups them, unless all that precedes it is a zero.
  const plain = digits?.replace(/(?<!^-?0)[.,' ](?=\d{3}(\D|$))/g, "").replace(",", ".");
  return Number(`${plain}${thousand ? "e3" : ""}`);
}
