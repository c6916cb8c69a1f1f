// The result of a dry run, with the controls that correct it.

import { field, h, select, table } from "../lib/dom.js";
import { counted, number, shortened, shown } from "../lib/format.js";
import { excerpt } from "../lib/markup.js";
import { remarks, withoutOptions } from "./import-report.js";
import { button } from "./states.js";

const FIELDS = {
  title: "Title",
  text: "Text",
  company: "Company",
  city: "City",
  category: "Category",
  price: "Price or salary",
  posted_at: "Posted",
  expires_at: "Expires",
  url: "Link",
  id: "Id",
};
const QUESTIONS = {
  encoding: "Encoding",
  sheet: "Sheet",
  dates: "Order of dates",
  decimal: "Decimal mark",
};
const USUAL_ENCODINGS = ["utf-8", "cp1252", "cp1250", "cp1251", "utf-16", "gb18030", "shift_jis"];

/** A dry run gives a `report` or a `problem`. The controls write to `options` and call `onChange`. */
export function mappingForm({
  report,
  problem,
  columns,
  options,
  collection,
  onChange,
  onConfirm,
}) {
  const mapping = { ...(report ?? problem.report).mapping, ...options.mapping };
  // Each run sends the whole file, so several corrections are tried together.
  const again = button("Check again", onChange);
  const confirm =
    report &&
    button(`Import ${counted(report.read - report.rejected - report.repeated, "ad")}`, onConfirm);
  const actions = h(".row", confirm ?? again);
  [confirm, again].forEach((each) => each?.classList.add("primary"));
  const set = (target, name, value) => {
    target[name] = value;
    actions.replaceChildren(again);
  };

  collection.oninput = () => actions.replaceChildren(again);

  const choices = [["", "None"], ...columns.map((column) => [column, column])];
  const chooser = ([name, label]) => {
    const column = mapping[name] ?? "";
    const derived = column && !columns.includes(column) ? [[column, column]] : [];
    const onchange = (event) => set(options.mapping, name, event.target.value);
    return field(
      label,
      select({ onchange, "aria-label": label }, [...choices, ...derived], column),
    );
  };
  const toggleHeader = (event) => {
    Object.assign(options, { no_header: event.target.checked, mapping: {} });
    onChange();
  };
  return [
    problem &&
      h("p.notice", { role: "alert" }, withoutOptions(problem.detail, ". Please choose below.")),
    problem?.option in QUESTIONS &&
      question(problem, (value) => set(options, problem.option, value)),
    report && guessedEncoding(report, options, (value) => set(options, "encoding", value)),
    columns.length > 0 && [
      h("h3", "Which column is which"),
      h(".mapping", Object.entries(FIELDS).map(chooser)),
    ],
    (options.no_header || isTable(report ?? problem.report)) &&
      h(
        "label.row",
        h("input", { type: "checkbox", checked: options.no_header, onchange: toggleHeader }),
        "The first row is an ad, not the columns' names",
      ),
    report ? preview(report.samples) : rawRows(problem.report.sample_rows, columns),
    report && [remarks(report), effect(report)],
    actions,
  ];
}

function effect({ added, changed, unchanged }) {
  const counts = `${number(added)} new, ${number(unchanged)} stored already`;
  return [
    h("p.muted", `${counts}.`),
    changed > 0 &&
      h("p.notice", `${counted(changed, "stored ad")} with the same id will be replaced.`),
  ];
}

const isTable = ({ sources }) => sources.every((source) => ["csv", "xlsx"].includes(source.format));

function question({ option, choices }, onAnswer) {
  const answers = (choices.length ? choices : USUAL_ENCODINGS).map((choice) => [choice, choice]);
  const onchange = (event) => onAnswer(event.target.value);
  return field(QUESTIONS[option], select({ onchange }, [["", "Choose…"], ...answers]));
}

/** A guess at the encoding can be corrected, once the preview has shown its letters. */
function guessedEncoding({ sources: [{ encoding }] }, options, onAnswer) {
  if (!options.encoding && (!encoding || /utf/i.test(encoding))) return null;
  const answers = [...new Set([encoding, ...USUAL_ENCODINGS])].map((choice) => [choice, choice]);
  const onchange = (event) => onAnswer(event.target.value);
  return field(QUESTIONS.encoding, select({ onchange }, answers, encoding));
}

function preview(samples) {
  const names = Object.keys(FIELDS).filter((name) => samples.some((ad) => ad[name] != null));
  const cell = (ad, name) =>
    shortened(name === "text" ? excerpt(ad.text ?? "") : shown(ad[name]), 44);
  return [
    h("h3", "The first ads, as they will be stored"),
    table(
      names.map((name) => FIELDS[name]),
      samples.map((ad) => names.map((name) => cell(ad, name))),
    ),
    h("small.muted", "Other columns are kept as fields that you can filter by."),
  ];
}

function rawRows(rows, columns) {
  if (!rows.length) return null;
  const cells = rows.map((row) => columns.map((column) => shortened(shown(row[column]), 70)));
  return [h("h3", "The first rows of the file"), table(columns, cells)];
}
