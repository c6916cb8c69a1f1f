// An ad's facts in one line: what its own fields say, and what the service read from it.

import { day, number, shown } from "./format.js";

/** The fields that `factsOf` reads. */
export const FACT_FIELDS = ["company", "city", "location", "price", "posted_at", "facts"];

const PERIODS = { hour: "an hour", day: "a day", week: "a week", month: "a month", year: "a year" };
const MOST_PLACES = 3;

export function factsOf(ad) {
  const { level, remote, pay } = ad.facts ?? {};
  const place = placeOf(ad);
  const price = typeof ad.price === "number" ? number(ad.price) : shown(ad.price);
  const facts = [
    nameOf(ad.company),
    place,
    remote && !/remote/i.test(place) && "remote",
    ad.distance_km >= 0.5 && unbroken(`${number(Math.round(ad.distance_km))} km away`),
    level,
    pay ? payOf(pay) : price,
    unbroken(day(ad.posted_at)),
  ];
  return facts.filter(Boolean).join(" · ");
}

/** Lists of documents come without their facts. */
export async function withFacts({ api, may }, ads) {
  if (!ads.length || !may("list")) return ads;
  const { items } = await api.get("facts", { id: ads.map((ad) => ad.id) });
  const facts = new Map(items.map((each) => [each.id, each.facts]));
  return ads.map((ad) => ({ ...ad, facts: facts.get(ad.id) }));
}

const unbroken = (text) => text.replaceAll(" ", "\u00a0");
const nameOf = (value) => shown(value?.name ?? value);

function placeOf(ad) {
  const names = (ad.facts?.places ?? []).map((place) => place.name).filter(Boolean);
  const written = nameOf(ad.city) || nameOf(ad.location);
  if (written && names.length < 2) return written;
  const more = names.length - MOST_PLACES;
  return names.slice(0, MOST_PLACES).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function payOf({ min, max, currency, period }) {
  const style = /^[A-Z]{3}$/.test(currency) ? { style: "currency", currency } : {};
  const money = new Intl.NumberFormat(undefined, {
    ...style,
    trailingZeroDisplay: "stripIfInteger",
  });
  const [low, high] = [min, max].map((amount) => amount != null && money.format(amount));
  const range = !low
    ? `up to ${high}`
    : !high
      ? `from ${low}`
      : low === high
        ? low
        : `${low}–${high}`;
  return unbroken([range, PERIODS[period]].filter(Boolean).join(" "));
}
