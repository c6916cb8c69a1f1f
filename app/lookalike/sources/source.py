"""A file to import, as bytes or as text, decompressed and within the limits."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any
from urllib.parse import urljoin

import chardet

from lookalike.errors import InvalidInput, TooLarge
from lookalike.sources import limits
from lookalike.sources.options import NeedsOption, codec_of

CHUNK = 2**18
WESTERN = "cp1252"
SURE_GUESS = 0.1  # chardet's confidence; a few accents in a short file stay below it
_LINE_END = re.compile(rb"[\r\n]")


@dataclass
class Source:
    path: Path
    name: str  # what the user calls it
    url: str | None = None  # where it was fetched from
    encoding: str | None = None  # if the user or the web server said
    one_of_many: bool = False  # found in a folder or by a link; its name then identifies it
    is_further_page: bool = False
    next_page: str | None = None  # its address, or "" if there is more but no address for it
    total: int = 0  # the ads that it says it has, on all of its pages
    made_at: Any = None  # when it says it was written
    ends_with_line: bool = True  # of what has been read
    is_gzipped: bool = False
    position: int = 0  # bytes of the file read so far
    size: int = 0  # known once it is opened

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().partition("?")[0].removesuffix(".gz")).suffix

    @property
    def fraction_read(self) -> float:
        return self.position / max(self.size, 1)

    @contextmanager
    def open_bytes(self, *, by_line: bool = False) -> Iterator[IO[bytes]]:
        try:
            with self.path.open("rb") as file:
                self.size = self.path.stat().st_size
                yield io.BufferedReader(_Limited(self, file, by_line), CHUNK)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            detail = f"the gzip file is damaged or cut short ({error})"
            raise InvalidInput(detail, "damaged_file") from None
        except (FileNotFoundError, PermissionError) as error:
            raise InvalidInput(f"it cannot be read: {error.strerror}", "unreadable_file") from None

    @contextmanager
    def open_text(self, *, by_line: bool = False) -> Iterator[IO[str]]:
        encoding = "utf-8-sig" if is_utf8(self.text_encoding) else self.text_encoding
        with self.open_bytes(by_line=by_line) as stream:
            try:
                yield io.TextIOWrapper(stream, encoding, newline="")
            except UnicodeError:
                cause = f"the text is not all in {self.text_encoding}"
                raise NeedsOption(cause, "wrong_encoding", ("encoding", "NAME")) from None

    def read_text(self) -> str:
        """All of a file that holds one ad."""
        with self.open_text() as stream:
            text = stream.read(limits.MAX_RECORD_BYTES + 1)
        if len(text) > limits.MAX_RECORD_BYTES:
            raise too_large("a page or a text file")
        return text

    @cached_property
    def head_bytes(self) -> bytes:
        with self.open_bytes() as stream:
            return stream.read(CHUNK)

    @cached_property
    def head_encoding(self) -> str:
        """As in a browser, a byte order mark outranks a label."""
        is_labelled = self.encoding and not self.head_bytes.startswith(codecs.BOM_UTF8)
        return (is_labelled and codec_of(self.encoding or "")) or _guess_encoding(self.head_bytes)

    @cached_property
    def head(self) -> str:
        """The beginning, for telling formats and dialects apart."""
        return self.head_bytes.decode(self.head_encoding, "replace").lstrip("\ufeff")

    @cached_property
    def text_encoding(self) -> str:
        """Only bytes outside ASCII tell encodings apart, and the first may come late."""
        if self.encoding or not self.head_bytes.isascii():
            return self.head_encoding
        with self.open_bytes() as stream:
            chunks = iter(partial(stream.read, CHUNK), b"")
            telling = next((chunk for chunk in chunks if not chunk.isascii()), b"")
            return _guess_encoding(self.head_bytes[:1024] + telling + stream.read(1024))


class Mended:
    """A text for a strict parser: mended in chunks, and refused if one ad is too large."""

    def __init__(self, text: IO[str], mend: Callable[[str], str | bytes], what: str) -> None:
        self._text, self._mend, self._what = text, mend, what
        self._rest = ""
        self.since_last_ad = 0

    def read(self, size: int) -> str | bytes:
        chunk = self._rest + self._text.read(CHUNK) if size else ""
        # Nothing that is mended has one of these before its end.
        end = max(map(chunk.rfind, ",;>")) + 1 or len(chunk)
        self._rest = chunk[end:]
        self.since_last_ad += end
        if self.since_last_ad > limits.MAX_RECORD_BYTES + CHUNK:
            raise too_large(self._what)
        return self._mend(chunk[:end])


def absolute(base: str, link: str) -> str:
    try:
        return urljoin(base, link.strip())
    except ValueError:
        return ""


def is_utf8(encoding: str) -> bool:
    return encoding.lower().replace("_", "").replace("-", "") in ("utf8", "utf8sig")


def too_large(what: str) -> TooLarge:
    return TooLarge(f"{what} may hold at most {limits.in_megabytes(limits.MAX_RECORD_BYTES)}")


def check_expansion(packed: int, unpacked: int, most: int) -> None:
    if unpacked > most:
        raise TooLarge(f"the file holds more than {limits.in_megabytes(most)}; split it")
    if unpacked > max(limits.RATIO_APPLIES_FROM_BYTES, packed * limits.MAX_COMPRESSION_RATIO):
        raise TooLarge(f"the file expands to over {limits.MAX_COMPRESSION_RATIO} times its size")


def _guess_encoding(sample: bytes) -> str:
    if sample.isascii():
        return "utf-8"
    guess = chardet.detect(sample, max_bytes=len(sample), prefer_superset=True)
    encoding = guess["encoding"]
    if encoding is None:
        raise InvalidInput("this is not text, nor a workbook or a gzip file", "unknown_format")
    is_western = sample.decode(encoding, "replace") == sample.decode(WESTERN, "replace")
    if guess["confidence"] < SURE_GUESS and not is_western:
        cause = "the text is not UTF-8, and too short to tell its encoding"
        remedies = [("encoding", WESTERN), ("encoding", encoding)]
        raise NeedsOption(cause, "ambiguous_encoding", *remedies, choices=[WESTERN, encoding])
    return encoding


class _Limited(io.RawIOBase):
    """Decompresses, notes progress, and refuses a file as soon as it passes a limit."""

    def __init__(self, source: Source, file: io.BufferedReader, by_line: bool) -> None:
        self._source = source
        self._file = file
        source.is_gzipped = file.peek(2)[:2] == b"\x1f\x8b"
        self._stream = gzip.GzipFile(fileobj=file) if source.is_gzipped else file
        self._by_line = by_line
        self._total = 0
        self._line_length = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._stream.readinto(buffer)
        self._total += size
        self._source.position = self._file.tell()
        check_expansion(self._source.position, self._total, limits.MAX_SOURCE_BYTES)
        if self._by_line and size:
            self._source.ends_with_line = bool(_LINE_END.search(buffer, max(size - 2, 0), size))
            self._line_length = 0 if _LINE_END.search(buffer, 0, size) else self._line_length + size
            if self._line_length > limits.MAX_RECORD_BYTES:
                raise too_large("a line")
        return size
