"""Every setting, route, option and command is named in the manual."""

import re

import pytest
import typer.main

from lookalike import cli
from lookalike.config import PUBLIC_FIELDS, Config
from lookalike.engine.settings import Settings
from lookalike.main import create_app
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Only what is set as code counts, or a word such as "limit" in a sentence would pass for an option.
CODE = "\n".join(
    span
    for page in PAGES
    for span in re.findall(r"```.*?```|`[^`]+`", page.read_text(), flags=re.DOTALL)
)


def undocumented(names):
    return sorted(
        {name for name in names if not re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", CODE)}
    )


@pytest.fixture(scope="module")
def schema():
    return create_app(Config()).app.openapi()


def properties(part, schema):
    """The names that a body may hold."""
    if isinstance(part, list):
        return [name for member in part for name in properties(member, schema)]
    if "$ref" in part:
        part = schema["components"]["schemas"][part["$ref"].rpartition("/")[2]]
    inner = [*part.get("anyOf", ()), *([part["items"]] if "items" in part else ())]
    return [*part.get("properties", ()), *properties(inner, schema)]


def http_options(schema):
    names = set()
    for operation in (each for path in schema["paths"].values() for each in path.values()):
        names |= {each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"}
        for body in operation.get("requestBody", {}).get("content", {}).values():
            names |= set(properties(body["schema"], schema))
    return names


def commands(group=None, name="lookalike"):
    for word, command in getattr(group or typer.main.get_command(cli.app), "commands", {}).items():
        yield f"{name} {word}", command
        yield from commands(command, f"{name} {word}")


def test_the_environment():
    assert undocumented(f"LOOKALIKE_{name.upper()}" for name in Config.model_fields) == []


def test_the_public_fields():
    assert undocumented(PUBLIC_FIELDS) == []


def test_a_collection_s_settings():
    assert undocumented(Settings.model_fields) == []


def test_the_routes(schema):
    assert undocumented(schema["paths"]) == []


def test_the_options_of_the_routes(schema):
    assert undocumented(http_options(schema)) == []


def test_the_commands():
    assert undocumented(name for name, _ in commands()) == []


def test_the_options_of_the_commands(schema):
    """The manual says once that `--radius-km` is the route's `radius_km`, and so on."""
    shared = {
        f"--{name.replace('_', '-')}" for name in (*http_options(schema), *Settings.model_fields)
    }
    options = {
        parameter.opts[0]
        for _, command in commands()
        for parameter in command.params
        if parameter.param_type_name == "option"
    }
    assert undocumented(options - shared) == []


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
