// The progress of tasks.

import { fill, h } from "../lib/dom.js";
import { percent } from "../lib/format.js";

export function progress(title, { status, progress: share, message }) {
  const detail = status === "queued" ? "Waiting for its turn" : message;
  return h(
    ".progress",
    h(".row.spread", h("strong", title), h("span.muted", share ? percent(share) : "")),
    h("progress", { max: 1, value: share ?? 0, "aria-label": title }),
    h("small.muted", detail || "Starting"),
  );
}

/** Follows the newest fit if it has not ended, or starts one. */
export async function followRefit(api, title, show) {
  const underWay = (await api.get("tasks")).items.find(
    (task) => task.kind === "fit" && !task.finished_at,
  );
  await api.follow(underWay ?? (await api.send("POST", "model/refit")), (task) =>
    show(progress(title, task)),
  );
}

/** The result of a route that computes it on first use. */
export function computed(api, path, query, title, show) {
  return api.computed(path, query, (task) => show(h(".state", progress(title, task))));
}

export const awaitFirstModel = (api, place) =>
  followRefit(api, "Finding the clusters", (bar) => fill(place, h(".state", bar)));
