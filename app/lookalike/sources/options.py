"""What a user can say about a file, and the error that asks them to say it."""

import io
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import webencodings

from lookalike.documents import TEXT_ALIASES
from lookalike.errors import InvalidInput

Format = Literal["csv", "xlsx", "parquet", "json", "jsonl", "xml", "html", "text"]
DateOrder = Literal["day-first", "month-first"]
Decimal = Literal["point", "comma"]

Remedy = tuple[str, str]  # an option and its value, which is empty for a switch
Spelling = Callable[[str, str], str]
FORCE: Remedy = ("force", "")


def as_flag(option: str, value: str) -> str:
    return f"--{option.replace('_', '-')} {value and shlex.quote(value)}".strip()


def as_parameter(option: str, value: str) -> str:
    return f"`{option}={value or 'true'}`"


def advise(cause: str, remedies: Iterable[Remedy], spell: Spelling) -> str:
    options = [spell(*remedy) + " to go on anyway" * (remedy == FORCE) for remedy in remedies]
    return f"{cause}; pass {' or '.join(options)}" if options else cause


class NeedsOption(InvalidInput):
    """An option would let the import go on. Whoever shows the error spells its `remedies`."""

    def __init__(
        self, cause: str, code: str, *remedies: Remedy, choices: Iterable[str] = ()
    ) -> None:
        super().__init__(cause, code)
        self.remedies = remedies
        self.choices = list(choices)


@dataclass(frozen=True)
class ReadOptions:
    mapping: Mapping[str, str] = field(default_factory=dict)  # "" as the column unsets a field
    no_header: bool = False
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    dates: DateOrder | None = None
    decimal: Decimal | None = None
    format: Format | None = None
    id_prefix: str | None = None

    def __post_init__(self) -> None:
        if self.separator == "tab":
            object.__setattr__(self, "separator", "\t")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InvalidInput("The separator is one character, such as ';', or the word tab")
        if self.encoding is not None and codec_of(self.encoding) is None:
            raise InvalidInput(f"The encoding {self.encoding!r} is not known; try utf-8 or cp1252")


@dataclass(frozen=True)
class CrawlOptions:
    follow: str | None = None  # what the address of a link to an ad looks like
    max_pages: int | None = None
    max_ads: int = 1000
    delay: float = 1  # seconds between requests


def codec_of(label: str) -> str | None:
    """As browsers read a label: iso-8859-1 is cp1252, and gb2312 is gb18030."""
    standard = None if label.lower() == "utf-16" else webencodings.lookup(label)
    name: str = standard.codec_info.name if standard else label
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, ValueError):
        return None
    return "gb18030" if name == "gbk" else name


def parse_mapping(pairs: Iterable[str]) -> dict[str, str]:
    """`title=Job Name` pairs as {field: column}."""
    mapping: dict[str, str] = {}
    for pair in pairs:
        name, equals, column = (part.strip() for part in pair.partition("="))
        if not name or not equals:
            raise InvalidInput(f"A mapping is FIELD=COLUMN, such as title=Position, not {pair!r}")
        name = "text" if name.lower() in TEXT_ALIASES else name.lower()
        if mapping.setdefault(name, column) != column:
            raise InvalidInput(f"The {name} is mapped to both {mapping[name]!r} and {column!r}")
    return mapping
