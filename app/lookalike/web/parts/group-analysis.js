// The result of a group analysis. Choosing a group anywhere shows what sets it apart.

import { card, fill, h, select } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { plainly } from "../lib/messages.js";
import { address, replacePlace } from "../lib/routes.js";
import { elbowCurve } from "./curves.js";
import { groupScatter, pairHeatMap } from "./group-charts.js";
import { chips, dot } from "./marks.js";
import { layoutOf, layoutSwitch } from "./scatter.js";

const MOST_NAMED = 12; // groups in one list

export function groupAnalysis(analysis, params) {
  const { groups, id, by, k } = analysis;
  const byName = new Map(groups.map((group) => [group.name, group]));
  const view = {
    group: byName.has(params.get("group")) ? params.get("group") : groups[0].name,
    layout: layoutOf(params),
  };
  const names = groups.map(({ name }) => [name, name]).sort();
  const chooser = select(
    { "aria-label": "Group", onchange: () => choose(chooser.value) },
    names,
    view.group,
  );
  const [plot, detail] = [h(".map"), h(".stack")];
  let redrawPlot;

  function choose(name) {
    view.group = chooser.value = name;
    replacePlace(address("groups", { id, ...view }));
    fill(detail, traits(byName.get(name), groupButton));
    redrawPlot();
  }

  function groupButton(name, extra) {
    const onclick = () => {
      choose(name);
      chooser.focus();
    };
    return h(
      "button.chip",
      { type: "button", onclick },
      dot(byName.get(name).cluster),
      name,
      extra,
    );
  }

  function lay(layout) {
    const [element, chart] = groupScatter(groups, Object.assign(view, { layout }), choose);
    fill(
      plot,
      element,
      h("small.muted", "Alike groups lie close. The colours are the k-means clusters."),
    );
    redrawPlot = () => chart.redraw();
  }

  lay(view.layout);
  fill(detail, traits(byName.get(view.group), groupButton));
  const layouts = layoutSwitch(view.layout, (layout) => {
    lay(layout);
    choose(view.group);
  });
  const title = `${counted(groups.length, "group")} by ${by}, in ${counted(k, "cluster")}`;
  const runs = counted(analysis.consensus.runs, "run");
  const curve = analysis.elbow.map((point) => [point.k, point.mean_distance]);
  return [
    h(
      ".overview",
      h(
        "section.card.map-card",
        { "aria-label": "Scatter plot" },
        h(".row.spread", h("h2", title), layouts),
        plot,
      ),
      h(
        "section.card.traits.scrolls",
        { "aria-label": "What sets it apart" },
        h(".row.spread", h("h2", "What sets it apart"), chooser),
        detail,
      ),
    ),
    remarks(analysis),
    h(
      ".columns",
      card(
        "Pairs",
        h("p.muted", `How often two groups share a cluster in ${runs} of k-means.`),
        pairHeatMap(analysis),
      ),
      h(
        ".stack",
        card("Pseudo-clusters", pseudoClusters(analysis.pseudo_clusters, groupButton)),
        card("Mean distance to the centre", elbowCurve(curve, k, "Mean distance")),
      ),
    ),
    card(
      "Clusters",
      h(
        "ol.sets.wide",
        analysis.clusters.map((cluster) => clusterRow(cluster, groupButton)),
      ),
    ),
  ];
}

function traits(group, groupButton) {
  const distance = (other) => h("span.muted", { title: "Distance" }, number(other.distance));
  const neighbour = (other) =>
    h("li", h("div", groupButton(other.name, distance(other))), h("small", other.reason));
  const noun = group.documents < group.total_documents ? "newest ad" : "ad";
  return [
    h("p.muted", `Judged by its ${counted(group.documents, noun)}.`),
    group.traits.length
      ? h(
          "ul.points",
          group.traits.map((trait) => h("li", trait.description)),
        )
      : h("p", "Its lengths, categories and prices are close to the average."),
    group.words.length > 0 && [h("h3", "Words that it uses more"), chips(group.words)],
    h("h3", "Nearest groups"),
    h("ul.sets", group.similar.map(neighbour)),
  ];
}

/** A long list of groups opens on request. */
function members(names, chip) {
  const list = h(".chips", names.slice(0, MOST_NAMED).map(chip));
  const onclick = () => fill(list, names.map(chip)).children[MOST_NAMED].focus();
  const hidden = names.length - MOST_NAMED;
  if (hidden > 0)
    list.append(h("button.chip.muted", { type: "button", onclick }, `${number(hidden)} more…`));
  return list;
}

function clusterRow({ groups, traits: features, words }, groupButton) {
  return h(
    "li",
    members(groups, (name) => groupButton(name)),
    features.length > 0 && h("small", features[0].description),
    words.length > 0 && h("small.muted", words.join(", ")),
  );
}

function pseudoClusters(sets, groupButton) {
  if (!sets.length)
    return h("p.muted", "No two groups share a cluster in more than half of the runs.");
  const overlap = (name, own) => {
    const others = sets.flatMap((set, at) => (at !== own && set.includes(name) ? [at + 1] : []));
    const listed = others.length > 3 ? `${others.length} more` : others.join(", ");
    return others.length > 0 && h("span.also", `also in ${listed}`);
  };
  return [
    h(
      "p.muted",
      "Every pair in a set is together in more than half of the runs. Sets may overlap.",
    ),
    h(
      "ol.sets.numbered.scrolls",
      sets.map((set, at) =>
        h(
          "li",
          members(set, (name) => groupButton(name, overlap(name, at))),
        ),
      ),
    ),
  ];
}

function remarks({ notes, left_out: leftOut, left_out_total: total }) {
  const named = leftOut
    .slice(0, MOST_NAMED)
    .map(({ name, documents }) => `${name} (${counted(documents, "ad")})`);
  const more = total > named.length ? `, and ${number(total - named.length)} more` : "";
  const all = total ? [...notes, `The largest left out are ${named.join(", ")}${more}.`] : notes;
  return (
    all.length > 0 &&
    card(
      "Worth knowing",
      h(
        "ul.points",
        all.map((note) => h("li", plainly(note))),
      ),
    )
  );
}
