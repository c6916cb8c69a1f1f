// The job seeker's shortcut: tick the clusters that fit, see their newest ads, and download them.

import { card, fill, form, h, heading } from "../lib/dom.js";
import { counted, number, titleOf } from "../lib/format.js";
import { excerpt } from "../lib/markup.js";
import { address, replacePlace } from "../lib/routes.js";
import { adList } from "../parts/ads.js";
import { fieldsOf, filterBar } from "../parts/filters.js";
import { icon } from "../parts/icons.js";
import { dot, termList } from "../parts/marks.js";
import { action, button, empty, region } from "../parts/states.js";

const PAGE_SIZE = 20;

export async function render(page) {
  const { api, params } = page;
  const [clusters, sample] = await Promise.all([
    api.get("clusters"),
    api.get("documents", { limit: 20 }),
  ]);
  const ticked = params.getAll("cluster").map(Number);
  const criteria = {
    // A refit may have merged away a cluster that an old address names.
    cluster: ticked.filter((id) => clusters.items.some((cluster) => cluster.id === id)),
    q: params.get("q") ?? "",
    filter: params.getAll("filter"),
  };
  let offset = Math.max(parseInt(params.get("offset")) || 0, 0);

  const results = region(async () => {
    const listed = await api.get("documents", {
      ...criteria,
      sort: "-posted_at",
      limit: PAGE_SIZE,
      offset,
    });
    if (!listed.total)
      return empty(
        "No ad matches",
        "Tick more clusters, or drop a word or a filter. Expired ads are not listed.",
      );
    return [summary(page, listed, criteria), adList(listed.items, opening), pager(listed, turnTo)];
  });

  function update(changes, newOffset = 0) {
    Object.assign(criteria, changes);
    offset = newOffset;
    replacePlace(address("browse", { ...criteria, offset: offset || null }));
    results.reload();
  }

  function turnTo(newOffset) {
    update({}, newOffset);
    results.scrollIntoView();
  }

  return [
    heading("Browse", "Tick the clusters that fit, and see only those ads."),
    h(
      ".columns.aside-first",
      card(
        "Clusters",
        ticks(clusters.items, criteria.cluster, (cluster) => update({ cluster })),
      ),
      h(
        "section.card",
        { "aria-label": "Ads" },
        h(
          ".searching",
          search(criteria.q, (q) => update({ q })),
          filterBar(criteria.filter, (filter) => update({ filter }), {
            fields: fieldsOf(sample.items),
          }),
        ),
        results,
      ),
    ),
  ];
}

/** Many ads begin by repeating their title. */
function opening(ad) {
  const [words, title] = [excerpt(ad.text ?? ""), `${titleOf(ad)} `];
  const rest = words.startsWith(title) && /^\p{Lu}/u.test(words.slice(title.length));
  return h("p.excerpt", { dir: "auto" }, rest ? words.slice(title.length) : words);
}

function ticks(clusters, ticked, onChange) {
  const row = ({ id, label, size, top_terms: terms }) =>
    h(
      "label.tick",
      h("input", { type: "checkbox", value: id, checked: ticked.includes(id) }),
      h("span.about", h("span.named", dot(id), label), h("small.terms", termList(terms, 6))),
      h("span.muted.figure", number(size)),
    );
  const onchange = () =>
    onChange([...list.querySelectorAll(":checked")].map((box) => Number(box.value)));
  const list = h(".ticks", { onchange }, clusters.map(row));
  return list;
}

function search(words, onChange) {
  const oninput = () => input.value || onChange("");
  const input = h("input", {
    type: "search",
    value: words,
    placeholder: "Search for words",
    "aria-label": "Search for words",
    oninput,
  });
  return form("", () => onChange(input.value.trim()), input);
}

function summary({ api, collection }, { total, items }, criteria) {
  const status = h("div");
  const save = action(status, async (format) => {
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
  const order = items.some((ad) => ad.posted_at) && h("span.muted", ", newest first");
  return [
    h(
      ".row.spread",
      h("p", { role: "status" }, h("strong", counted(total, "ad")), order),
      h(".row", download("csv", "CSV"), download("jsonl", "JSON Lines")),
    ),
    status,
  ];
}

function pager({ total, offset, items }, turnTo) {
  if (total <= PAGE_SIZE && !offset) return null;
  const step = (label, to, disabled) =>
    Object.assign(
      button(label, () => turnTo(to)),
      { disabled },
    );
  return h(
    ".row.spread",
    step("Previous", Math.max(Math.min(offset, total) - PAGE_SIZE, 0), !offset),
    items.length > 0 &&
      h("span.muted", `${number(offset + 1)}–${number(offset + items.length)} of ${number(total)}`),
    step("Next", offset + PAGE_SIZE, offset + PAGE_SIZE >= total),
  );
}
