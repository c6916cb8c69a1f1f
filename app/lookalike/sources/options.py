"""What a user can say about a file, and the error that asks them to say it."""

import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from lookalike.errors import InvalidInput

Format = Literal["csv", "xlsx", "json", "jsonl", "xml", "html", "text"]
DateOrder = Literal["day-first", "month-first"]
Decimal = Literal["point", "comma"]

_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_FLAG = re.compile(
    rf"{_QUOTED}|(?<!\S)--(?P<name>map|no-header|encoding|separator|sheet|dates|decimal|format|feed|replace)\b"
    r"(?: '(?P<quoted>\w+=.*)'| (?P<value>\w+=[^\s,:;]*\w|[A-Z][\w-]+|\S*\d[\w-]*|\w+-first|point|comma|html|text))?"
)


@dataclass(frozen=True)
class ReadOptions:
    mapping: Mapping[str, str] = field(
        default_factory=dict
    )  # field -> column; "" leaves the field unset
    no_header: bool = False
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    dates: DateOrder | None = None
    decimal: Decimal | None = None
    format: Format | None = None

    def __post_init__(self) -> None:
        if self.separator == "tab":
            object.__setattr__(self, "separator", "\t")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InvalidInput("--separator takes one character, such as ';', or the word tab")
        if self.encoding is not None and not is_encoding(self.encoding):
            raise InvalidInput(
                f"--encoding {self.encoding!r} is not known; try utf-8, cp1252 or gb18030"
            )


@dataclass(frozen=True)
class CrawlOptions:
    follow: str | None = None  # what the address of a link to an ad looks like
    max_pages: int = 10  # of search results
    max_ads: int = 1000
    delay: float = 1  # seconds between requests


class NeedsOption(InvalidInput):
    """The file can be read in more than one way. `option` settles it, with one of `choices`."""

    def __init__(self, detail: str, code: str, option: str, choices: Iterable[str] = ()) -> None:
        super().__init__(detail, code)
        self.option = option
        self.choices = list(choices)


def as_parameters(message: str) -> str:
    """Messages name the command's flags; over HTTP, --dates day-first is `dates=day-first`. Quoted text stays."""

    def spell(match: re.Match[str]) -> str:
        if not match["name"]:
            return match[0]
        value = (
            "true"
            if match["name"] in ("no-header", "replace")
            else match["quoted"] or match["value"]
        )
        return f"`{match['name'].replace('-', '_')}{f'={value}' if value else ''}`"

    return _FLAG.sub(spell, message)


def is_encoding(name: str) -> bool:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, ValueError):
        return False
    return True


def parse_mapping(pairs: Iterable[str]) -> dict[str, str]:
    """`title=Job Name` pairs as {field: column}."""
    mapping: dict[str, str] = {}
    for pair in pairs:
        name, equals, column = (part.strip() for part in pair.partition("="))
        if not name or not equals:
            raise InvalidInput(f"--map takes FIELD=COLUMN, such as title=Position, not {pair!r}")
        name = "text" if name.lower() in ("description", "body") else name.lower()
        if mapping.setdefault(name, column) != column:
            raise InvalidInput(
                f"--map names two columns for {name!r}: {mapping[name]!r} and {column!r}"
            )
    return mapping
