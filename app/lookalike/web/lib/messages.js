// The service's messages are written for programs' authors. A screen keeps the cause that they
// name and leaves out their routes and parameters, whose place its own controls take.

const BY_CODE = new Map([
  ["unauthorized", "The key is no longer accepted. Enter it again with the key button above."],
  ["cluster_not_found", "This cluster no longer exists. A refit may have merged it with another."],
  ["topic_not_found", "This topic no longer exists. The topics have been learnt again."],
  [
    "list_page",
    "This page lists jobs, and is not an ad. Import the ads' own pages or the site's feed.",
  ],
  ["mixed_currencies", "These ads pay in several currencies. Add a filter for one of them."],
]);
// The parameters that stand for a control, by the control's name.
const CONTROLS = new Map([
  ["by", "Group by"],
  ["collection", "The collection's name"],
  ["k", "Number of clusters"],
  ["language", "Language"],
  ["min_documents", "Fewest ads in a group"],
  ["q", "The search"],
  ["stop_words", "Stop words"],
]);

// A clause ends at a full stop or a semicolon that is outside what the message quotes.
const QUOTED = /(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")/g;
const CLAUSE = new RegExp(`(?:${QUOTED.source}|[^.;]|[.;](?! ))+[.;]?`, "g");
const ROUTE = /\b(GET|POST|PUT|PATCH|DELETE) \/|(^| )\/[a-z]/;
const PARAMETER = /`|(^| )--[a-z]|[a-z][!<>]?=\S|\bLOOKALIKE_|\b(min|max|radius|include)_[a-z]/;
const INVALID = /: (Input|String) should/;
const PATTERN = /String should match pattern '.*?'(?=;|$)/g;

/** A message without its clauses for programmers; it may be empty. */
export function plainly(message) {
  const clauses = message.replace(PATTERN, "it has characters that are not allowed").match(CLAUSE);
  const kept = (clauses ?? [])
    .map((clause) => named(clause.trim()))
    .filter((clause) => !isForProgrammers(clause));
  const sentence = kept.join(" ").replace(/[.;]?$/, ".");
  // A message may begin with a file's name, which keeps its case.
  return kept.length ? sentence.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()) : "";
}

export function inWords({ code, detail }) {
  return BY_CODE.get(code) ?? (plainly(detail) || "The service could not do that.");
}

/** A parameter that no control stands for can only have come from the page's address. */
function named(clause) {
  const [prefix, name] = /^([a-z_]+)(\.\d+)?: /.exec(clause) ?? [];
  if (CONTROLS.has(name))
    return clause.replace(prefix, `${CONTROLS.get(name)}: `).replace(INVALID, ": it should");
  if (name && INVALID.test(clause)) return "There is a mistake in this page's address.";
  return clause.replace(/^body: /, "").replace(/\bk=(?=\d)/g, "k = ");
}

function isForProgrammers(clause) {
  const unquoted = clause.replace(QUOTED, "");
  return ROUTE.test(unquoted) || PARAMETER.test(unquoted);
}
