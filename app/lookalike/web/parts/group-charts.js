// The scatter plot of groups and the heat map of their pairs.

import { h } from "../lib/dom.js";
import { counted, percent, shortened } from "../lib/format.js";
import { colourOf } from "../lib/theme.js";
import { axis, chart, tip } from "./chart.js";
import { scatter } from "./scatter.js";

const MOST_ROWS = 200; // of the heat map, whose cells grow with the square

/** `view` holds the chosen group and the layout, and is read at each redraw. */
export function groupScatter(groups, view, onChoose) {
  const point = (group, colours) => {
    const isChosen = group.name === view.group;
    return {
      value: group[view.layout],
      symbolSize: isChosen ? 20 : groups.length > 60 ? 9 : 13,
      itemStyle: {
        color: colourOf(group.cluster),
        opacity: 1,
        borderWidth: isChosen ? 2 : 1,
        borderColor: isChosen ? colours.text : colours.surface,
      },
      label: { fontWeight: isChosen ? 700 : 400 },
    };
  };
  const option = (colours) => ({
    tooltip: {
      formatter: ({ dataIndex: at }) =>
        tip(groups[at].name, counted(groups[at].total_documents, "ad")),
    },
    series: {
      type: "scatter",
      data: groups.map((group) => point(group, colours)),
      label: {
        show: true,
        position: "top",
        distance: 3,
        minMargin: 6,
        color: colours.text,
        textBorderColor: colours.surface,
        textBorderWidth: 3,
        formatter: ({ dataIndex: at }) => shortened(groups[at].name, 22),
      },
      labelLayout: { hideOverlap: true },
    },
  });
  const click = ({ dataIndex }) => onChoose(groups[dataIndex].name);
  return scatter(
    "A scatter plot of the groups",
    groups.map((group) => group[view.layout]),
    option,
    { click },
  );
}

export function pairHeatMap({ groups, consensus: { together } }) {
  const order = chained(groups, together);
  const names = order.map((at) => groups[at].name);
  // Most pairs never meet, and the background stands for them.
  const cells = order
    .flatMap((a, x) => order.map((b, y) => [x, y, together[a][b]]))
    .filter((cell) => cell[2]);
  const nameAxis = (colours, labels) =>
    axis(colours, {
      type: "category",
      data: names,
      splitLine: { show: false },
      axisLine: { show: false },
      axisLabel: {
        fontSize: names.length > 25 ? 10 : 12,
        interval: 0,
        formatter: (name) => shortened(name, 16),
        ...labels,
      },
    });
  const element = chart(
    "A heat map of how often each pair of groups shares a cluster",
    (colours) => ({
      grid: {
        show: true,
        backgroundColor: colours.sunken,
        borderWidth: 0,
        left: 4,
        right: 4,
        top: 36,
        bottom: 4,
        outerBoundsMode: "same",
      },
      xAxis: nameAxis(colours, { rotate: 90 }),
      yAxis: { ...nameAxis(colours), inverse: true },
      visualMap: {
        min: 0,
        max: 1,
        orient: "horizontal",
        right: 0,
        top: 0,
        itemWidth: 10,
        text: ["Always", "Never"],
        hoverLink: false,
        textStyle: { color: colours.muted },
        inRange: { color: [colours.sunken, colours.accent] },
      },
      tooltip: {
        formatter: ({ value: [x, y, share] }) =>
          tip(`${names[y]} and ${names[x]}`, `Together in ${percent(share)} of the runs`),
      },
      series: { type: "heatmap", data: cells, progressive: 0 },
    }),
  );
  element.classList.add("heat");
  element.style.setProperty("--rows", names.length);
  return [
    element,
    groups.length > MOST_ROWS && h("small.muted", `The ${MOST_ROWS} largest groups are shown.`),
  ];
}

/** Each group is followed by its most frequent companion, so that blocks form on the diagonal. */
function chained(groups, together) {
  const largest = [...groups.keys()].sort(
    (a, b) => groups[b].total_documents - groups[a].total_documents,
  );
  const left = new Set(largest.slice(0, MOST_ROWS));
  const order = [];
  for (let last = largest[0]; left.size;) {
    const pull = (at) => together[last][at] + (groups[at].cluster === groups[last].cluster);
    last = [...left].reduce((best, at) => (pull(at) > pull(best) ? at : best));
    left.delete(last);
    order.push(last);
  }
  return order;
}
