// Addresses: #/VIEW, #/VIEW/ID, and options as a query string after either.

const DEFAULT_COLLECTION = "default";

export function currentPlace() {
  const [, view = "", id = "", query] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(location.hash);
  const params = new URLSearchParams(query);
  const namedCollection = params.get("collection") || null;
  const collection = namedCollection ?? DEFAULT_COLLECTION;
  return { view, id: decoded(id), params, collection, namedCollection };
}

/** Within the current collection, unless `options` names another. */
export function address(
  view,
  { id, collection = currentPlace().namedCollection, ...options } = {},
) {
  const path = id == null || id === "" ? view : `${view}/${encodeURIComponent(id)}`;
  return `#/${path}${queryString({ collection, ...options })}`;
}

export function replacePlace(newAddress) {
  history.replaceState(history.state, "", newAddress);
}

/** An array repeats its name; empty values are left out. */
export function queryString(options) {
  const pairs = Object.entries(options).flatMap(([name, values]) =>
    [values].flat().map((each) => [name, each]),
  );
  const query = new URLSearchParams(
    pairs.filter(([, value]) => value != null && value !== ""),
  ).toString();
  return query && `?${query}`;
}

function decoded(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment; // typed by hand, with a bare percent sign
  }
}
