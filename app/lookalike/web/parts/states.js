// Buttons, and what stands in for content: loading, empty and error states.

import { ApiError } from "../lib/api.js";
import { fill, form, h } from "../lib/dom.js";
import { icon } from "./icons.js";

export const button = (label, onclick) => h("button.button", { type: "button", onclick }, label);
export const submitButton = (label) => h("button.button.primary", { type: "submit" }, label);
export const linkButton = (label, href) => h("a.button.primary", { href }, label);

export function primary(control) {
  control.classList.add("primary");
  return control;
}

export const iconButton = (name, label, onclick) =>
  h(
    "button.icon-button",
    { type: "button", title: label, "aria-label": label, onclick },
    icon(name),
  );

export function openDialog(title, ...content) {
  const properties = { "aria-label": title, onclose: () => dialog.remove() };
  const dialog = h("dialog.card.narrow", properties, h("h2", title), content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Asks before something that cannot be undone. `run` does it, after a press on `label`. */
export function confirmation(title, consequence, label, run) {
  const status = h("div");
  const confirm = action(status, async () => {
    await run();
    dialog.close();
  });
  const cancel = Object.assign(
    button("Cancel", () => dialog.close()),
    { autofocus: true },
  );
  const buttons = h(".row", h("button.button.primary.danger", { type: "submit" }, label), cancel);
  const dialog = openDialog(title, form(".stack", confirm, h("p", consequence), status, buttons));
}

export const loading = () =>
  h(".state.loading", { role: "status", "aria-label": "Loading" }, h(".spinner"));

export const empty = (title, text, action) =>
  h(".state", h("strong", title), text && h("p", text), action);

export function failure(error, retry) {
  if (!(error instanceof ApiError) && error.name !== "AbortError") console.error(error);
  return h(
    ".notice.error",
    { role: "alert" },
    h("p", error.message),
    retry && button("Try again", () => retry()),
  );
}

/**
 * A part of the page that loads by itself. `load(show)` resolves to its content, and may `show`
 * progress first. `reload()` keeps the old content until the new is there, and drops an overtaken
 * load.
 */
export function region(load, selector = "") {
  const element = h(`.region${selector}`, loading());
  let latest = 0;
  element.reload = async () => {
    const turn = ++latest;
    const show = (content) => turn === latest && fill(element, content);
    element.ariaBusy = "true";
    const content = await load(show).catch((error) => failure(error, element.reload));
    const hadFocus = element.contains(document.activeElement);
    if (!show(content)) return;
    element.ariaBusy = "false";
    if (hadFocus) {
      element.tabIndex = -1; // the keyboard stays where it was, though its button is gone
      element.focus({ preventScroll: true });
    }
  };
  element.reload();
  return element;
}

/** Runs what a control asks for: one at a time, and with any failure shown in `status`. */
export function action(status, run) {
  let running = false;
  return async (...values) => {
    if (running) return;
    running = true;
    fill(status);
    await run(...values).catch((error) => fill(status, failure(error)));
    running = false;
  };
}
