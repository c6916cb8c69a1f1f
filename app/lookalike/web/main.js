// Starts the explorer and shows the view that the address names.

import { api, currentKey } from "./lib/api.js";
import { fill } from "./lib/dom.js";
import { address, currentPlace, replacePlace } from "./lib/routes.js";
import { currentMemory, keepScroll } from "./lib/visits.js";
import { drawHeader } from "./parts/header.js";
import { askForKey, keyPrompt } from "./parts/key.js";
import { awaitFirstModel } from "./parts/progress.js";
import { button, empty, failure, linkButton, loading } from "./parts/states.js";

// `tab` is the tab to mark, and `needs` the action that the key must allow.
// `canBeEmpty` views also open for a collection without ads.
const VIEWS = new Map([
  ["overview", { title: "Overview", tab: "overview", needs: "read" }],
  ["cluster", { title: "Cluster", tab: "overview", needs: "read" }],
  ["browse", { title: "Browse", tab: "browse", needs: "list" }],
  ["ad", { title: "Ad", tab: "browse", needs: "read" }],
  ["for-you", { title: "For you", tab: "for-you", needs: "read" }],
  ["ranking", { title: "Ranking", tab: "ranking", needs: "admin" }],
  ["topics", { title: "Topics", tab: "topics", needs: "admin" }],
  ["topic", { title: "Topic", tab: "topics", needs: "admin" }],
  ["groups", { title: "Groups", tab: "groups", needs: "admin" }],
  ["import", { title: "Import", tab: "import", needs: "import", canBeEmpty: true }],
  ["keys", { title: "Keys", needs: "admin", canBeEmpty: true }],
]);

const main = document.querySelector("main");
let leaving = new AbortController();

async function show() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  keepScroll(main, currentMemory(), signal);
  fill(main, loading());
  try {
    const content = await open(signal);
    if (!signal.aborted) fill(main, content);
  } catch (error) {
    if (!signal.aborted) fill(main, failure(error, show));
  }
}

async function open(signal) {
  const key = await api(signal).get("web/role");
  if (!key.actions.length) {
    drawHeader(null);
    return keyPrompt(currentKey() ? "The saved key is no longer accepted." : "");
  }
  const isAdmin = key.actions.includes("admin");
  const reachesAll = isAdmin && !key.collections;
  const collections = isAdmin ? (await api(signal).get("collections")).items : null;
  const filled = collections?.filter((each) => each.documents).map((each) => each.name);
  const place = settle(currentPlace(), filled ?? key.collections);
  const view = VIEWS.get(place.view);
  document.title = `${view?.title ?? "Not found"} · Lookalike`;
  const names = collections?.map((each) => each.name) ?? key.collections;
  drawHeader({ names, collection: place.collection, tab: view?.tab, reachesAll });

  if (!view) {
    return empty(
      "There is no such page",
      "",
      linkButton("Go to the overview", address("overview")),
    );
  }
  if (!key.actions.includes(view.needs)) {
    const why = "The key that you entered does not open this view.";
    return empty(
      `${view.title} needs the admin key`,
      why,
      button("Enter the admin key", askForKey),
    );
  }
  const client = api(signal, place.collection);
  if (collections && !view.canBeEmpty) {
    const stored = collections.find((each) => each.name === place.collection);
    if (!stored?.documents) {
      const action = linkButton("Import a file", address("import"));
      return empty(`The collection “${place.collection}” has no ads`, "", action);
    }
    if (!stored.model_version) await awaitFirstModel(client, main);
  }
  const { render } = await import(`./views/${place.view}.js`);
  signal.throwIfAborted();
  return render({
    ...place,
    api: client,
    signal,
    isAdmin,
    may: (action) => key.actions.includes(action),
    sees: (field) => key.fields?.includes(field) ?? true,
    collections,
    memory: currentMemory(),
    refresh: show,
  });
}

/**
 * An address without a collection opens one that has ads, and one without a view opens the
 * overview, or the import if there are no ads. `filled` is null if the key cannot tell.
 */
function settle({ view, id, params, collection, namedCollection }, filled) {
  const isOpen = filled?.length && !namedCollection && !filled.includes(collection);
  const chosen = isOpen ? filled[0] : namedCollection;
  const hasAds = filled?.includes(chosen ?? collection) ?? true;
  if (isOpen || !view) {
    const options = Object.fromEntries(
      [...params.keys()].map((name) => [name, params.getAll(name)]),
    );
    replacePlace(
      address(view || (hasAds ? "overview" : "import"), { ...options, id, collection: chosen }),
    );
  }
  return currentPlace();
}

/** The first click has acted, and may have put another control under the pointer. */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button, a") || event.target.closest(".zoom"))
    return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("hashchange", () => {
  // Arrow keys step through the collections, so the switcher keeps the focus.
  if (!document.activeElement.closest(".tools")) main.focus({ preventScroll: true });
  show();
});
addEventListener("keychange", show);
addEventListener("click", ignoreSecondClick, { capture: true });
document.querySelector(".skip").addEventListener("click", () => main.focus());
show();
