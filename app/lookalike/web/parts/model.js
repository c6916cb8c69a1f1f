// The model's state and elbow curve, and the settings that refit it.

import { card, field, figures, fill, form, h } from "../lib/dom.js";
import { moment, number } from "../lib/format.js";
import { elbowCurve } from "./curves.js";
import { followRefit, progress } from "./progress.js";
import { action, empty, submitButton } from "./states.js";

/** `onRefit` is called once a new model answers. */
export function modelCards(api, model, settings, onRefit) {
  const k = kInput(settings.k, 500);
  const points = model.elbow.map((point) => [point.k, point.inertia]);
  const curve =
    points.length > 1
      ? elbowCurve(points, model.k, "Inertia", (picked) => (k.value = picked))
      : empty("No curve", "It is drawn when k is automatic and there are ads enough to choose.");
  return [
    card("Model", state(model)),
    card(
      "Elbow curve",
      h("p.muted", "Inertia falls as clusters are added. Past the bend, more add little."),
      curve,
    ),
    card("Tune", settingsForm(api, settings, k, onRefit)),
  ];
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
    model.error && h("p.notice.error", `The last fit failed: ${model.error}`),
  ];
}

function settingsForm(api, settings, k, onRefit) {
  const status = h("div");
  const words = h(
    "textarea",
    { rows: 2, placeholder: "equal opportunity, Acme" },
    settings.stop_words.join(", "),
  );
  const language = h("input", {
    value: settings.language,
    required: true,
    pattern: "[A-Za-z]{2}",
    title: "Two letters, such as en or de",
  });
  const refit = action(status, async () => {
    const changes = { k: Number(k.value) || "auto", language: language.value };
    if (words.value !== words.defaultValue) {
      changes.stop_words = words.value
        .split(/[,\n]/)
        .map((word) => word.trim())
        .filter(Boolean);
    }
    fill(status, progress("Refitting", {}));
    await api.send("PATCH", "settings", changes);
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
