// Profiles, the saved options of a list, and the drafts in which the Ranking view edits them.

const PREFERENCES = ["place", "level", "fresh"];

/** An option that is a list may be saved as one string. */
const listOf = (value, separator = /\s*,\s*/) =>
  typeof value === "string" ? value.split(separator) : value;

/** { weights, boosts }: every weight, and a Map from each boost's filter to its factor. */
export function draftOf(usual, { weights = {}, boost = [], prefer = PREFERENCES }) {
  const pairs =
    typeof weights === "string" ? listOf(weights).map(withNumber) : Object.entries(weights ?? {});
  const unwanted = PREFERENCES.filter((name) => !listOf(prefer).includes(name));
  return {
    weights: { ...usual, ...Object.fromEntries([...pairs, ...unwanted.map((name) => [name, 0])]) },
    boosts: new Map(listOf(boost, /(?<=:[\d.]+), ?/).map(withNumber)),
  };
}

/** The options that turn a list with the draft's profile into the draft's list. */
export function queryOf({ weights, boosts }, profile) {
  // A request cannot name no boosts at all, so one that was removed is sent as having no effect.
  const removed = [...draftOf({}, profile).boosts.keys()].map((filter) => [filter, 1]);
  return {
    prefer: PREFERENCES.join(),
    weights: Object.entries(weights).map(joined).join(),
    boost: [...new Map([...removed, ...boosts])].map(joined),
  };
}

/** The profile's other options stay, and weights that are as usual go on following the settings. */
export function profileOf({ weights, boosts }, usual, { prefer, ...profile }) {
  const changed = Object.entries(weights).filter(([name, weight]) => weight !== usual[name]);
  return { ...profile, weights: Object.fromEntries(changed), boost: [...boosts].map(joined) };
}

/** The profiles are one setting, so they are read again, with whatever another tab has saved. */
export async function changeProfile(api, name, options) {
  const { profiles } = await api.get("settings");
  await api.send("PATCH", "settings", { profiles: { ...profiles, [name]: options } });
}

const joined = (pair) => pair.join(":");

function withNumber(text) {
  const [, name, number] = /^(.*)[:=](.*)$/s.exec(text);
  return [name.trim(), Number(number)];
}
