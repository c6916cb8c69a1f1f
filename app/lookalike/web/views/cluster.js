// One cluster: its terms, trend, typical ads and neighbours.

import { card, form, h, heading, select } from "../lib/dom.js";
import { withFacts } from "../lib/facts.js";
import { counted, number, percent } from "../lib/format.js";
import { address, replacePlace } from "../lib/routes.js";
import { adList } from "../parts/ads.js";
import { loadTrends, trendCurve } from "../parts/curves.js";
import { bars, clusterLink, dot, mixedMark, termBars } from "../parts/marks.js";
import { action, empty, linkButton, region } from "../parts/states.js";

const INTERVALS = [
  ["", "Automatic"],
  ["day", "By day"],
  ["week", "By week"],
  ["month", "By month"],
];

export async function render(page) {
  const path = `clusters/${encodeURIComponent(page.id)}`;
  const cluster = await page.api.get(path);
  document.title = `${cluster.label} · Lookalike`;
  const neighbours = cluster.neighbours.map((other) => ({
    id: other.id,
    name: clusterLink(other),
    share: other.similarity,
    figure: percent(other.similarity),
  }));
  return [
    heading(
      [dot(cluster.id), cluster.label, mixedMark(cluster)],
      `A cluster of ${counted(cluster.size, "ad")}`,
      page.may("list") && linkButton("Browse its ads", address("browse", { cluster: cluster.id })),
    ),
    h(
      ".columns",
      h(
        ".stack",
        card("Typical ads", adList(await withFacts(page, cluster.typical_documents))),
        page.isAdmin && trendCard(page, cluster.id),
      ),
      h(
        ".stack",
        cluster.roles.length > 0 && card("Main roles", roleBars(cluster)),
        card("Top terms", termBars(cluster.top_terms, cluster.id)),
        neighbours.length > 0 && card("Nearest clusters", bars(neighbours)),
        page.isAdmin && card("Label", labelForm(page, path, cluster.label)),
      ),
    ),
  ];
}

function roleBars({ id, roles, size }) {
  const others = size - roles.reduce((sum, { count }) => sum + count, 0);
  const all = others > 0 ? [...roles, { role: "Other roles", count: others }] : roles;
  return bars(
    all.map(({ role, count }) => ({ id, name: role, share: count / size, figure: number(count) })),
  );
}

function trendCard({ api, params }, cluster) {
  const onchange = () => {
    replacePlace(address("cluster", { id: cluster, interval: interval.value }));
    curve.reload();
  };
  const interval = select(
    { "aria-label": "Interval", onchange },
    INTERVALS,
    params.get("interval"),
  );
  const curve = region(async () => {
    const trends = await loadTrends(api, { cluster }, interval.value);
    const [series] = trends.items;
    if (!series || trends.periods.length < 2) {
      return [
        empty("No trend", "It needs ads that were posted in different periods."),
        leftOut(trends),
      ];
    }
    const verdict = `By ${trends.interval}. The share is ${series.trend}.`;
    return [h("p.muted", verdict), trendCurve(trends, series), leftOut(trends)];
  }, ".stack");
  const title = "Share of all ads over time";
  return h(
    "section.card",
    { "aria-label": title },
    h(".row.spread", h("h2", title), interval),
    curve,
  );
}

function leftOut({ earlier, later, undated, thin, totals, interval }) {
  const thinAds = totals.reduce((sum, total, at) => sum + (thin[at] ? total : 0), 0);
  const parts = [
    [earlier, "from before it"],
    [later, "from after it"],
    [undated, "without a date"],
    [thinAds, `in ${interval}s with too few for a share`],
  ].flatMap(([count, why]) => (count ? [`${counted(count, "ad")} ${why}`] : []));
  return (
    parts.length > 0 &&
    h("small.muted", `Of all clusters, the chart leaves out ${parts.join("; ")}.`)
  );
}

function labelForm(page, path, label) {
  const status = h("div");
  const input = h("input", { value: label, maxlength: 200, "aria-label": "New label" });
  const save = action(status, async () => {
    await page.api.send("PATCH", path, { label: input.value.trim() || null });
    page.refresh();
  });
  return form(
    ".stack",
    save,
    h(".joined", input, h("button.button", { type: "submit" }, "Rename")),
    h(
      "small.muted",
      "Your label follows this kind of job through refits. Leave it empty for the model's own.",
    ),
    status,
  );
}
