// Import: drop a file, check the columns in a dry run, follow the progress, read the report.

import { ApiError, api } from "../lib/api.js";
import { card, field, fill, h, heading } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { address } from "../lib/routes.js";
import { COLLECTION_NAME } from "../parts/header.js";
import { icon } from "../parts/icons.js";
import { mappingForm } from "../parts/import-mapping.js";
import { importReport } from "../parts/import-report.js";
import { progress } from "../parts/progress.js";
import { button, failure, linkButton, region } from "../parts/states.js";

const STEPS = ["Choose a file", "Check the columns", "Import"];

export function render(page) {
  const isFirst = !page.collections.some((each) => each.documents);
  const stage = h(".stack");
  const show = (step, ...content) => fill(stage, steps(step), content);
  if (page.id) show(2, outcome(page));
  else
    show(
      0,
      dropZone((file) => show(1, check(page, file))),
    );
  return h(
    ".import-view",
    isFirst && !page.id
      ? heading(
          "Welcome to Lookalike",
          "Import some ads to see their clusters and find the ones that are alike.",
        )
      : heading("Import", "Add ads from a file. An ad with a known id replaces the stored one."),
    stage,
  );
}

function steps(current) {
  return h(
    "ol.steps",
    STEPS.map((name, step) => h("li", { "aria-current": step === current && "step" }, name)),
  );
}

function dropZone(onFile) {
  const input = h("input.unseen", {
    type: "file",
    onchange: () => input.files[0] && onFile(input.files[0]),
  });
  const hover = (isOver) => (event) => {
    event.preventDefault();
    zone.classList.toggle("over", isOver);
  };
  const ondrop = (event) => {
    hover(false)(event);
    if (event.dataTransfer.files[0]) onFile(event.dataTransfer.files[0]);
  };
  const zone = h(
    "label.drop",
    { ondragover: hover(true), ondragleave: hover(false), ondrop },
    icon("upload"),
    h("strong", "Drop a file here, or choose one"),
    h(
      "span.muted",
      "CSV, TSV, Excel, JSON, JSON Lines, an XML job feed, RSS or a saved page; gzipped or not",
    ),
    h("span.muted", "Nothing is stored until you have checked the columns."),
    input,
  );
  return zone;
}

function check(page, file) {
  const options = { mapping: {} }; // what the user has said; the service works out the rest
  const collection = h("input", { ...COLLECTION_NAME, value: page.collection });
  let columns = [];

  function send(title, show, more) {
    const { mapping, ...others } = options;
    const map = Object.entries(mapping).map((pair) => pair.join("="));

    const onSent = (share) =>
      show(progress(title, { progress: share, message: "Sending the file" }));
    return api(page.signal, collection.value).upload(
      "imports",
      { ...others, map, ...more },
      file,
      onSent,
    );
  }

  async function start() {
    try {
      const task = await send("Importing", (bar) => fill(checked, bar));
      location.hash = address("import", { id: task.id, collection: collection.value });
    } catch (error) {
      fill(checked, failure(error, checked.reload));
    }
  }

  const checked = region(async (show) => {
    const trial = {
      options,
      collection,
      onChange: () => collection.reportValidity() && checked.reload(),
      onConfirm: start,
    };
    try {
      const task = await send("Reading the file", show, { dry_run: true });
      trial.report = await page.api.follow(task, (state) =>
        show(progress("Reading the file", state)),
      );
    } catch (error) {
      if (!(error instanceof ApiError && error.problem.report)) throw error;
      trial.problem = error.problem;
    }
    columns = columnsOf(trial) ?? columns;
    return mappingForm({ ...trial, columns });
  }, ".stack");

  const size = `${number(Math.ceil(file.size / 1000))} kB`;
  return h(
    "section.card",
    h(
      ".row.spread",
      h("div", h("h2", file.name), h("p.muted", size)),
      button("Choose another file", page.refresh),
    ),
    field("Into the collection", collection, "A new name makes a new collection."),
    checked,
  );
}

function columnsOf({ report, problem }) {
  const found = [report?.columns, problem?.columns, problem?.option === "map" && problem.choices];
  return found.find((names) => names?.length);
}

function outcome(page) {
  const another = h("a.button", { href: address("import") }, "Import another file");
  const report = region(async (show) => {
    const task = await page.api.get(`tasks/${encodeURIComponent(page.id)}`);
    try {
      const result = await page.api.follow(task, (state) => show(progress("Importing", state)));
      const stored = counted(result.added + result.changed + result.unchanged, "ad");
      return [
        h(
          "p.notice.good",
          { role: "status" },
          `The import has finished: “${page.collection}” holds ${stored} from the file.`,
        ),
        importReport(result),
        h(".row", linkButton("Explore the clusters", address("overview")), another),
      ];
    } catch (error) {
      if (!error.problem?.report) throw error;
      return [failure(error), importReport(error.problem.report), h(".row", another)];
    }
  }, ".stack");
  return card("Report", report);
}
