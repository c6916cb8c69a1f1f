"""Every setting, route, option and command is in the manual, where a reader would look for it."""

import re

import pytest
import typer.main

from lookalike import cli
from lookalike.config import PUBLIC_FIELDS, Config
from lookalike.engine.settings import RankingWeights, Settings
from lookalike.main import create_app
from lookalike.search.listing import Criteria
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
# The other pages mention routes and commands without explaining them.
MANUAL = sorted(
    {page.stem for page in ROOT.glob("docs/*.md")}
    - {"architecture", "benchmarks", "development", "tutorial"}
)
# The API page explains these once, for every route and command that takes them.
COMMON = {"collection", "json", *Criteria.model_fields}


def read(page):
    return (ROOT / "docs" / f"{page}.md").read_text()


def code(text):
    """Only what is set as code counts, or "limit" in a sentence would pass for an option."""
    # A table of routes writes "`GET`, `PUT /path`" for two of them.
    short = re.compile(r"`([A-Z]+)`((?:,| and) `[A-Z]+ (/[^`]*)`)")
    while short.search(text):
        text = short.sub(r"`\1 \3`\2", text)
    return "\n".join(re.findall(r"```.*?```|`[^`]+`", text, flags=re.DOTALL))


def names(text, name):
    return re.search(rf"(?<![\w/-]){re.escape(name)}(?![\w/-])", text) is not None


def missing(wanted, text):
    return [name for name in wanted if not names(text, name)]


def first_column(page):
    return "\n".join(re.findall(r"^\| (`.*?) \|", read(page), flags=re.MULTILINE))


def pages_on(subject):
    return "\n".join(text for page in MANUAL if names(text := code(read(page)), subject))


def properties(part, schema):
    """The names that a body may hold."""
    if isinstance(part, list):
        return [name for member in part for name in properties(member, schema)]
    if "$ref" in part:
        part = schema["components"]["schemas"][part["$ref"].rpartition("/")[2]]
    inner = [*part.get("anyOf", ()), *([part["items"]] if "items" in part else ())]
    return [*part.get("properties", ()), *properties(inner, schema)]


@pytest.fixture(scope="module")
def routes():
    """The options of each."""
    schema = create_app(Config()).app.openapi()
    found = {}
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            options = {p["name"] for p in operation.get("parameters", ()) if p["in"] == "query"}
            for body in operation.get("requestBody", {}).get("content", {}).values():
                options |= set(properties(body["schema"], schema))
            found[f"{method.upper()} {path}"] = options
    return found


def commands(group=None, name="lookalike"):
    """Each with its long flags."""
    for word, command in getattr(group or typer.main.get_command(cli.app), "commands", {}).items():
        flags = {flag for each in command.params for flag in each.opts if flag.startswith("--")}
        yield f"{name} {word}", flags
        yield from commands(command, f"{name} {word}")


def undocumented(subject, options):
    """An option counts only on a page that names its route or command.

    A flag may stand there as the route's option: `radius_km` for `--radius-km`.
    """
    text = pages_on(subject)
    if not text:
        return [subject]
    lacking = []
    for option in sorted(options):
        plain = option.removeprefix("--").replace("-", "_")
        if plain not in COMMON and not names(text, option) and not names(text, plain):
            lacking.append(f"{subject}: {option}")
    return lacking


def test_each_variable_has_a_row():
    variables = [f"LOOKALIKE_{name.upper()}" for name in Config.model_fields]
    assert missing(variables, first_column("operations")) == []


def test_each_setting_has_a_row():
    assert missing(Settings.model_fields, first_column("model")) == []


def test_the_weights():
    section = read("similar").partition("## The order")[2].partition("\n## ")[0]
    assert missing(RankingWeights.model_fields, code(section)) == []


def test_the_public_fields():
    assert missing(PUBLIC_FIELDS, code(read("operations"))) == []


def test_the_common_options():
    assert missing(COMMON - {"json"} | {"--json"}, code(read("api"))) == []


def test_the_routes_and_their_options(routes):
    assert [gap for route in routes.items() for gap in undocumented(*route)] == []


def test_the_commands_and_their_options():
    assert [gap for command in commands() for gap in undocumented(*command)] == []


@pytest.mark.parametrize(
    ("subject", "options", "gap"),
    [
        ("lookalike purge", [], "lookalike purge"),
        ("DELETE /tasks/{id}", [], "DELETE /tasks/{id}"),
        ("GET /similar", [], "GET /similar"),
        ("GET /weights", ["colour"], "GET /weights: colour"),
        ("GET /export", ["similar", "scope"], "GET /export: scope"),
        ("lookalike backup", ["--dry-run"], "lookalike backup: --dry-run"),
    ],
)
def test_a_name_that_stands_elsewhere_does_not_count(subject, options, gap):
    assert undocumented(subject, options) == [gap]


def test_links_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.+)", page.read_text(), flags=re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
