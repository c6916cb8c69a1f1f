// The job seeker's shortcut: tick the clusters that fit, see their newest ads, and download them.

import { fieldOf, requested } from "../lib/conditions.js";
import { card, fill, h, heading } from "../lib/dom.js";
import { withFacts } from "../lib/facts.js";
import { counted, number, titleOf } from "../lib/format.js";
import { excerpt } from "../lib/markup.js";
import { address, replacePlace } from "../lib/routes.js";
import { adList, warningsOf } from "../parts/ads.js";
import { loadFields } from "../parts/filter-form.js";
import { filterBar } from "../parts/filters.js";
import { icon } from "../parts/icons.js";
import { clusterName, contents } from "../parts/marks.js";
import { PAGE_SIZE, offsetOf, pager } from "../parts/pager.js";
import { action, button, empty, region } from "../parts/states.js";

export async function render(page) {
  const { api, params } = page;
  const [clusters, fields] = await Promise.all([api.get("clusters"), loadFields(page)]);
  const criteria = {
    cluster: params.getAll("cluster").map(Number),
    q: params.get("q") ?? "",
    filter: params.getAll("filter"),
  };
  const sort = page.sees("posted_at") ? "-posted_at" : null;
  let offset = offsetOf(params);

  // A refit may have merged away a ticked cluster. It stays in the address until the user has seen.
  const exists = (id) => clusters.items.some((cluster) => cluster.id === id);
  const selection = (filters = criteria.filter) => ({
    cluster: criteria.cluster.filter(exists),
    q: criteria.q,
    filter: requested(filters),
  });

  const files = page.isAdmin && downloads(page, () => bar.submit() && selection());
  const results = region(async () => {
    const gone = criteria.cluster.filter((id) => !exists(id)).length;
    const notice = gone > 0 && goneNotice(gone, () => update({ cluster: selection().cluster }));
    if (gone && gone === criteria.cluster.length) return notice;
    const query = { ...selection(), sort, limit: PAGE_SIZE, offset };
    const listed = await api.get("documents", query).catch(reopenAfterRefit);
    if (!listed.total) {
      const hint = "Tick more clusters, or drop a word or a filter. Closed ads are not listed.";
      return [notice, empty("No ad matches", hint)];
    }

    const ads = adList(await withFacts(page, listed.items), opening);
    return [notice, warningsOf(listed), summary(listed, files), ads, pager(listed, turnTo)];
  });

  function reopenAfterRefit(error) {
    if (error.problem?.code === "unknown_cluster") page.refresh();
    throw error;
  }

  /** What is in the search box always counts, whichever control was used. */
  function update(changes, newOffset = offset) {
    const before = JSON.stringify(criteria);
    Object.assign(criteria, changes, { q: search.value.trim() });
    const isSameList = JSON.stringify(criteria) === before;
    if (isSameList && newOffset === offset) return;
    offset = isSameList ? newOffset : 0;
    replacePlace(address("browse", { ...criteria, offset: offset || null }));
    results.reload();
  }

  function turnTo(newOffset) {
    update({}, newOffset);
    results.scrollIntoView();
  }

  function tick(cluster) {
    update({ cluster });
    bar.submit();
  }

  const search = h("input", {
    type: "search",
    value: criteria.q,
    placeholder: "Search for words",
    "aria-label": "Search for words",
    oninput: () => search.value || update({}),
  });
  const among = (name) => selection(criteria.filter.filter((each) => fieldOf(each) !== name));
  const bar = filterBar(api, fields, criteria.filter, (filter) => update({ filter }), {
    search,
    among,
  });
  return [
    heading("Browse", "Tick the clusters that fit, and see only those ads."),
    h(
      ".columns.aside-first",
      card("Clusters", ticks(clusters.items, criteria.cluster, tick)),
      h("section.card", { "aria-label": "Ads" }, bar, results),
    ),
  ];
}

function goneNotice(count, untick) {
  const what =
    count === 1 ? "A cluster that you ticked is" : `${count} clusters that you ticked are`;
  return h(
    ".notice",
    { role: "status" },
    h("p", `${what} gone since the last refit. The ads are in other clusters now.`),
    button("Untick", untick),
  );
}

/** Many ads begin by repeating their title. */
function opening(ad) {
  const [words, title] = [excerpt(ad.text ?? ""), `${titleOf(ad)} `];
  const rest = words.startsWith(title) && /^\p{Lu}/u.test(words.slice(title.length));
  return h("p.excerpt", { dir: "auto" }, rest ? words.slice(title.length) : words);
}

function ticks(clusters, ticked, onChange) {
  const row = (cluster) =>
    h(
      "label.tick",
      h("input", { type: "checkbox", value: cluster.id, checked: ticked.includes(cluster.id) }),
      h("span.about", clusterName(cluster), contents(cluster)),
      h("span.muted.figure", number(cluster.size)),
    );
  const onchange = () =>
    onChange([...list.querySelectorAll(":checked")].map((box) => Number(box.value)));
  const list = h(".ticks.scrolls", { onchange, "data-scroll": "ticks" }, clusters.map(row));
  return list;
}

/** `selection()` gives the criteria, or false if the form is not in order. */
function downloads({ api, collection }, selection) {
  const status = h("div");
  const save = action(status, async (format) => {
    const criteria = selection();
    if (!criteria) return;
    fill(status, h("p.muted", { role: "status" }, "Preparing the file…"));
    await api.download(
      "export",
      { ...criteria, format, include_expired: false },
      `${collection}.${format}`,
    );
    fill(status);
  });
  const download = (format, name) =>
    button([icon("download"), h("span.unseen", "Download "), name], () => save(format));
  return h(".row", status, download("csv", "CSV"), download("jsonl", "JSON Lines"));
}

function summary({ total, items }, files) {
  const order = items.some((ad) => ad.posted_at) && h("span.muted", ", newest first");
  return h(
    ".row.spread",
    h("p", { role: "status" }, h("strong", counted(total, "ad")), order),
    files,
  );
}
