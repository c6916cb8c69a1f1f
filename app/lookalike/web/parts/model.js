// The model's state and elbow curve, and the settings that refit it.

import { card, field, figures, fill, form, h } from "../lib/dom.js";
import { moment, number } from "../lib/format.js";
import { plainly } from "../lib/messages.js";
import { elbowCurve } from "./curves.js";
import { followRefit, progress } from "./progress.js";
import { action, empty, region, submitButton } from "./states.js";

const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });

/** The result's `reload()` shows a new model, and leaves alone what is being typed. */
export function modelCards(api, onRefit) {
  const pick = (k) => (cards.querySelector("[name=k]").value = k);
  const described = region(async () => {
    const model = await api.get("model");
    const points = model.elbow.map((point) => [point.k, point.inertia]);
    const curve =
      points.length > 1
        ? elbowCurve(points, model.k, "Inertia", pick)
        : empty("No curve", "It is drawn when k is automatic and there are ads enough to choose.");
    const about = "Inertia falls as clusters are added. Past the bend, more add little.";
    return [card("Model", state(model)), card("Elbow curve", h("p.muted", about), curve)];
  }, ".described");
  const tuning = region(async () =>
    settingsForm(api, await api.get("settings"), () => {
      tuning.reload();
      onRefit();
    }),
  );
  const cards = h(".model", described, card("Tune", tuning));
  return Object.assign(cards, { reload: described.reload });
}

/** Empty stands for "auto". */
export function kInput(k, max) {
  return h("input", {
    name: "k",
    type: "number",
    min: 1,
    max,
    placeholder: "Automatic",
    value: k !== "auto" && k,
  });
}

function state(model) {
  return [
    figures([
      ["Version", number(model.version)],
      ["Clusters", number(model.k)],
      ["Ads fitted", number(model.documents)],
      ["Writes since", number(model.pending)],
    ]),
    model.fitted_at &&
      h("p.muted", `Fitted ${moment(model.fitted_at)}, in ${number(model.fit_seconds)} s.`),
    model.language && h("p.muted", `Its main language is ${LANGUAGES.of(model.language)}.`),
    model.error && h("p.notice.error", `The last fit failed. ${plainly(model.error)}`),
  ];
}

function settingsForm(api, settings, onRefit) {
  const k = kInput(settings.k, 500);
  const status = h("div");
  const words = h(
    "textarea",
    { rows: 2, placeholder: "equal opportunity, Acme" },
    settings.stop_words.join(", "),
  );
  const language = h("input", {
    value: settings.language,
    required: true,
    pattern: "auto|[A-Za-z]{2}",
    title: "Two letters, such as en or de, or the word auto",
  });

  /** Only what was edited here, so that what another tab has saved meanwhile stays. */
  async function edits() {
    const isEdited = (input) => input.value !== input.defaultValue;
    const changes = {};
    if (isEdited(k)) changes.k = Number(k.value) || "auto";
    if (isEdited(language)) changes.language = language.value;
    if (isEdited(words)) {
      const typed = words.value
        .split(/[,\n]/)
        .map((word) => word.trim())
        .filter(Boolean);
      const saved = (await api.get("settings")).stop_words;
      const isNew = (word) => !settings.stop_words.includes(word);
      const kept = saved.filter((word) => isNew(word) || typed.includes(word));
      changes.stop_words = [...new Set([...kept, ...typed.filter(isNew)])];
    }
    return changes;
  }

  const refit = action(status, async () => {
    fill(status, progress("Refitting", {}));
    await api.send("PATCH", "settings", await edits());
    await followRefit(api, "Refitting", (bar) => fill(status, bar));
    onRefit();
  });
  return form(
    ".stack",
    refit,
    h(".inline-form", field("Number of clusters (k)", k), field("Language code", language)),
    field("Stop words", words, "Words and phrases to ignore, with commas between."),
    status,
    h(".row", submitButton("Save and refit")),
  );
}
