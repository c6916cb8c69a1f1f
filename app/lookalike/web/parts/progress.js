// The progress of tasks.

import { fill, h } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { action } from "./states.js";

export function progress(title, { status, progress: share, message }) {
  const detail = status === "queued" ? "Waiting for its turn" : message;
  return h(
    ".progress",
    h(".row.spread", h("strong", title), h("span.muted", share ? percent(share) : "")),
    h("progress", { max: 1, value: share ?? 0, "aria-label": title }),
    h("small.muted", detail || "Starting"),
  );
}

async function taskUnderWay(api, kind) {
  const { items } = await api.get("tasks");
  return items.find((task) => task.kind === kind && !task.finished_at);
}

/** Follows the newest fit if it has not ended, or starts one. */
export async function followRefit(api, title, show) {
  const fit = (await taskUnderWay(api, "fit")) ?? (await api.send("POST", "model/refit"));
  await api.follow(fit, (task) => show(progress(title, task)));
}

/** Shows a task that began before the page opened: before a reload, say, or in another tab. */
export function resumed(api, kind, title, onDone) {
  const status = h("div");
  const follow = action(status, async () => {
    const task = await taskUnderWay(api, kind);
    if (!task) return;
    await api.follow(task, (state) => fill(status, h(".card", progress(title, state))));
    fill(status);
    onDone();
  });
  follow();
  return status;
}

/** The result of a route that computes it on first use. */
export function computed(api, path, query, title, show) {
  return api.computed(path, query, (task) => show(h(".state", progress(title, task))));
}

export const awaitFirstModel = (api, place) =>
  followRefit(api, "Finding the clusters", (bar) => fill(place, h(".state", bar)));
