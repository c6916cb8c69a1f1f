"""Logs as one JSON object per line, on standard error."""

import logging

import orjson

from lookalike.documents import to_iso

log = logging.getLogger("lookalike")


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": to_iso(record.created),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
        }
        line |= getattr(record, "fields", {})
        if record.exc_info:
            line["exception"] = (
                self.formatException(record.exc_info).encode(errors="replace").decode()
            )
        return orjson.dumps(line).decode()


def fields(**values: object) -> dict[str, object]:
    """For a log call's `extra`."""
    return {"fields": values}


def configure_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    log.setLevel(level.upper())
