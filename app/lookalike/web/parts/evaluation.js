// Scoring the lists against a field of the ads, or against what users opened next.

import { card, field, figures, fill, form, h, select } from "../lib/dom.js";
import { counted, number, titleOf } from "../lib/format.js";
import { plainly } from "../lib/messages.js";
import { address } from "../lib/routes.js";
import { computed, progress } from "./progress.js";
import { action, submitButton } from "./states.js";

const TITLE = "Evaluating";
const MEASURES = {
  precision: "the share of ten hits with the same value as their ad",
  hit_rate: "how often the ad that a user opened next is among ten hits",
};

/** `lists()` gives the profile and the options of each list to score, by the list's name. */
export function evaluationCard({ api, memory }, fields, lists) {
  const outcome = h(".stack", memory.evaluated && results(memory.evaluated));

  async function evaluate(request) {
    const task = await api.send("POST", "evaluations", request);
    const show = (bar) => fill(outcome, bar);
    return computed(api, `evaluations/${task.id}`, {}, TITLE, show);
  }

  const run = action(outcome, async (values) => {
    const truth = values.get("label") ? { label: values.get("label") } : { feedback: true };
    fill(outcome, h(".state", progress(TITLE, {})));
    const scored = [];
    for (const [name, list] of lists()) scored.push([name, await evaluate({ ...truth, ...list })]);
    memory.evaluated = scored;
    fill(outcome, results(scored));
  });
  const labels = fields.filter(({ name, kinds }) => kinds.includes("text") && name !== "title");
  const choices = [
    ...labels.map(({ name, label }) => [name, `The field ${label}`]),
    ["", "What users opened next"],
  ];
  const likely = ["category", "label"].find((name) => labels.some((each) => each.name === name));
  const against = field(
    "Score the lists against",
    select({ name: "label" }, choices, likely ?? ""),
  );
  return card(
    "Evaluation",
    form(".inline-form", run, against, submitButton("Run an evaluation")),
    outcome,
  );
}

/** The last of the lists is the one that the verdict and the worst lists are of. */
function results(scored) {
  const [name, last] = scored.at(-1);
  const { metric, baseline } = last;
  const figure = (of) => [share(of[metric]), h("small.muted", of.interval.map(share).join("–"))];
  const about = `Over ${counted(last.seeds, "list")}: ${MEASURES[metric]}, with its 95% interval.`;
  return [
    figures([
      ...scored.map(([each, result]) => [each, figure(result)]),
      [`Plain ${baseline.name}`, figure(baseline)],
    ]),
    h("p.muted", about),
    h("p", { role: "status" }, `${name}. ${last.verdict}`),
    last.notes.map(plainly).map((note) => (note ? h("small.muted", note) : null)),
    last.worst.length > 0 &&
      h("details.fields", h("summary", "The worst lists"), h("ol.sets", last.worst.map(worstList))),
  ];
}

const share = (value) => `${number(Math.round(value * 1000) / 10)}%`;

function worstList({ seed, wanted, hits }) {
  const link = (ad) => h("a", { href: address("ad", { id: ad.id }) }, titleOf(ad));
  const hit = (ad) =>
    h(
      `li.chip${ad.relevant ? ".rising" : ""}`,
      titleOf(ad),
      ad.label && h("span.muted", `${ad.label}`),
    );
  return h(
    "li",
    h(
      "p",
      link(seed),
      seed.label && h("span.muted", ` ${seed.label}`),
      wanted && [", then ", link(wanted)],
    ),
    h("ul.chips", hits.map(hit)),
  );
}
