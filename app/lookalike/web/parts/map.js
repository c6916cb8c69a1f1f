// The map of ads, coloured by cluster.

import { h } from "../lib/dom.js";
import { counted, number, shortened, titleOf } from "../lib/format.js";
import { address } from "../lib/routes.js";
import { colourOf } from "../lib/theme.js";
import { tip } from "./chart.js";
import { scatter } from "./scatter.js";

const CROWD = 1000; // points, beyond which each cluster is drawn in one stroke
const MOST_CANDIDATES = 60; // for the place of a cluster's label

/** `focusOn(id)` of the result dims the other clusters; null undoes it. */
export function adMap({ items, clusters, documents, sampled }) {
  const members = Map.groupBy(items, (point) => point.cluster);
  const drawn = clusters.filter(({ id }) => members.has(id));
  const isCrowded = items.length > CROWD;
  const labelPlaces = drawn.map(({ id }) => labelPlace(members.get(id), items));
  const adAt = ({ seriesIndex, dataIndex }) => members.get(drawn[seriesIndex]?.id)?.[dataIndex];
  let focused = null;

  const dots = ({ id }) => ({
    type: "scatter",
    large: isCrowded,
    largeThreshold: 1,
    symbolSize: Math.min(Math.max(220 / Math.sqrt(items.length), 4.5), 11),
    itemStyle: { color: colourOf(id), opacity: focused === null || focused === id ? 0.8 : 0.1 },
    data: members.get(id).map(({ x, y }) => [x, y]),
  });
  const names = (colours) => ({
    type: "scatter",
    silent: true,
    z: 5,
    symbolSize: 0,
    itemStyle: { opacity: 1 },
    labelLayout: { hideOverlap: true },
    label: {
      show: true,
      position: "top",
      formatter: ({ name }) => name,
      color: colours.text,
      fontWeight: 600,
      textBorderColor: colours.surface,
      textBorderWidth: 4,
    },
    data: drawn
      .map(({ id, label }, at) => ({ id, name: shortened(label, 28), ...labelPlaces[at] }))
      .filter(({ id }) => focused === null || focused === id),
  });
  const option = (colours) => ({
    tooltip: {
      formatter: (point) =>
        tip(shortened(titleOf(adAt(point)), 120), drawn[point.seriesIndex].label),
    },
    series: [...drawn.map(dots), names(colours)],
  });
  const click = (point) => (location.hash = address("ad", { id: adAt(point).id }));
  const [element, plot] = scatter(
    "A map of the ads, in which similar ads lie close",
    items.map(({ x, y }) => [x, y]),
    option,
    { click },
  );

  const extent = sampled
    ? `A sample of ${number(items.length)} of ${counted(documents, "ad")}`
    : counted(documents, "ad");
  const map = h(
    ".map",
    element,
    h("small.muted", `${extent}. Similar ads lie close; click one to open it.`),
  );
  map.focusOn = (id) => {
    if (id === focused) return;
    focused = id;
    plot.redraw();
  };
  return map;
}

/** Just above a cluster that is an island; across the middle of one that mingles with others. */
function labelPlace(points, all) {
  const [x, y] = densest(points);
  const distance = (point) => Math.hypot(point.x - x, point.y - y);
  const reach = 2.5 * points.map(distance).sort((a, b) => a - b)[points.length >> 1];
  const near = all.filter((point) => distance(point) <= reach);
  return near.every((point) => point.cluster === points[0].cluster)
    ? { value: [x, Math.max(...near.map((point) => point.y))], label: { distance: 9 } }
    : { value: [x, y], label: { distance: -7 } };
}

/** Where a cluster's points crowd. Their mean may lie between its islands, among strangers. */
function densest(points) {
  const step = Math.ceil(points.length / MOST_CANDIDATES);
  const some = points.filter((_, at) => at % step === 0);
  const spread = (a) =>
    some.reduce((sum, b) => sum + Math.sqrt(Math.hypot(a.x - b.x, a.y - b.y)), 0);
  const spreads = some.map(spread);
  const { x, y } = some[spreads.indexOf(Math.min(...spreads))];
  return [x, y];
}
