// A scatter plot without axes that zooms by wheel, pinch or buttons and pans by dragging.

import { h } from "../lib/dom.js";
import { chart } from "./chart.js";
import { iconButton } from "./states.js";

const MARGIN = 0.04;
const ZOOM_STEP = 1.6;

/** Returns [element, chart]. `points` are all [x, y] pairs; `option(colours)` gives the series. */
export function scatter(description, points, option, events) {
  const axis = (dimension) => {
    const values = points.map((point) => point[dimension]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const margin = (high - low) * MARGIN || 1;
    return { show: false, min: low - margin, max: high + margin };
  };
  const inside = { type: "inside", filterMode: "none", minSpan: 1, preventDefaultMouseMove: false };
  const frame = {
    // The right margin keeps the points clear of the zoom buttons.
    grid: { left: 24, right: 64, top: 20, bottom: 0, outerBoundsMode: "none" },
    xAxis: axis(0),
    yAxis: axis(1),
    dataZoom: [
      { ...inside, xAxisIndex: 0 },
      { ...inside, yAxisIndex: 0 },
    ],
  };
  const plot = chart(description, (colours) => ({ ...frame, ...option(colours) }), events);

  function zoom(factor) {
    const batch = plot.echarts.getOption().dataZoom.map(({ start, end }, dataZoomIndex) => {
      const span = Math.min((end - start) / factor, 100);
      const from = Math.min(Math.max((start + end - span) / 2, 0), 100 - span);
      return { dataZoomIndex, start: from, end: from + span };
    });
    plot.echarts.dispatchAction({ type: "dataZoom", batch });
  }

  const buttons = h(
    ".zoom",
    iconButton("plus", "Zoom in", () => zoom(ZOOM_STEP)),
    iconButton("minus", "Zoom out", () => zoom(1 / ZOOM_STEP)),
    iconButton("frame", "Show everything", () => zoom(0)),
  );
  return [h(".scatter", plot, buttons), plot];
}

/** Buttons of which one is on. `choices` are [value, label] pairs. */
function switches(label, choices, chosen, onChange) {
  const buttons = choices.map(([value, name]) => {
    const onclick = (event) => {
      buttons.forEach((button) => (button.ariaPressed = button === event.currentTarget));
      onChange(value);
    };
    return h("button", { type: "button", "aria-pressed": `${value === chosen}`, onclick }, name);
  });
  return h(".switches", { role: "group", "aria-label": label }, buttons);
}

const LAYOUTS = [
  ["tsne", "t-SNE"],
  ["pca", "PCA"],
];
export const layoutSwitch = (chosen, onChange) => switches("Layout", LAYOUTS, chosen, onChange);
export const layoutOf = (params) => (params.get("layout") === "pca" ? "pca" : "tsne");
