// The result of a dry run, with the controls that correct it.

import { field, h, select, table } from "../lib/dom.js";
import { shortened, shown } from "../lib/format.js";
import { excerpt } from "../lib/markup.js";
import { inWords } from "../lib/messages.js";
import { remarks } from "./import-report.js";

const FIELDS = {
  title: "Title",
  text: "Text",
  company: "Company",
  city: "City",
  category: "Category",
  salary: "Pay as written",
  price: "Price or yearly pay",
  posted_at: "Posted",
  expires_at: "Expires",
  url: "Link",
  id: "Id",
};
const QUESTIONS = {
  sheet: "Sheet",
  encoding: "Encoding",
  dates: "Order of dates",
  decimal: "Decimal mark",
};
const ANSWERS = new Map([
  ["day-first", "Day first: 31/01/2027"],
  ["month-first", "Month first: 01/31/2027"],
  ["point", "Point: 1,234.50"],
  ["comma", "Comma: 1.234,50"],
]);
const USUAL_ENCODINGS = ["utf-8", "cp1252", "cp1250", "cp1251", "utf-16", "gb18030", "shift_jis"];

/**
 * The draft's trial holds a `report` or a `problem`. The controls write to the draft's options and
 * call `onEdit`, or `onNewColumns` if the file now has other columns.
 */
export function mappingForm(draft, onEdit, onNewColumns) {
  const { report, problem } = draft.trial;
  const { options } = draft;
  const read = report ?? problem.report;
  remember(draft, read, problem);

  const answer = (option, value) => {
    options[option] = value;
    if (option !== "sheet" && option !== "no_header") return onEdit();
    Object.assign(options, { mapping: {} });
    draft.columns = [];
    return onNewColumns();
  };
  const question = ([option, choices]) => {
    const onchange = (event) => answer(option, event.target.value);
    const chosen = options[option] || read.sources[0]?.[option];
    const answers = choices.map((choice) => [choice, ANSWERS.get(choice) ?? choice]);
    const unanswered = choices.includes(chosen) ? [] : [["", "Choose…"]];
    return field(QUESTIONS[option], select({ onchange }, [...unanswered, ...answers], chosen));
  };
  const tick = (option, label) => {
    const onchange = (event) => answer(option, event.target.checked);
    return h(
      "label.row",
      h("input", { type: "checkbox", checked: options[option], onchange }),
      label,
    );
  };
  const isAnswerable = problem?.option === "map" || problem?.option in QUESTIONS;
  const hasManyRejected = options.force || problem?.code === "many_rejected";
  return [
    problem &&
      h("p.notice", { role: "alert" }, inWords(problem), isAnswerable && " Please choose below."),
    h(".mapping.questions", Object.entries(draft.questions).map(question)),
    draft.columns.length > 0 && columnChoosers(draft, read.mapping, onEdit),
    (options.no_header || isTable(read)) &&
      tick("no_header", "The first row is an ad, not the columns' names"),
    report ? preview(report.samples) : rawRows(read.sample_rows, draft.columns),
    remarks(read),
    hasManyRejected && tick("force", "Import the other rows all the same"),
  ];
}

/** A question stays once it is answered, so that the answer can be changed. So does a guess. */
function remember(draft, { columns, sources: [source] }, problem) {
  const { questions } = draft;
  const found = [columns, problem?.columns, problem?.option === "map" && problem.choices];
  draft.columns = found.find((names) => names?.length) ?? draft.columns;
  if (source?.sheets?.length > 1) questions.sheet = source.sheets;
  if (problem?.option in QUESTIONS) questions[problem.option] ??= problem.choices;
  const guess = source?.encoding && !/utf/i.test(source.encoding) ? [source.encoding] : [];
  if (questions.encoding || guess.length) {
    questions.encoding = [
      ...new Set([...(questions.encoding ?? []), ...guess, ...USUAL_ENCODINGS]),
    ];
  }
}

function columnChoosers({ columns, options }, recognised, onEdit) {
  const mapping = { ...recognised, ...options.mapping };
  const chooser = ([name, label]) => {
    const chosen = mapping[name] ?? "";
    const choices = [...new Set(["", ...columns, chosen])].map((column) => [
      column,
      column || "None",
    ]);
    const onchange = (event) => {
      options.mapping[name] = event.target.value;
      onEdit();
    };
    return field(label, select({ onchange, "aria-label": label }, choices, chosen));
  };
  return [h("h3", "Which column is which"), h(".mapping", Object.entries(FIELDS).map(chooser))];
}

const isTable = ({ sources }) =>
  sources.length > 0 && sources.every(({ format }) => ["csv", "xlsx"].includes(format));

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
