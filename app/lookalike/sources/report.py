"""What an import did, and everything that it could not take as it was."""

from dataclasses import InitVar, asdict, dataclass, field
from typing import Any

from lookalike.errors import LookalikeError
from lookalike.sources.limits import MAX_LISTED
from lookalike.sources.options import NeedsOption, Remedy, Spelling, advise, as_flag

SAMPLES = 5
SAMPLE_CHARACTERS = 300
MAX_NOTES = 50


@dataclass
class Report:
    """read = added + changed + unchanged + repeated + rejected."""

    spelling: InitVar[Spelling] = as_flag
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
    languages: list[str] = field(default_factory=list)
    sample_rows: list[dict[str, Any]] = field(default_factory=list)  # as the file has them
    samples: list[dict[str, Any]] = field(default_factory=list)  # as they are stored
    sources: list[dict[str, Any]] = field(default_factory=list)
    rejections: list[dict[str, Any]] = field(default_factory=list)
    failures: list[dict[str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    incomplete: str | None = None  # why the source may hold ads that were not seen

    def __post_init__(self, spelling: Spelling) -> None:
        self._spell = spelling

    def reject(self, source: str, row: int, reason: str) -> None:
        """The reason must not quote the row, since it outlives the deletion of the ad."""
        self.rejected += 1
        if len(self.rejections) < MAX_LISTED:
            self.rejections.append({"source": source, "row": row, "reason": reason})

    def fail(self, source: str, reason: str) -> None:
        self.failed += 1
        self.doubt(f"{source} could not be read")
        if len(self.failures) < MAX_LISTED:
            self.failures.append({"source": source, "reason": reason})

    def doubt(self, reason: str) -> None:
        self.incomplete = self.incomplete or reason

    def warn(self, cause: str, *remedies: Remedy) -> None:
        message = advise(cause, remedies, self._spell) + "."
        if len(self.warnings) < MAX_NOTES and message not in self.warnings:
            self.warnings.append(message)

    def explain(self, error: LookalikeError) -> str:
        remedies = error.remedies if isinstance(error, NeedsOption) else ()
        return advise(error.detail, remedies, self._spell)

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
    if value is None or (isinstance(value, int | float) and abs(value) < 2**63):
        return value
    if isinstance(value, list) and all(isinstance(member, str) for member in value):
        return [_shortened(member) for member in value[:20]]
    text = valid_text(str(value))
    return text if len(text) <= SAMPLE_CHARACTERS else text[:SAMPLE_CHARACTERS] + "…"
