// Ad text, whether plain, Markdown, HTML or entity-escaped HTML, as inert elements.
// The browser's parser never sees it: only the tags below are rebuilt, with almost no attributes.
// A sign counts as markup only where it can hardly be anything else, as a wrong guess alters an ad.

import { Parser, decodeHTMLStrict } from "../vendor/html.js";
import { Marked } from "../vendor/markdown.js";
import { h } from "./dom.js";
import { webAddress } from "./format.js";

const each = (names, tag) => names.split(" ").map((name) => [name, tag ?? name]);
const REBUILT = new Map([
  ...each("p ul ol li br hr b strong i em sub sup blockquote pre code table tr td th"),
  ...each("s del strike", "s"),
  ...each("h1 h2 h3 h4 h5 h6", "h3"),
  ...each("div section article header footer dl dt dd center", "div"),
]);
const NUMBERING = ["start", "value", "type", "reversed"];
const UNSEEN = "script|style|template|title|iframe|textarea|xmp|noembed|noframes|plaintext";
const UNSEEN_NAME = new RegExp(`^(${UNSEEN})$`);
const UNSEEN_ELEMENT = new RegExp(`<(${UNSEEN})\\b[^<>]*>(?:(?!<\\1\\b).)*?</\\1\\s*>`, "gis");
const TAG_START = /<(?:(\/?)([a-z][\w:-]*)(?=[\s/>])(?=([^<>]*)>))?/gi;
const COMMENT = /<!--(?:(?!<!--).)*?-->|<(?:!doctype|\?xml|!\[(?:if|endif))[^<>]*>/gis;
const BLOCK_TAG = /<\/(p|div|li|ul|h[1-6]|td)>|<(br|p|li)(\s[^<>]*|\/)?>/i;
const ESCAPED_TAG = /&(amp;)?lt;(\/(p|div|li|ul|h[1-6]|b|strong|span)|br ?\/?)(&(amp;)?gt;|>)/i;
const ESCAPINGS = 2; // feeds escape their HTML, and some escape it twice
const DEEPEST = 30;
const MOST_MARKDOWN = 20_000; // characters; parsing it is quadratic at worst

// A rule that returns false is left to marked, and one that returns undefined does not apply.
const never = () => undefined;
const onlyAt = (pattern) => (source) => (pattern.test(source) ? false : undefined);
const markdown = new Marked({
  breaks: true,
  tokenizer: {
    ...Object.fromEntries(
      ["code", "codespan", "lheading", "blockquote", "def"].map((rule) => [rule, never]),
    ),
    list: onlyAt(/^ {0,3}[*-][ \t]/), // "15. March" and "+ bonus" keep their signs
    heading: onlyAt(/^ {0,3}(##|# [^a-z\d])/), // not "# of hours"
    del: onlyAt(/^~~/), // one tilde means "about"
    link: onlyAt(/^!?\[[^\]]*\]\(<?([a-z]+:|[/#])/i), // not "[Python](required)"
    // Not "3*8 or 4*6", "5* hotel" or "__init__"; bold text often touches its neighbours.
    emStrong: (source, masked, before) =>
      /^\*\*/.test(source) || (/^\*(?!\d)/.test(source) && !/[\p{L}\p{N}]/u.test(before ?? ""))
        ? false
        : undefined,
  },
  renderer: { checkbox: ({ checked }) => (checked ? "[x] " : "[ ] ") },
});

export const readable = (text) => rebuild(asHtml(text));

/** The first words, without markup. What is struck out no longer holds, so it is left out. */
export function excerpt(text) {
  const prose = readable(text.slice(0, 3000));
  prose.querySelectorAll("s").forEach((struck) => struck.remove());
  prose.querySelectorAll("p, div, li, br, h3, td").forEach((block) => block.after(" "));
  return prose.textContent.replace(/\s+/g, " ").trim().slice(0, 400);
}

function asHtml(text) {
  for (let round = 0; round < ESCAPINGS && ESCAPED_TAG.test(text); round++) {
    text = decodeHTMLStrict(text);
  }
  if (BLOCK_TAG.test(text)) {
    return withMentionsAsText(text.replace(COMMENT, "").replace(UNSEEN_ELEMENT, ""), true);
  }
  const isTame = text.length <= MOST_MARKDOWN && !/([*-] *){200}/.test(text);
  const prose = withMentionsAsText(text, false);
  return isTame ? markdown.parse(prose) : prose.replaceAll("\n", "<br>");
}

/** What only looks like a tag, as in "vector<int>" or "knows the <title> tag", is text. */
function withMentionsAsText(text, isHtml) {
  const closed = new Set(text.toLowerCase().match(/(?<=<\/)[a-z][\w:-]*/g));
  const isTag = (name, attributes) => {
    if (UNSEEN_NAME.test(name)) return false;
    if (closed.has(name)) return true;
    // HTML may leave tags open, and many an ad was cut short.
    return isHtml && (/=|\/$/.test(attributes) || (isElement(name) && !attributes.trim()));
  };
  return text.replace(TAG_START, (start, slash, name, attributes) =>
    name && isTag(name.toLowerCase(), attributes) ? start : start.replace("<", "&lt;"),
  );
}

const isElement = (name) =>
  REBUILT.has(name) || /^(html|body|span|font|u|tbody|wbr|o:p)$/.test(name);

function rebuild(html) {
  const root = h(".prose", { dir: "auto" });
  const open = [root];
  const parser = new Parser({
    onopentag(name, attributes) {
      let parent = open.at(-1);
      const elements = open.length < DEEPEST ? [rebuilt(name, attributes), strike(attributes)] : [];
      for (const element of elements.filter(Boolean)) parent = parent.appendChild(element);
      open.push(parent);
    },
    onclosetag: () => open.pop(),
    ontext: (words) => open.at(-1).append(words),
  });
  parser.end(html);
  return root;
}

function rebuilt(name, attributes) {
  const href = name === "a" && webAddress(attributes.href);
  if (href) return h("a", { href, target: "_blank", rel: "noopener noreferrer nofollow" });
  const kept = name === "ol" || name === "li" ? NUMBERING.map((key) => [key, attributes[key]]) : [];
  return REBUILT.has(name) && h(REBUILT.get(name), Object.fromEntries(kept));
}

const strike = ({ style }) => style?.includes("line-through") && h("s");
