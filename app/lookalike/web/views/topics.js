// LDA topics with their words.

import { field, fill, form, h, heading } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { address } from "../lib/routes.js";
import { termBars } from "../parts/marks.js";
import { computed, progress, resumed } from "../parts/progress.js";
import { action, empty, region, submitButton } from "../parts/states.js";

const TITLE = "Learning the topics";

export function render({ api }) {
  const topics = region(async (show) => {
    show(h(".state", progress(TITLE, {})));
    const { items } = await computed(api, "topics", {}, TITLE, show);
    return items.length
      ? h(".tiles", items.map(tile))
      : empty("No topics", "Too few words recur in these ads.");
  });
  const status = h("div");
  const learn = action(status, async (values) => {
    const task = await api.send("POST", "topics", { k: Number(values.get("k")) || null });
    await api.follow(task, (state) => fill(status, h(".card", progress(TITLE, state))));
    fill(status);
    topics.reload();
  });
  const count = h("input", {
    name: "k",
    type: "number",
    min: 2,
    max: 100,
    placeholder: "Automatic",
  });
  return [
    heading(
      "Topics",
      "Themes that run through the ads. An ad is in one cluster, but may mix several topics.",
      form(".inline-form", learn, field("Number of topics", count), submitButton("Learn again")),
    ),
    status,
    resumed(api, "topics", TITLE, topics.reload),
    topics,
  ];
}

function tile({ id, label, share, top_terms: terms }) {
  return h(
    "section.card.topic",
    h(
      "div",
      h("h2", h("a", { href: address("topic", { id }) }, label)),
      h("small.muted", `${percent(share)} of all words`),
    ),
    termBars(terms.slice(0, 8)),
  );
}
