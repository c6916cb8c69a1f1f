// What visitors saw and clicked, by profile, day and position.

import { h, select, table } from "../lib/dom.js";
import { day, number } from "../lib/format.js";

import { colourOf } from "../lib/theme.js";
import { axis, chart, tip } from "./chart.js";
import { GRID } from "./curves.js";
import { dot } from "./marks.js";
import { empty, region } from "./states.js";

const SPANS = [7, 30, 90, 365].map((days) => [`${days}`, `The last ${days} days`]);
const DAY_MS = 86_400_000;

export function clickReport(api) {
  const span = select({ "aria-label": "Days", onchange: () => report.reload() }, SPANS, "30");
  const report = region(async () => {
    const { items, verdict, end } = await api.get("reports/lists", { days: span.value });
    if (!items.length)
      return empty("No list was shown", "The widget reports what visitors see and click.");
    const days = daysUntil(
      end,
      items.flatMap((item) => item.days.map((each) => each.day)),
    );
    const positions = items.flatMap((item) => item.positions.map((each) => each.position));
    const places = [...new Set(positions.filter(Boolean))].sort((a, b) => a - b);
    const onDay = (item, at) => item.days.find((each) => each.day === at)?.clicks_per_list;
    const atPlace = (item, at) => item.positions.find((each) => each.position === at)?.click_rate;
    return [
      h("p", { role: "status" }, verdict),
      table(
        [
          "Profile",
          "Lists",
          "Clicks",
          "Applications",
          "Clicks per 100 lists",
          "Applications per 100 lists",
        ],
        items.map(row),
      ),
      h(
        ".compared",
        rateChart("Clicks per 100 lists, by day", items, days, onDay, day),
        rateChart("Clicks per 100 hits seen, by position", items, places, atPlace, String),
      ),
    ];
  }, ".stack");
  return h(
    "section.card",
    { "aria-label": "Clicks" },
    h(".row.spread", h("h2", "Clicks"), span),
    report,
  );
}

const perHundred = (rate) => number(Math.round(rate * 1000) / 10);
const withInterval = (rate) =>
  rate
    ? `${perHundred(rate.value)} (${perHundred(rate.low)}–${perHundred(rate.high)})`
    : "none shown";

function row(item, at) {
  const counts = [item.lists, item.clicks, item.applies].map(number);
  const rates = [item.clicks_per_list, item.applies_per_list].map(withInterval);
  return [h("span.named", dot(at), item.profile), ...counts, ...rates];
}

/** Every day from the first that has events, so that a gap shows as one. */
function daysUntil(end, known) {
  const first = Math.min(...known.map(Date.parse));
  const length = (Date.parse(end) - first) / DAY_MS + 1;
  return Array.from({ length }, (_, at) =>
    new Date(first + at * DAY_MS).toISOString().slice(0, 10),
  );
}

/** A line for each profile, through `rateAt(item, step)`. */
function rateChart(title, items, steps, rateAt, label) {
  const lines = (step) =>
    items.map((item) => `${item.profile}: ${withInterval(rateAt(item, step))}`);
  const option = (colours) => ({
    grid: { ...GRID, top: 12 },
    xAxis: axis(colours, { type: "category", data: steps.map(label) }),
    yAxis: axis(colours, { splitNumber: 3, axisLabel: { formatter: perHundred } }),
    tooltip: {
      trigger: "axis",
      formatter: ([{ name, dataIndex }]) => tip(name, ...lines(steps[dataIndex])),
    },
    series: items.map((item, at) => ({
      type: "line",
      color: colourOf(at),
      symbol: "circle",
      symbolSize: 6,
      showAllSymbol: true,
      data: steps.map((step) => rateAt(item, step)?.value ?? null),
    })),
  });
  return h("div", h("h3", title), chart(title, option));
}
