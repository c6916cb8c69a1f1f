// Import: drop a file, check the columns in a dry run, follow the progress, read the report.

import { card, fill, h, heading } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { address } from "../lib/routes.js";
import { collectionList } from "../parts/collections.js";
import { icon } from "../parts/icons.js";
import { importCheck, newDraft } from "../parts/import-check.js";
import { importReport } from "../parts/import-report.js";
import { progress } from "../parts/progress.js";
import { failure, linkButton, region } from "../parts/states.js";

const STEPS = ["Choose a file", "Check the columns", "Import"];
let waiting = []; // files that were dropped together take their turns

export function render(page) {
  const { memory } = page;
  const stage = h(".stack");

  function take(files) {
    if (!files.length) return;
    waiting = [...files];
    if (page.id) location.hash = address("import");
    else draw(nextDraft(memory.draft));
  }

  function nextDraft(last) {
    const draft = newDraft(waiting.shift(), last?.options.collection ?? page.collection);
    // The same name is the same file, corrected, so what was said about it still holds.
    const isCorrected = last?.file.name === draft.file.name;
    return isCorrected ? { ...structuredClone(last), file: draft.file, trial: null } : draft;
  }

  function draw(draft) {
    memory.draft = draft;
    if (!draft) return fill(stage, steps(0), dropZone(take), collectionList(page));
    const chooser = h("label.button", "Choose another file", fileInput(take));
    return fill(stage, steps(1), importCheck(page, draft, chooser), waitingNote());
  }

  acceptDrops(stage, take, page.signal);
  if (page.id) fill(stage, steps(2), outcome(page));
  else draw(memory.draft ?? (waiting.length ? nextDraft() : null));
  const isFirst = !page.id && !page.collections?.some((each) => each.documents);
  return h(
    ".import-view",
    isFirst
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

/** The whole page takes files, at every step. */
function acceptDrops(stage, onFiles, signal) {
  const handle = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    stage.classList.toggle("over", event.type === "dragover");
    if (event.type === "drop") onFiles(event.dataTransfer.files);
  };
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, handle, { signal, capture: true });
  }
}

const fileInput = (onFiles) =>
  h("input.unseen", {
    type: "file",
    multiple: true,
    onchange: (event) => onFiles(event.target.files),
  });

function dropZone(onFiles) {
  const formats =
    "CSV, TSV, Excel, Parquet, JSON, JSON Lines, an XML job feed, RSS or a saved page";
  return h(
    "label.drop",
    icon("upload"),
    h("strong", "Drop a file here, or choose one"),
    h("span.muted", `${formats}; gzipped or not`),
    h("span.muted", "Nothing is stored until you have checked the columns."),
    fileInput(onFiles),
  );
}

function waitingNote() {
  const names = waiting.map((file) => file.name).join(", ");
  return names ? h("p.muted", `Next in turn: ${names}`) : null;
}

function outcome(page) {
  const next = waiting.length ? `Go on with ${waiting[0].name}` : "Import another file";
  const another = h("a.button", { href: address("import") }, next);
  const report = region(async (show) => {
    const task = await page.api.get(`tasks/${encodeURIComponent(page.id)}`);
    try {
      const result = await page.api.follow(task, (state) => show(progress("Importing", state)));
      const stored = counted(result.added + result.changed + result.unchanged, "ad");
      const done = `The import has finished: “${page.collection}” holds ${stored} from the file.`;
      return [
        h("p.notice.good", { role: "status" }, done),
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
