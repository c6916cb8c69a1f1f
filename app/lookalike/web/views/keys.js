// Scoped keys: make one, copy it once, and revoke it.

import { api } from "../lib/api.js";
import { described } from "../lib/conditions.js";
import { card, field, fill, form, h, heading, select, table } from "../lib/dom.js";
import { day } from "../lib/format.js";
import { action, button, confirmation, region, submitButton } from "../parts/states.js";

const ACTIONS = [
  ["read", "Read"],
  ["read,write", "Read and write"],
  ["write", "Write"],
  ["admin", "Everything"],
];

export function render(page) {
  const client = api(page.signal);
  const list = region(async () => {
    const { items } = await client.get("keys");
    if (!items.length) return h("p.muted", "None yet.");
    const headers = ["Name", "May", "Collections", "Sees", "Only ads where", "Expires", ""];
    return table(
      headers,
      items.map((key) => row(client, key, list.reload)),
    );
  });
  return [
    heading(
      "Keys",
      "Give each site or program a key of its own, which opens no more than it needs.",
    ),
    card("New key", newKeyForm(client, page, list.reload)),
    card("Issued keys", list),
  ];
}

function row(client, key, onRevoked) {
  const listed = (names) => (names.includes("*") ? "all" : names.join(", "));
  const revoke = button("Revoke…", () =>
    confirmation(
      `Revoke “${key.name}”?`,
      "Whatever uses it stops working at once.",
      "Revoke",
      async () => {
        await client.send("DELETE", `keys/${encodeURIComponent(key.id)}`);
        onRevoked();
      },
    ),
  );
  revoke.ariaLabel = `Revoke ${key.name}`;
  return [
    key.name,
    key.actions.join(", "),
    listed(key.collections),
    h("span.wraps", listed(key.fields)),
    key.filter.map(described).join("; "),
    day(key.expires_at) || "never",
    revoke,
  ];
}

function newKeyForm(client, { collections, collection }, onMade) {
  const status = h("div");
  const make = action(status, async (values) => {
    const given = [...values].filter(([, value]) => value.trim());
    const { key } = await client.send("POST", "keys", Object.fromEntries(given));
    const note = h("p", "Copy the key now. It is not shown again.");
    fill(status, h(".notice.good", { role: "status" }, note, h("code.secret", key)));
    onMade();
  });
  const names = new Set([collection, ...collections.map((each) => each.name)]);
  const reaches = [...[...names].map((name) => [name, name]), ["*", "All"]];
  return [
    form(
      ".inline-form",
      make,
      field("Name", h("input", { name: "name", required: true, maxlength: 200 })),
      field("May", select({ name: "actions" }, ACTIONS)),
      field("In", select({ name: "collections" }, reaches)),
      field("Sees the fields", h("input", { name: "fields", placeholder: "The usual ones" })),
      field("Expires", h("input", { name: "expires_at", type: "date" })),
      submitButton("Make a key"),
    ),
    status,
  ];
}
