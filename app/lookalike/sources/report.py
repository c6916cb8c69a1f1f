"""What an import did, and everything that it could not take as it was."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from lookalike.documents import Document
from lookalike.sources.limits import MAX_LISTED

SAMPLES = 5
SAMPLE_CHARACTERS = 300
MAX_NOTES = 50


@dataclass
class Report:
    """read = added + changed + unchanged + repeated + rejected. Expired ads are stored like any other."""

    read: int = 0
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    repeated: int = 0
    rejected: int = 0
    expired: int = 0
    removed: int = 0
    with_text: int = 0  # rows
    failed: int = 0  # pages and files
    dry_run: bool = False
    mapping: dict[str, str] = field(default_factory=dict)  # field -> column
    columns: list[str] = field(default_factory=list)
    sample_rows: list[dict[str, Any]] = field(default_factory=list)  # as the file has them
    samples: list[Document] = field(default_factory=list)  # as they are stored
    sources: list[dict[str, str | None]] = field(default_factory=list)
    rejections: list[dict[str, Any]] = field(default_factory=list)
    failures: list[dict[str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    incomplete: str | None = None  # why the source may hold ads that were not seen

    def reject(self, source: str, row: int, reason: str) -> None:
        self.rejected += 1
        if len(self.rejections) < MAX_LISTED:
            self.rejections.append({"source": source, "row": row, "reason": reason})

    def fail(self, source: str, reason: str) -> None:
        self.failed += 1
        self.incomplete = self.incomplete or f"{source} could not be read"
        if len(self.failures) < MAX_LISTED:
            self.failures.append({"source": source, "reason": reason})

    def warn(self, message: str) -> None:
        if len(self.warnings) < MAX_NOTES and message not in self.warnings:
            self.warnings.append(message)

    def reword(self, reworded: Callable[[str], str]) -> None:
        self.warnings = list(map(reworded, self.warnings))
        for problem in (*self.rejections, *self.failures):
            problem["reason"] = reworded(problem["reason"])

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def shortened(record: dict[str, Any]) -> dict[str, Any]:
    """A record cut down for display."""
    return {valid_text(name): _shortened(value) for name, value in record.items()}


def valid_text(text: str) -> str:
    """JSON may hold half of a character, which a report could not be saved with."""
    return text.encode(errors="replace").decode()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def _shortened(value: Any) -> Any:
    if (
        value is None
        or isinstance(value, bool | float)
        or (isinstance(value, int) and abs(value) < 2**63)
    ):
        return value
    if (
        isinstance(value, list)
        and len(value) <= 20
        and all(isinstance(member, str) for member in value)
    ):
        return [_shortened(member) for member in value]
    text = valid_text(str(value))
    return text if len(text) <= SAMPLE_CHARACTERS else text[:SAMPLE_CHARACTERS] + "…"
