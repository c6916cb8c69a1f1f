// Ad text, whether plain, Markdown, HTML or entity-escaped HTML, as inert elements.
// The browser's own parser never sees it: only the tags below are rebuilt, and of attributes only web links.

import { Parser, decodeHTMLStrict } from "../vendor/html.js";
import { Marked } from "../vendor/markdown.js";
import { h } from "./dom.js";
import { webAddress } from "./format.js";

const each = (names, tag) => names.split(" ").map((name) => [name, tag ?? name]);
const REBUILT = new Map([
  ...each("p ul ol li br hr b strong i em blockquote pre code table tr td th"),
  ...each("h1 h2 h3 h4 h5 h6", "h3"),
  ...each("div section article header footer dl dt dd center", "div"),
]);
const UNSEEN = new Set(["script", "style", "template", "title", "iframe", "textarea"]);
const BLOCK_TAG = /<\/?(p|div|br|li|h[1-6]|td)[\s/>]/i;
const ESCAPED_TAG = /&(amp;)?lt;\/?(p|div|br|li|ul|h[1-6]|b|strong|span)(\s|\/|&(amp;)?gt;|>)/i;
const ESCAPINGS = 2; // feeds escape their HTML, and some escape it twice
const DEEPEST = 30;
const MOST_MARKDOWN = 20_000; // characters; parsing it is quadratic at worst

// In ads, an indented line is no code, "~" means "about", and dashes under a paragraph are a rule.
const never = () => undefined;
const markdown = new Marked({
  breaks: true,
  tokenizer: { code: never, del: never, lheading: never },
});

export function readable(text) {
  const root = h(".prose", { dir: "auto" });
  const open = [root];
  let unseen = 0;
  const parser = new Parser({
    onopentag(name, attributes) {
      unseen += UNSEEN.has(name);
      const element = open.length < DEEPEST && rebuilt(name, attributes);
      open.push(element ? open.at(-1).appendChild(element) : open.at(-1));
    },
    onclosetag(name) {
      unseen -= UNSEEN.has(name);
      open.pop();
    },
    ontext: (words) => unseen || open.at(-1).append(words),
  });
  parser.end(withoutFalseTags(asHtml(text)));
  return root;
}

/** The first words, without markup. */
export function excerpt(text) {
  const prose = readable(text.slice(0, 3000));
  prose.querySelectorAll("p, div, li, br, h3, td").forEach((block) => block.after(" "));
  return prose.textContent.replace(/\s+/g, " ").trim().slice(0, 400);
}

function rebuilt(name, attributes) {
  const href = name === "a" && webAddress(attributes.href);
  if (href) return h("a", { href, target: "_blank", rel: "noopener noreferrer nofollow" });
  return REBUILT.has(name) && h(REBUILT.get(name));
}

function asHtml(text) {
  for (let round = 0; round < ESCAPINGS && ESCAPED_TAG.test(text); round++)
    text = decodeHTMLStrict(text);
  if (BLOCK_TAG.test(text)) return text;
  const isTame = text.length <= MOST_MARKDOWN && !/([>*+-] *){200}/.test(text);
  return isTame ? markdown.parse(text) : text.replaceAll("\n", "<br>");
}

/** What only looks like a tag, such as vector<int> or <Company name>, is part of the text. */
function withoutFalseTags(html) {
  return html.replace(/<(\/?)([a-z][a-z0-9]*)(?![a-z0-9:])/gi, (whole, slash, name) =>
    document.createElement(name) instanceof HTMLUnknownElement ? `&lt;${slash}${name}` : whole,
  );
}
