// Line charts: a measure against k, and a cluster's share over time.

import { h, svg } from "../lib/dom.js";
import { counted, day, month, number, percent } from "../lib/format.js";
import { colourOf } from "../lib/theme.js";
import { axis, chart, tip } from "./chart.js";

export const GRID = { left: 8, right: 16, top: 28, bottom: 8, outerBoundsMode: "same" };
const FEWEST_PERIODS = 4;
const ARROWS = { rising: "↑", falling: "↓" };

/** `points` are [k, value] pairs; the one at `chosen` is marked. */
export function elbowCurve(points, chosen, measure, onPick) {
  const option = (colours) => ({
    grid: GRID,
    xAxis: axis(colours, {
      name: "Clusters (k)",
      nameGap: 26,
      minInterval: 1,
      min: "dataMin",
      max: "dataMax",
      splitLine: { show: false },
    }),
    yAxis: axis(colours, { scale: true, splitNumber: 3, axisLine: { show: false } }),
    tooltip: {
      trigger: "axis",
      formatter: ([{ value }]) => tip(`k = ${value[0]}`, `${measure}: ${number(value[1])}`),
    },
    series: {
      type: "line",
      color: colours.accent,
      symbol: "circle",
      symbolSize: 6,
      data: points.map((value) => {
        const label = {
          show: true,
          formatter: `k = ${chosen}`,
          color: colours.text,
          fontWeight: 600,
          offset: [14, 0],
        };
        return value[0] === chosen ? { value, symbolSize: 13, label } : value;
      }),
    },
  });
  return chart(`${measure} against the number of clusters`, option, {
    click: ({ value }) => onPick?.(value[0]),
  });
}

/** By the `chosen` interval, or else by the longest one that has periods enough for a movement. */
export async function loadTrends(api, query, chosen) {
  const fullPeriods = (trends) => trends.thin.filter((isThin) => !isThin).length;
  let best;
  for (const interval of chosen ? [chosen] : ["month", "week", "day"]) {
    const trends = await api.get("trends", { ...query, interval });
    if (!best || fullPeriods(trends) > fullPeriods(best)) best = trends;
    if (!trends.periods.length || fullPeriods(trends) > FEWEST_PERIODS) break;
  }
  return best;
}

export function trendCurve({ periods, interval, thin }, { id, shares, sizes }) {
  return chart(`The cluster's share of the ads by ${interval}`, (colours) => ({
    grid: { ...GRID, top: 12 },
    xAxis: axis(colours, {
      type: "category",
      data: periods.map(interval === "month" ? month : day),
      boundaryGap: false,
    }),
    yAxis: axis(colours, {
      splitNumber: 3,
      axisLabel: { formatter: (share) => `${number(share * 100)}%` },
    }),
    tooltip: {
      trigger: "axis",
      formatter: ([{ name, dataIndex: at }]) =>
        tip(
          name,
          counted(sizes[at], "ad"),
          thin[at] ? "Too few for a share" : `${percent(shares[at])} of all`,
        ),
    },
    series: {
      type: "line",
      color: colourOf(id),
      symbol: "circle",
      areaStyle: { opacity: 0.12 },
      connectNulls: true,
      data: shares.map((share, at) => (thin[at] ? null : share)),
    },
  }));
}

/** Small enough for a list of hundreds, where a chart apiece would be slow. */
export function sparkline({ thin }, { shares, trend }) {
  const known = shares.filter((_, at) => !thin[at]);
  if (known.length < 2) return null;
  const top = Math.max(...known) || 1;
  const points = known.map(
    (share, at) => `${(at / (known.length - 1)) * 56},${17 - (share / top) * 16}`,
  );
  return h(
    `span.trend.${trend}`,
    { title: `Its share of the ads is ${trend}`, role: "img", "aria-label": trend },
    ARROWS[trend],
    svg("svg", { viewBox: "0 0 56 18" }, svg("polyline", { points: points.join(" ") })),
  );
}
