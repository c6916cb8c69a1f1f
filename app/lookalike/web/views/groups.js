// Group analyses: start one, follow it, or open an earlier one.

import { field, form, h, heading, select } from "../lib/dom.js";
import { counted, moment } from "../lib/format.js";
import { address, replacePlace } from "../lib/routes.js";
import { fieldNamed, loadFields } from "../parts/filter-form.js";
import { groupAnalysis } from "../parts/group-analysis.js";
import { kInput } from "../parts/model.js";
import { computed } from "../parts/progress.js";
import { action, empty, region, submitButton } from "../parts/states.js";

const LIKELY_FIELDS = ["city", "location", "company", "category"];
const TEXT_METHODS = [
  ["vectors", "Word vectors"],
  ["topics", "LDA topics"],
];

export async function render(page) {
  const { api } = page;
  const [earlier, fields] = await Promise.all([
    api.get("group-analyses", { limit: 100 }),
    loadFields(page),
  ]);
  const usable = earlier.items.filter((task) => task.status !== "failed");
  const id = page.id || usable[0]?.id;
  if (id && !page.id) replacePlace(address("groups", { id }));
  const options = earlier.items.find((task) => task.id === id)?.options;
  return [
    heading(
      "Groups",
      "Which cities, companies or regions are alike, judged by their ads.",
      usable.length > 1 && history(usable, id),
    ),
    h("section.card", { "aria-label": "New analysis" }, startForm(page, fields, options)),
    id
      ? region((show) => result(page, id, show), ".stack")
      : h(
          ".card",
          empty("No analysis yet", "Choose the field that makes the groups, and start one."),
        ),
  ];
}

async function result(page, id, show) {
  const path = `group-analyses/${encodeURIComponent(id)}`;
  const analysis = await computed(page.api, path, {}, "Comparing the groups", show);
  return groupAnalysis(analysis, page.params);
}

function history(tasks, chosen) {
  const choices = tasks.map(({ id, title, created_at: at }) => [id, `${title} · ${moment(at)}`]);
  const onchange = (event) => (location.hash = address("groups", { id: event.target.value }));
  return select({ "aria-label": "Earlier analyses", onchange }, choices, chosen);
}

function startForm({ api }, fields, last = {}) {
  const status = h("div");
  const start = action(status, async (values) => {
    const typed = values.get("by").trim();
    const task = await api.send("POST", "group-analyses", {
      by: fieldNamed(fields, typed)?.name ?? typed,
      k: Number(values.get("k")) || "auto",
      min_documents: Number(values.get("min_documents")),
      text: values.get("text"),
      seed: Number(values.get("seed")),
      name: values.get("name").trim() || undefined,
    });
    location.hash = address("groups", { id: task.id });
  });
  const by = last.by ?? LIKELY_FIELDS.find((name) => fields.some((each) => each.name === name));
  const suggestion = ({ label, documents }) =>
    h("option", { value: label }, `${label}: ${counted(documents, "ad")}`);
  const count = (name, value, min) =>
    h("input", { name, type: "number", min, value, required: true });
  return [
    form(
      ".inline-form",
      start,
      field(
        "Group by",
        h("input", {
          name: "by",
          list: "fields",
          value: by,
          required: true,
          autocapitalize: "off",
        }),
      ),
      field("Clusters (k)", kInput(last.k, 100)),
      field("Fewest ads in a group", count("min_documents", last.min_documents ?? 10, 1)),
      field("Compare text by", select({ name: "text" }, TEXT_METHODS, last.text)),
      field("Seed", count("seed", last.seed ?? 0, 0)),
      field("Name", h("input", { name: "name", maxlength: 100, placeholder: "Optional" })),
      submitButton("Start an analysis"),
      h("datalist", { id: "fields" }, fields.map(suggestion)),
    ),
    status,
  ];
}
