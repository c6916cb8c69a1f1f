// Filters: those in force as chips, some to add with one click, and a form for any other.

import { described } from "../lib/conditions.js";
import { fill, h } from "../lib/dom.js";
import { filterForm } from "./filter-form.js";
import { icon } from "./icons.js";

/**
 * `onChange` gets the new list of filters, and `shortcuts` are [label, filter] pairs. The other
 * options, and the result's `submit`, are those of `filterForm`.
 */
export function filterBar(api, fields, filters, onChange, { shortcuts = [], ...options } = {}) {
  const chips = h(".chips");
  const typing = filterForm(api, fields, (typed) => change([...filters, ...typed]), options);

  function change(next) {
    filters = [...new Set(next)];
    draw();
    onChange(filters);
  }

  function chip(label, filter) {
    const isOn = filters.includes(filter);
    const onclick = () => {
      change(isOn ? filters.filter((each) => each !== filter) : [...filters, filter]);
      typing.suggest();
      ([...chips.children].find((each) => each.value === filter) ?? typing).focus();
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
      typed.map((filter) => chip(described(filter), filter)),
    );
  }

  draw();
  // Beside shortcuts, the suggestions wait until the form is used.
  typing.element.classList.toggle("unused", shortcuts.length > 0);
  typing.element.addEventListener("focusin", () => typing.element.classList.remove("unused"));
  return Object.assign(h(".filters", typing.element, chips), { submit: typing.submit });
}
