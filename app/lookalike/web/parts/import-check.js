// A file's dry run, and the import that it allows. What is imported is always what was checked.

import { ApiError, api } from "../lib/api.js";
import { field, fill, h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { address } from "../lib/routes.js";
import { COLLECTION_NAME } from "./header.js";
import { mappingForm } from "./import-mapping.js";
import { progress } from "./progress.js";
import { action, button, primary, region } from "./states.js";

/** `options` is what the user has said, and `questions` the choices that the file has raised. */
export const newDraft = (file, collection) => ({
  file,
  options: { collection, mapping: {} },
  questions: {},
  columns: [],
  trial: null,
});

/** `chooser` is the control that takes another file. */
export function importCheck(page, draft, chooser) {
  const { file, options } = draft;
  const [actions, status] = [h(".row"), h("div")];
  const collection = h("input", {
    ...COLLECTION_NAME,
    value: options.collection,
    oninput() {
      options.collection = collection.value;
      edited();
    },
  });

  function send(title, show, { collection, mapping, ...others }) {
    const map = Object.entries(mapping).map((pair) => pair.join("="));
    const onSent = (share) =>
      show(progress(title, { progress: share, message: "Sending the file" }));
    return api(page.signal, collection).upload("imports", { ...others, map }, file, onSent);
  }

  async function tryOut(show) {
    const asked = JSON.stringify(options);
    try {
      const task = await send("Reading the file", show, { ...options, dry_run: true });
      const report = await page.api.follow(task, (state) =>
        show(progress("Reading the file", state)),
      );
      return { asked, report };
    } catch (error) {
      if (!(error instanceof ApiError && error.problem.report)) throw error;
      return { asked, problem: error.problem };
    }
  }

  const start = action(status, async () => {
    const { collection } = options;
    const task = await send("Importing", (bar) => fill(status, bar), options);
    draft.trial = null; // Back checks the file again, as its ads are now stored
    fill(actions);
    location.hash = address("import", { id: task.id, collection });
  });

  // Each run sends the whole file, so several corrections are tried together.
  function checkAgain() {
    if (!collection.reportValidity()) return;
    draft.trial = null;
    fill(status);
    checked.reload();
  }

  function edited() {
    const { asked, report } = draft.trial ?? {};
    if (!report || asked !== JSON.stringify(options)) {
      return fill(actions, primary(button("Check again", checkAgain)));
    }
    const ads = counted(report.read - report.rejected - report.repeated, "ad");
    return fill(
      actions,
      h(".stack", effect(report, options), h(".row", primary(button(`Import ${ads}`, start)))),
    );
  }

  const checked = region(async (show) => {
    // The collection can be changed during a run, which then tells nothing about it.
    while (!draft.trial) {
      const trial = await tryOut(show);
      if (trial.asked === JSON.stringify(options) || !collection.validity.valid)
        draft.trial = trial;
    }
    return [mappingForm(draft, edited, checkAgain), edited()];
  }, ".stack");

  const size = `${number(Math.ceil(file.size / 1000))} kB`;
  return h(
    "section.card",
    h(".row.spread", h("div", h("h2", file.name), h("p.muted", size)), chooser),
    field("Into the collection", collection, "A new name makes a new collection."),
    checked,
    status,
  );
}

function effect({ added, changed, unchanged }, { collection }) {
  const replaced = `${counted(changed, "stored ad")} with the same id will be replaced.`;
  return [
    h("p.muted", `In “${collection}”: ${number(added)} new, ${number(unchanged)} stored already.`),
    changed > 0 && h("p.notice", replaced),
  ];
}
