// One cluster: its terms, trend, typical ads and neighbours.

import { ApiError } from "../lib/api.js";
import { card, form, h, heading } from "../lib/dom.js";
import { withFacts } from "../lib/facts.js";
import { counted, percent } from "../lib/format.js";
import { address } from "../lib/routes.js";
import { adList } from "../parts/ads.js";
import { loadTrends, trendCurve } from "../parts/curves.js";
import { bars, clusterLink, dot, termBars } from "../parts/marks.js";
import { action, empty, linkButton, region } from "../parts/states.js";

export async function render(page) {
  const path = `clusters/${encodeURIComponent(page.id)}`;
  if (!/^\d{1,9}$/.test(page.id)) throw new ApiError({ code: "cluster_not_found" });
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
      [dot(cluster.id), cluster.label],
      `A cluster of ${counted(cluster.size, "ad")}`,
      page.may("list") && linkButton("Browse its ads", address("browse", { cluster: cluster.id })),
    ),
    h(
      ".columns",
      h(
        ".stack",
        card("Typical ads", adList(await withFacts(page, cluster.typical_documents))),
        page.isAdmin &&
          card(
            "Share of all ads over time",
            region(() => trend(page.api, cluster.id)),
          ),
      ),
      h(
        ".stack",
        card("Top terms", termBars(cluster.top_terms, cluster.id)),
        neighbours.length > 0 && card("Nearest clusters", bars(neighbours)),
        page.isAdmin && card("Label", labelForm(page, path, cluster.label)),
      ),
    ),
  ];
}

async function trend(api, cluster) {
  const trends = await loadTrends(api, { cluster });
  const [series] = trends.items;
  if (!series || trends.periods.length < 2)
    return empty("No trend", "It needs ads with different posting dates.");
  return [
    h("p.muted", `By ${trends.interval}. The share is ${series.trend}.`),
    trendCurve(trends, series),
  ];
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
    h("small.muted", "Your label outlives refits. Leave it empty for the model's own."),
    status,
  );
}
