// The map, the clusters and the model. Each part loads by itself, so none waits for the map.

import { fill, h, heading } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { address, replacePlace } from "../lib/routes.js";
import { loadTrends, sparkline } from "../parts/curves.js";
import { askForKey } from "../parts/key.js";
import { adMap } from "../parts/map.js";
import { clusterName, contents } from "../parts/marks.js";
import { modelCards } from "../parts/model.js";
import { computed, resumed } from "../parts/progress.js";
import { layoutOf, layoutSwitch } from "../parts/scatter.js";
import { action, button, empty, iconButton, linkButton, region } from "../parts/states.js";

export function render(page) {
  const { api, isAdmin } = page;
  const summary = h("span", "…");
  const map = isAdmin ? mapCard(page) : lockedMap();
  const clusters = region(async () => {
    const [{ items, waiting_names: waiting }, trends] = await Promise.all([
      api.get("clusters"),
      isAdmin && loadTrends(api),
    ]);
    const ads = items.reduce((sum, cluster) => sum + cluster.size, 0);
    fill(summary, `${counted(ads, "ad")} in ${counted(items.length, "cluster")}`);
    if (!items.length)
      return empty("No clusters", `The collection “${page.collection}” has no ads.`);
    const focusOn = (id) => map.querySelector(".map")?.focusOn(id);
    return [waitingNames(page, waiting, clusters.reload), clusterList(items, trends, focusOn)];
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
  const why = "With this key, open a cluster to reach its ads.";
  return h(
    "section.card.map-card",
    empty(
      "The map and the model need the admin key",
      why,
      button("Enter the admin key", askForKey),
    ),
  );
}

function waitingNames({ api, isAdmin }, names, onForgotten) {
  const status = h("div");
  const forget = action(status, async (label) => {
    await api.send("DELETE", "waiting-names", undefined, { label });
    onForgotten();
  });
  const name = ({ label }) =>
    h(
      "li.row",
      h("strong", label),
      isAdmin && iconButton("close", `Forget ${label}`, () => forget(label)),
    );
  const about = "No cluster fits these names now. Each returns when one does.";
  return (
    names.length > 0 && h(".notice.waiting", h("p", about), h("ul.row", names.map(name)), status)
  );
}

function clusterList(clusters, trends, focusOn) {
  const row = (cluster) => {
    const { id, size } = cluster;
    const series = trends && trends.items.find((each) => each.id === id);
    const point = () => focusOn(id);
    return h(
      "li",
      h(
        "a.cluster",
        { href: address("cluster", { id }), onmouseenter: point, onfocus: point },
        clusterName(cluster),
        h("span.figure", number(size)),
        contents(cluster),
        series && sparkline(trends, series),
      ),
    );
  };
  const release = () => focusOn(null);
  return h("ol.cluster-list", { onmouseleave: release, onfocusout: release }, clusters.map(row));
}
