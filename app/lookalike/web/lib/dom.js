// Elements are built only here. Strings become text nodes, so no value can turn into markup.

/** h("a.chip", { href, onclick, style: { "--tint": "red" } }, "text"); properties are optional. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.classList.add(...classes);
  return complete(element, rest);
}

export function svg(tag, ...rest) {
  return complete(document.createElementNS("http://www.w3.org/2000/svg", tag), rest);
}

/** Replaces an element's children. Arrays are flattened; null, undefined and false are left out. */
export function fill(element, ...children) {
  element.replaceChildren(
    ...children.flat(Infinity).filter((child) => child != null && child !== false),
  );
  return element;
}

function complete(element, rest) {
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style")
      Object.entries(value).forEach((rule) => element.style.setProperty(...rule));
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

/** A form that stays on the page. `submit` gets its FormData. */
export function form(selector, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(new FormData(event.target));
  };
  return h(`form${selector}`, { onsubmit }, children);
}

export function field(label, control, hint) {
  return h("label.field", h("span", label), control, hint && h("small", hint));
}

/** `choices` are [value, label] pairs. */
export function select(properties, choices, chosen) {
  const options = choices.map(([value, label]) =>
    h("option", { value, selected: value === chosen }, label),
  );
  return h("select", properties, options);
}

export function card(title, ...children) {
  return h("section.card", { "aria-label": title }, h("h2", title), children);
}

export function heading(title, subtitle, ...actions) {
  return h(
    ".heading",
    h("div", h("h1", title), subtitle && h("p.muted", subtitle)),
    h(".row", actions),
  );
}

export function table(headers, rows) {
  return h(
    ".table.scrolls",
    { tabindex: 0 },
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          headers.map((header) => h("th", { scope: "col" }, header)),
        ),
      ),
      h(
        "tbody",
        rows.map((row) =>
          h(
            "tr",
            row.map((cell) => h("td", cell)),
          ),
        ),
      ),
    ),
  );
}

/** Large numbers with their names, from [name, value] pairs. */
export function figures(pairs) {
  return h(
    "dl.figures",
    pairs.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}
