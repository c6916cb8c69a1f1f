// Ads for a pasted CV or ad, and for the likes and dislikes.

import { requested } from "../lib/conditions.js";
import { card, fill, form, h, heading } from "../lib/dom.js";
import { address, replacePlace } from "../lib/routes.js";
import { saveVotes, setVote, votes } from "../lib/taste.js";
import { forYou } from "../parts/ads.js";
import { loadFields } from "../parts/filter-form.js";
import { filterBar } from "../parts/filters.js";
import { icon } from "../parts/icons.js";
import { button, iconButton, submitButton } from "../parts/states.js";

const MOST_CHARACTERS = 200_000; // that POST /similar takes
let text = ""; // a CV is personal: it outlasts a look at an ad, but is in no address and no storage

export async function render(page) {
  const fields = await loadFields(page);
  let filter = page.params.getAll("filter");
  const options = () => ({
    text: text || null,
    filter: requested(filter),
    explain: true,
  });
  const results = forYou(
    page,
    20,
    "Paste a CV or an ad, or like a few ads, and the best matches appear here.",
    options,
  );

  function refilter(filters) {
    filter = filters;
    replacePlace(address("for-you", { filter }));
    results.reload();
  }

  return [
    heading("For you", "Ads that match your text and what you liked, away from what you disliked."),
    h(
      ".columns.aside-first",
      h(
        ".stack",
        card("Paste a CV or an ad", pasteBox(results.reload)),
        card("Your likes and dislikes", verdicts(page)),
      ),
      card("Best matches", filterBar(page.api, fields, filter, refilter), results),
    ),
  ];
}

function pasteBox(onChange) {
  const placeholder = "Staff nurse with five years on a surgical ward…";
  const box = h(
    "textarea",
    { rows: 9, maxlength: MOST_CHARACTERS, placeholder, "aria-label": "Your text" },
    text,
  );
  const use = (value) => {
    text = box.value = value;
    onChange();
  };
  return form(
    ".stack",
    () => use(box.value.trim()),
    box,
    h(
      ".row",
      submitButton("Find ads"),
      button("Clear", () => use("")),
    ),
  );
}

function verdicts({ collection, signal }) {
  const list = h(".stack");
  const row = (vote) =>
    h(
      `li.${vote.kind}`,
      icon(vote.kind),
      h("span.unseen", vote.kind === "like" ? "Liked: " : "Disliked: "),
      h("a", { href: address("ad", { id: vote.id }) }, vote.title),
      iconButton("close", `Forget ${vote.title}`, () => setVote(collection, vote, null)),
    );
  function draw() {
    const all = votes(collection).reverse();
    if (!all.length)
      return fill(list, h("p.muted", "None yet. They are kept in this browser only."));
    return fill(
      list,
      h("ul.verdicts", all.map(row)),
      h(
        ".row",
        button("Forget all", () => saveVotes(collection, [])),
      ),
    );
  }
  addEventListener("vote", draw, { signal });
  return draw();
}
