// The map, the clusters and the model. Each part loads by itself, so none waits for the map.

import { fill, h, heading } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { address, replacePlace } from "../lib/routes.js";
import { loadTrends, sparkline } from "../parts/curves.js";
import { askForKey } from "../parts/key.js";
import { adMap } from "../parts/map.js";
import { dot, termList } from "../parts/marks.js";
import { modelCards } from "../parts/model.js";
import { computed, resumed } from "../parts/progress.js";
import { layoutOf, layoutSwitch } from "../parts/scatter.js";
import { button, empty, linkButton, region } from "../parts/states.js";

export function render(page) {
  const { api, isAdmin } = page;
  const summary = h("span", "…");
  const map = isAdmin ? mapCard(page) : lockedMap();
  const clusters = region(async () => {
    const [{ items }, trends] = await Promise.all([
      api.get("clusters"),
      isAdmin && loadTrends(api),
    ]);
    const ads = items.reduce((sum, cluster) => sum + cluster.size, 0);
    fill(summary, `${counted(ads, "ad")} in ${counted(items.length, "cluster")}`);
    if (!items.length)
      return empty("No clusters", `The collection “${page.collection}” has no ads.`);
    return clusterList(items, trends, (id) => map.querySelector(".map")?.focusOn(id));
  }, ".scrolls");
  clusters.dataset.scroll = "clusters";
  const showNewModel = () => [map, clusters, model].forEach((part) => part.reload());
  const model = isAdmin && modelCards(api, showNewModel);

  return [
    heading(
      "Overview",
      summary,
      page.may("list") && linkButton("Browse the ads", address("browse")),
    ),
    isAdmin && resumed(api, "fit", "Refitting", showNewModel),
    h(
      ".overview",
      map,
      h("section.card.clusters", { "aria-label": "Clusters" }, h("h2", "Clusters"), clusters),
    ),
    model,
  ];
}

function mapCard({ api, params }) {
  let method = layoutOf(params);
  const map = region(async (show) => {
    const points = await computed(api, "map", { method }, "Laying out the map", show);
    return points.items.length ? adMap(points) : empty("Nothing to map", "Every ad has expired.");
  });
  const layouts = layoutSwitch(method, (layout) => {
    method = layout;
    replacePlace(address("overview", { layout }));
    map.reload();
  });
  const element = h(
    "section.card.map-card",
    { "aria-label": "Map" },
    h(".row.spread", h("h2", "Map"), layouts),
    map,
  );
  return Object.assign(element, { reload: map.reload });
}

function lockedMap() {
  const why = "With the read key, open a cluster to reach its ads.";
  return h(
    "section.card.map-card",
    empty(
      "The map and the model need the admin key",
      why,
      button("Enter the admin key", askForKey),
    ),
  );
}

function clusterList(clusters, trends, focusOn) {
  const row = ({ id, label, size, top_terms: terms }) => {
    const series = trends && trends.items.find((each) => each.id === id);
    const point = () => focusOn(id);
    return h(
      "li",
      h(
        "a.cluster",
        { href: address("cluster", { id }), onmouseenter: point, onfocus: point },
        h("span.named", dot(id), label),
        h("span.figure", number(size)),
        h("small.terms", termList(terms, 8)),
        series && sparkline(trends, series),
      ),
    );
  };
  const release = () => focusOn(null);
  return h("ol.cluster-list", { onmouseleave: release, onfocusout: release }, clusters.map(row));
}
