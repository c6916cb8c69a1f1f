// The form for one more filter, with the fields and values that the ads have as suggestions.

import { COMPARISONS, amount, condition, fieldLabel } from "../lib/conditions.js";
import { form, h, select } from "../lib/dom.js";
import { number, shortened, shown } from "../lib/format.js";
import { region } from "./states.js";

const NO_FILTER_FIELDS = ["id", "text", "url", "lat", "lon"];
const MOST_SUGGESTED = 12;
const EXAMPLES = { number: "50,000", date: "2027-01-31" };

/** As { name, label, kinds, documents }; none if the key may not list them. */
export async function loadFields({ api, may }) {
  const { items } = may("list") ? await api.get("fields") : { items: [] };
  const names = items.map(({ name }) => name);
  return items
    .map((field) => ({ ...field, label: fieldLabel(field.name) }))
    .filter(({ name, label }) =>
      name === label ? !name.startsWith("facts.") : !names.includes(label),
    )
    .filter(({ name }) => !NO_FILTER_FIELDS.includes(name));
}

/** The field that a typed name means, whatever its case. */
export const fieldNamed = (fields, typed) =>
  fields.find(({ name }) => name === typed) ??
  fields.find(({ label }) => label.toLowerCase() === typed.toLowerCase());

/**
 * `onSubmit` gets the typed filters: one or none. `search` is a further control of the form, and
 * values are counted among the ads that `among(name)` selects. The result's `submit()` tells
 * whether the form was in order.
 */
export function filterForm(api, fields, onSubmit, { search, among, label = "Filter" }) {
  const box = (title) =>
    h("input", {
      placeholder: title,
      "aria-label": title,
      autocapitalize: "off",
      oninput: suggest,
    });
  const [name, value] = [box("Field"), box("Value")];
  const operator = select({ "aria-label": "Comparison", onchange: suggest }, [...COMPARISONS]);
  const chosen = () => fieldNamed(fields, name.value.trim());
  const isOrdered = () => /[<>]/.test(operator.value);
  const suggestions = region(
    async () => (chosen() ? values(chosen()) : names()),
    ".chips.suggestions",
  );

  function suggest() {
    value.placeholder = EXAMPLES[chosen()?.kinds] ?? "Value";
    suggestions.reload();
  }

  function names() {
    const typed = name.value.trim().toLowerCase();
    const fitting = fields.filter((field) => field.label.toLowerCase().includes(typed));
    const pick = (field) => {
      name.value = field.label;
      operator.value = field.kinds.includes("text") ? "=" : ">=";
      value.focus();
      suggest();
    };
    const offered = fitting.length ? fitting : fields;
    return choices(offered, offered.length, (field) => field.label, pick);
  }

  async function values(field) {
    if (!field.kinds.includes("text") || isOrdered()) return null;
    const query = { ...among?.(field.name), contains: value.value.trim(), limit: MOST_SUGGESTED };
    // Whatever the service refuses here, it refuses for the list too, which then says so.
    const found = await api
      .get(`fields/${encodeURIComponent(field.name)}`, query)
      .catch(() => null);
    const pick = (choice) => {
      value.value = choice.value;
      submit();
    };
    return found && choices(found.items, found.total, (choice) => shown(choice.value), pick);
  }

  /** Null, after saying at its box what is wrong. */
  function typedFilter(text) {
    const field = fields.length ? chosen() : { name: name.value.trim(), kinds: [] };
    if (!field?.name) return refuse(name, "Choose one of the fields that these ads have.");
    const kind = field.kinds.join();
    if (/^\d{4}-\d\d-\d\d/.test(text)) return condition(field.name, operator.value, text);
    if (kind === "date") return refuse(value, `Write a date, such as ${EXAMPLES.date}.`);
    if (kind !== "number" && !isOrdered()) return condition(field.name, operator.value, text);
    if (Number.isNaN(amount(text)))
      return refuse(value, `Write a number, such as ${EXAMPLES.number}.`);
    return condition(field.name, operator.value, amount(text));
  }

  function submit() {
    const text = value.value.trim();
    const typed = text ? [typedFilter(text)] : [];
    if (typed.includes(null)) return false;
    value.value = "";
    onSubmit(typed);
    suggest();
    return true;
  }

  const add = h("button.button", { type: "submit" }, label);
  const element = form(".filter-form", submit, search, name, operator, value, add, suggestions);
  return { element, submit, suggest, focus: () => name.focus() };
}

function refuse(input, message) {
  input.setCustomValidity(message);
  input.reportValidity();
  input.setCustomValidity("");
  return null;
}

function choices(items, total, labelOf, pick) {
  const chip = (item) =>
    h(
      "button.chip",
      { type: "button", onclick: () => pick(item) },
      `${shortened(labelOf(item), 40)} `,
      h("span.muted", number(item.documents)),
    );
  const more = total - MOST_SUGGESTED;
  return [
    items.slice(0, MOST_SUGGESTED).map(chip),
    more > 0 && h("small.muted", `and ${number(more)} more; type to find them`),
  ];
}
