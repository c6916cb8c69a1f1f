// The bar at the top: tabs, the collection switcher, the key and the theme.

import { currentKey } from "../lib/api.js";
import { fill, form, h, select } from "../lib/dom.js";
import { address } from "../lib/routes.js";
import { toggleTheme } from "../lib/theme.js";
import { askForKey } from "./key.js";
import { iconButton } from "./states.js";

const TABS = {
  overview: "Overview",
  browse: "Browse",
  "for-you": "For you",
  ranking: "Ranking",
  topics: "Topics",
  groups: "Groups",
  import: "Import",
};

export const COLLECTION_NAME = {
  pattern: "[A-Za-z0-9][A-Za-z0-9_.\\-]{0,99}",
  title: "Letters, digits, dots, dashes and underscores",
  required: true,
  autocapitalize: "off",
};

/** `place` is null until a key is accepted. */
export function drawHeader(place) {
  const wasSwitching = document.activeElement.matches(".tools [name=collection]");
  const tabs = Object.entries(TABS).map(([view, label]) =>
    h("a", { href: address(view), "aria-current": view === place?.tab && "page" }, label),
  );
  fill(
    document.querySelector(".top"),
    h("a.brand", { href: address("") }, h("img", { src: "web/icon.svg", alt: "" }), "Lookalike"),
    place && h("nav", { "aria-label": "Views" }, tabs),
    h(
      ".tools",
      place && switcher(place),
      place?.reachesAll && currentKey() && h("a.api", { href: address("keys") }, "Keys"),
      h("a.api", { href: "docs" }, "API"),
      place && currentKey() && iconButton("key", "Change the key", askForKey),
      iconButton("theme", "Switch between light and dark", toggleTheme),
    ),
  );
  if (wasSwitching) document.querySelector(".tools [name=collection]")?.focus();
}

/** The read key may not list the collections, so with it a name is typed. */
function switcher({ names, collection: current, tab = "overview" }) {
  const open = (collection) => (location.hash = address(tab, { collection }));
  const properties = { name: "collection", "aria-label": "Collection" };
  if (!names) {
    const input = h("input", { ...properties, ...COLLECTION_NAME, value: current });
    return form("", () => open(input.value), input);
  }
  const choices = [...new Set([...names, current])].sort().map((name) => [name, name]);
  const onchange = (event) => open(event.target.value);
  return select({ ...properties, onchange }, choices, current);
}
