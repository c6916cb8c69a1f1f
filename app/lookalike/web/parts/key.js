// Asking for a key. It is kept until the tab is closed.

import { ApiError, api, currentKey, setKey } from "../lib/api.js";
import { field, form, h } from "../lib/dom.js";
import { action, button, openDialog, submitButton } from "./states.js";

const PRINTABLE = /^[ -~]+$/;

export const keyPrompt = (note) =>
  h("section.card.narrow", h("h1", "This service needs a key"), keyForm(note));

export function askForKey() {
  const forget = currentKey() && button("Forget the key", () => setKey(""));
  const cancel = button("Cancel", () => dialog.close());
  const dialog = openDialog("Change the key", keyForm("", forget, cancel));
  addEventListener("keychange", () => dialog.close(), { once: true });
}

function keyForm(note, ...buttons) {
  const status = h("div", note && h("p.notice", note));
  const check = action(status, async (values) => {
    const key = values.get("key").trim();
    const grant = PRINTABLE.test(key) && (await api(null, null, key).get("web/role"));
    if (!grant.actions?.length) {
      throw new ApiError({
        detail: "That is neither the admin key nor the read key, nor one that was issued.",
      });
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
      "The admin key opens everything, and the read key clusters and similar ads.",
    ),
    status,
    h(".row", submitButton("Continue"), buttons),
  );
}
