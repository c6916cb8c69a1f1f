// The sliders that move a draft's preferences, signals and boosts.

import { described } from "../lib/conditions.js";
import { fill, h } from "../lib/dom.js";
import { counted, number, percent } from "../lib/format.js";
import { filterForm } from "./filter-form.js";
import { iconButton } from "./states.js";

const MOST_BOOSTS = 10; // that a list takes
const FIRST_FACTOR = 1.5;

const times = (factor) => `×${number(factor)}`;
const STRENGTH = { min: 0, max: 0.99, step: 0.01, format: percent };
const SIGNAL = { min: 0, max: 3, step: 0.05, format: times };
const FACTOR = { min: 0.05, max: 4, step: 0.05, format: times };
const PREFERENCES = [
  ["place", "Nearby", STRENGTH],
  [
    "distance_km",
    "Nearby means within",
    { min: 1, max: 500, step: 1, format: (km) => `${number(km)} km` },
  ],
  ["level", "Same level", STRENGTH],
  ["fresh", "Recent", STRENGTH],
  [
    "age_days",
    "Recent means within",
    { min: 1, max: 180, step: 1, format: (days) => counted(days, "day") },
  ],
  ["cluster", "Same cluster", STRENGTH],
];
const SIGNALS = [
  ["vector", "Broad meaning", SIGNAL],
  ["terms", "Shared words", SIGNAL],
  ["letters", "Title's spelling", SIGNAL],
];

/** The controls write to `draft` and call `onChange`. */
export function rankingControls(api, fields, draft, onChange) {
  const weight = ([name, label, scale]) =>
    slider(label, scale, draft.weights[name], (value) => {
      draft.weights[name] = value;
      onChange();
    });
  return [
    h("h3", "Preferences"),
    PREFERENCES.map(weight),
    h("h3", "Likeness"),
    SIGNALS.map(weight),
    h("h3", "Boosts"),
    boostControls(api, fields, draft.boosts, onChange),
  ];
}

function boostControls(api, fields, boosts, onChange) {
  const list = h(".stack");
  const row = ([filter, factor]) =>
    h(
      ".boost",
      slider(described(filter), FACTOR, factor, (value) => {
        boosts.set(filter, value);
        onChange();
      }),
      iconButton("close", `Remove the boost ${described(filter)}`, () => {
        boosts.delete(filter);
        changed();
      }),
    );

  function draw() {
    fill(list, [...boosts].map(row));
    adding.element.inert = boosts.size >= MOST_BOOSTS;
  }

  function changed() {
    draw();
    onChange();
  }

  function add(filters) {
    filters.forEach((filter) => boosts.set(filter, boosts.get(filter) ?? FIRST_FACTOR));
    changed();
  }

  const adding = filterForm(api, fields, add, { label: "Boost" });
  draw();
  return [list, adding.element, h("small.muted", "A factor under 1 buries the ads that match.")];
}

/** The figure follows the drag, and the list follows the drop. */
function slider(label, { min, max, step, format }, value, onChange) {
  const figure = h("span.muted.figure", { "aria-hidden": "true" }, format(value));
  const input = h("input", {
    type: "range",
    min: Math.min(min, value),
    max: Math.max(max, value),
    step,
    value,
    "aria-label": label,
    oninput: () => fill(figure, format(input.valueAsNumber)),
    onchange: () => onChange(input.valueAsNumber),
  });
  return h("label.slider", h("span", label), figure, input);
}
