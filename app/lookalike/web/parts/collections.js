// The stored collections, each of which can be deleted.

import { api } from "../lib/api.js";
import { card, h, table } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { address } from "../lib/routes.js";
import { button, confirmation } from "./states.js";

export function collectionList({ collections, refresh }) {
  const row = (collection) => {
    const { name, documents } = collection;
    const remove = button("Delete…", () => confirmDeletion(collection, refresh));
    remove.ariaLabel = `Delete ${name}`;
    return [
      h("a", { href: address("overview", { collection: name }) }, name),
      number(documents),
      remove,
    ];
  };
  return (
    collections?.length > 0 && card("Collections", table(["Name", "Ads", ""], collections.map(row)))
  );
}

function confirmDeletion({ name, documents }, onDeleted) {
  const lost = `Its ${counted(documents, "ad")}, cluster names, settings and feedback go for good.`;
  confirmation(`Delete “${name}”?`, lost, "Delete", async () => {
    await api().send("DELETE", `collections/${encodeURIComponent(name)}`);
    onDeleted();
  });
}
