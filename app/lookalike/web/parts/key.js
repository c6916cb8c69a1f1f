// Asking for a key. It is kept until the tab is closed.

import { ApiError, api, currentKey, setKey } from "../lib/api.js";
import { field, form, h } from "../lib/dom.js";
import { action, button, submitButton } from "./states.js";

const PRINTABLE = /^[ -~]+$/;

export const keyPrompt = (note) =>
  h("section.card.narrow", h("h1", "This service needs a key"), keyForm(note));

export function askForKey() {
  const forget = currentKey() && button("Forget the key", () => setKey(""));
  const dialog = h(
    "dialog.card.narrow",
    { "aria-label": "Change the key", onclose: () => dialog.remove() },
    h("h2", "Change the key"),
    keyForm(
      "",
      forget,
      button("Cancel", () => dialog.close()),
    ),
  );
  addEventListener("keychange", () => dialog.close(), { once: true });
  document.body.append(dialog);
  dialog.showModal();
}

function keyForm(note, ...buttons) {
  const status = h("div", note && h("p.notice", note));
  const check = action(status, async (values) => {
    const key = values.get("key").trim();
    if (!PRINTABLE.test(key) || (await api(null, null, key).get("web/role")).role === "public") {
      throw new ApiError({ detail: "That is neither the admin key nor the read key." });
    }
    setKey(key);
  });
  return form(
    ".stack",
    check,
    field(
      "Key",
      h("input", {
        name: "key",
        type: "password",
        required: true,
        autofocus: true,
        autocomplete: "off",
      }),
      "The value of LOOKALIKE_ADMIN_KEY, or of LOOKALIKE_READ_KEY for clusters and similar ads only.",
    ),
    status,
    h(".row", submitButton("Continue"), buttons),
  );
}
