// Starts the explorer and shows the view that the address names.

import { api, currentKey } from "./lib/api.js";
import { fill } from "./lib/dom.js";
import { address, currentPlace, replacePlace } from "./lib/routes.js";
import { drawHeader } from "./parts/header.js";
import { askForKey, keyPrompt } from "./parts/key.js";
import { awaitFirstModel } from "./parts/progress.js";
import { button, empty, failure, loading, linkButton } from "./parts/states.js";

// `tab` is the tab to mark; `admin` views use routes that the read key does not open.
const VIEWS = new Map([
  ["overview", { title: "Overview", tab: "overview" }],
  ["cluster", { title: "Cluster", tab: "overview" }],
  ["browse", { title: "Browse", tab: "browse", admin: true }],
  ["ad", { title: "Ad", tab: "browse" }],
  ["for-you", { title: "For you", tab: "for-you" }],
  ["topics", { title: "Topics", tab: "topics", admin: true }],
  ["groups", { title: "Groups", tab: "groups", admin: true }],
  ["import", { title: "Import", tab: "import", admin: true }],
]);

const main = document.querySelector("main");
let leaving = new AbortController();

async function show() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  fill(main, loading());
  try {
    const content = await open(signal);
    if (!signal.aborted) fill(main, content);
  } catch (error) {
    if (!signal.aborted) fill(main, failure(error, show));
  }
}

async function open(signal) {
  const { role } = await api(signal).get("web/role");
  const collections = role === "admin" ? (await api(signal).get("collections")).items : null;
  const place = settle(currentPlace(), collections);
  const view = VIEWS.get(place.view);
  document.title = `${view?.title ?? "Not found"} · Lookalike`;
  drawHeader({ role, collections, collection: place.collection, tab: view?.tab });

  if (role === "public")
    return keyPrompt(currentKey() ? "The saved key is no longer accepted." : "");
  if (!view)
    return empty(
      "There is no such page",
      "",
      linkButton("Go to the overview", address("overview")),
    );
  if (view.admin && role !== "admin") {
    const why = "The read key opens clusters, single ads and similar ads.";
    return empty(
      `${view.title} needs the admin key`,
      why,
      button("Enter the admin key", askForKey),
    );
  }

  const stored = collections?.find((each) => each.name === place.collection);
  if (collections && place.view !== "import") {
    if (!stored?.documents) {
      const action = linkButton("Import a file", address("import"));
      return empty(`The collection “${place.collection}” has no ads`, "", action);
    }
    if (!stored.model_version) await awaitFirstModel(api(signal, place.collection), main);
  }
  const { render } = await import(`./views/${place.view}.js`);
  signal.throwIfAborted();
  const isAdmin = role === "admin";
  return render({
    ...place,
    api: api(signal, place.collection),
    signal,
    isAdmin,
    collections,
    stored,
    refresh: show,
  });
}

/** The bare address opens a collection that has ads, or the import if none has any. */
function settle(place, collections) {
  if (place.view) return place;
  const filled = collections?.filter((each) => each.documents).map((each) => each.name) ?? [
    place.collection,
  ];
  const collection =
    place.namesCollection || filled.includes(place.collection) ? place.collection : filled[0];
  replacePlace(address(filled.includes(collection) ? "overview" : "import", { collection }));
  return currentPlace();
}

addEventListener("hashchange", () => {
  scrollTo(0, 0);
  // Arrow keys step through the collections, so the switcher keeps the focus.
  if (!document.activeElement.closest(".tools")) main.focus({ preventScroll: true });
  show();
});
addEventListener("keychange", show);
document.querySelector(".skip").addEventListener("click", () => main.focus());
show();
