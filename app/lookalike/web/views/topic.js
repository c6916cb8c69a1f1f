// The ads of one topic, those that are most about it first.

import { card, h, heading } from "../lib/dom.js";
import { withFacts } from "../lib/facts.js";
import { counted, percent } from "../lib/format.js";
import { address } from "../lib/routes.js";
import { adList } from "../parts/ads.js";
import { PAGE_SIZE, offsetOf, pager } from "../parts/pager.js";
import { computed } from "../parts/progress.js";
import { empty, region } from "../parts/states.js";

export function render(page) {
  const { api, id, params } = page;
  const turnTo = (offset) => (location.hash = address("topic", { id, offset: offset || null }));
  return region(async (show) => {
    const query = { limit: PAGE_SIZE, offset: offsetOf(params) };
    const path = `topics/${encodeURIComponent(id)}/documents`;
    const listed = await computed(api, path, query, "Learning the topics", show);
    const ads = adList(await withFacts(page, listed.items), null, weight);
    const all = h("a.button", { href: address("topics") }, "All topics");
    return [
      heading(listed.topic.label, `A topic of ${counted(listed.total, "ad")}`, all),
      card("Its ads", listed.total ? ads : empty("No open ad is about it"), pager(listed, turnTo)),
    ];
  }, ".stack");
}

function weight(ad) {
  const properties = { title: "The topic's share of the ad", style: { "--share": ad.weight } };
  return h("span.score", properties, percent(ad.weight));
}
