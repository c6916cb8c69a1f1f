// Filters: those in force as chips, some to add with one click, and a form for any other.

import { fill, form, h, select } from "../lib/dom.js";
import { icon } from "./icons.js";

const OPERATORS = [
  ["=", "is"],
  ["!=", "is not"],
  [">=", "at least"],
  ["<=", "at most"],
];
const USUAL_FIELDS = ["city", "company", "category", "price", "posted_at"];
const NO_FILTER_FIELDS = ["id", "text", "url", "lat", "lon"];

export const condition = (name, operator, value) =>
  name + operator + String(value).replace(/[\\|]/g, "\\$&");

/** The fields that these documents have, to suggest. */
export function fieldsOf(documents) {
  return [...new Set(documents.flatMap(Object.keys))].filter(
    (name) => !NO_FILTER_FIELDS.includes(name),
  );
}

export const fieldSuggestions = (names) =>
  h(
    "datalist",
    { id: "fields" },
    names.map((value) => h("option", { value })),
  );

/** `shortcuts` are [label, filter] pairs. `onChange` gets the new list of filters. */
export function filterBar(filters, onChange, { fields = USUAL_FIELDS, shortcuts = [] } = {}) {
  const chips = h(".chips");
  const name = h("input", {
    list: "fields",
    placeholder: "Field",
    "aria-label": "Field",
    required: true,
    autocapitalize: "off",
  });
  const operator = select({ "aria-label": "Comparison" }, OPERATORS);
  const value = h("input", { placeholder: "Value", "aria-label": "Value", required: true });

  function change(next) {
    filters = [...new Set(next)];
    draw();
    onChange(filters);
  }

  function chip(label, filter) {
    const isOn = filters.includes(filter);
    const onclick = () => {
      change(isOn ? filters.filter((each) => each !== filter) : [...filters, filter]);
      ([...chips.children].find((each) => each.value === filter) ?? name).focus();
    };
    return h(
      "button.chip",
      { type: "button", value: filter, "aria-pressed": `${isOn}`, onclick },
      label,
      icon(isOn ? "close" : "plus"),
    );
  }

  function draw() {
    const typed = filters.filter((filter) => !shortcuts.some(([, known]) => known === filter));
    fill(
      chips,
      shortcuts.map((shortcut) => chip(...shortcut)),
      typed.map((filter) => chip(filter, filter)),
    );
  }

  function add() {
    change([...filters, condition(name.value.trim(), operator.value, value.value.trim())]);
    value.value = "";
  }

  draw();
  const submit = h("button.button", { type: "submit" }, "Filter");
  return h(
    ".filters",
    form(".filter-form", add, name, operator, value, submit, fieldSuggestions(fields)),
    chips,
  );
}
