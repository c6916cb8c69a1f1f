"""From what a user typed to sources: files, folders, URLs and standard input."""

import os
import shutil
import sys
import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from lookalike.errors import InvalidInput
from lookalike.sources.columns import listed
from lookalike.sources.formats import SUFFIXES
from lookalike.sources.options import CrawlOptions, ReadOptions
from lookalike.sources.report import Report
from lookalike.sources.source import Source

_HIDDEN = (".", "~$", "__MACOSX")  # ~$ marks Excel's lock files


def locate(
    names: Sequence[str], options: ReadOptions, crawl: CrawlOptions, report: Report
) -> Generator[Source, None, None]:
    """A mistyped name is refused here, before anything is read. Close the result when done."""
    for name in names:
        if name != "-" and not _is_url(name) and not Path(name).exists():
            raise InvalidInput(f"{name}: there is no such file or folder, and it is no URL")
    if crawl.follow and not any(map(_is_url, names)):
        raise InvalidInput("--follow needs the URL of a page of search results")
    return _sources(names, options, crawl, report)


def _sources(
    names: Sequence[str], options: ReadOptions, crawl: CrawlOptions, report: Report
) -> Generator[Source, None, None]:
    with ExitStack() as stack:
        crawler = None
        for name in names:
            if _is_url(name):
                from lookalike.sources.crawl import Crawler  # httpx is slow to import
                from lookalike.sources.fetch import Fetcher

                if crawler is None:
                    fetcher = stack.enter_context(closing(Fetcher(crawl.delay)))
                    crawler = Crawler(fetcher, crawl, report, options.encoding)
                yield from crawler.sources(name)
            elif Path(name).is_dir():
                yield from files_in(Path(name), options, report)
            elif name != "-" and Path(name).is_file():
                yield Source(Path(name), _shown(name), encoding=options.encoding)
            else:
                yield from _piped(name, options)


def files_in(folder: Path, options: ReadOptions, report: Report) -> Iterator[Source]:
    """The folder's files at any depth, in name order, without hidden ones."""
    skipped = []
    prefix = folder.resolve().name

    def unreadable(error: OSError) -> None:
        report.fail(_shown(str(error.filename)), error.strerror or "it cannot be listed")

    for parent, folders, files in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(name for name in folders if not name.startswith(_HIDDEN))
        for path in (Path(parent, name) for name in sorted(files) if not name.startswith(_HIDDEN)):
            name = _shown(f"{prefix}/{path.relative_to(folder).as_posix()}")
            source = Source(path, name, encoding=options.encoding, one_of_many=True)
            if source.suffix in SUFFIXES and path.is_file():
                yield source
            else:
                skipped.append(name)
    if skipped:
        report.warn(f"Skipped for their file type: {listed(skipped, 10)}")


def _piped(name: str, options: ReadOptions) -> Iterator[Source]:
    """Readers go through a file more than once, which a pipe does not allow."""
    with tempfile.TemporaryDirectory(prefix="lookalike-") as folder:
        path = Path(folder, "input")
        with (
            path.open("wb") as copy,
            sys.stdin.buffer if name == "-" else Path(name).open("rb") as pipe,
        ):
            shutil.copyfileobj(pipe, copy)
        yield Source(path, "standard input" if name == "-" else name, encoding=options.encoding)


def _is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def _shown(file_name: str) -> str:
    """A file's name need not be valid text."""
    return os.fsencode(file_name).decode(errors="replace")
