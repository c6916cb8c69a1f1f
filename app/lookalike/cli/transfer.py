"""Commands that bring ads in and take them out."""

import gzip
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from lookalike.cli.common import (
    CollectionOption,
    FilterOption,
    JsonOption,
    fitted_snapshot,
    open_service,
    print_json,
    print_table,
    printable,
    progress_bar,
    validated,
)
from lookalike.errors import InvalidInput, LookalikeError
from lookalike.sources.options import (
    CrawlOptions,
    DateOrder,
    Decimal,
    Format,
    NeedsOption,
    ReadOptions,
    parse_mapping,
)

if TYPE_CHECKING:
    from lookalike.sources.report import Report
    from lookalike.sources.source import Source

commands = typer.Typer()
_COUNTS = ("read", "added", "changed", "unchanged", "repeated", "rejected", "expired", "removed")
_SHOWN_PROBLEMS = 30
_feed = partial(typer.Option, rich_help_panel="Feeds")
_reading = partial(typer.Option, rich_help_panel="Reading a file")
_web = partial(typer.Option, rich_help_panel="Gathering from the web")


@commands.command("import")
def import_ads(
    names: Annotated[
        list[str],
        typer.Argument(metavar="SOURCE...", help="Files, folders and URLs; - is standard input."),
    ],
    collection: CollectionOption = "default",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and store nothing.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Go on although the file looks cut, short or faulty.")
    ] = False,
    as_json: JsonOption = False,
    feed: Annotated[str | None, _feed(help="Mark the ads as this feed's.")] = None,
    replace: Annotated[bool, _feed("--replace", help="Close the ads that have left it.")] = False,
    id_prefix: Annotated[str | None, _feed(help="Put this before every id.")] = None,
    take_over: Annotated[
        bool, _feed("--take-over", help="Replace another feed's ads that have the same ids.")
    ] = False,
    mapping: Annotated[
        list[str] | None,
        _reading("--map", metavar="FIELD=COLUMN", help="By name, path or number; repeatable."),
    ] = None,
    no_header: Annotated[bool, _reading("--no-header", help="The first row is an ad.")] = False,
    encoding: Annotated[str | None, _reading(help="Such as cp1252.")] = None,
    separator: Annotated[str | None, _reading(help="A character, or tab.")] = None,
    sheet: Annotated[str | None, _reading(help="Of a workbook.")] = None,
    dates: Annotated[DateOrder | None, _reading(help="For 01/02/2027.")] = None,
    decimal: Annotated[Decimal | None, _reading(help="For 1.234.")] = None,
    format: Annotated[Format | None, _reading(help="If it is not detected.")] = None,
    follow: Annotated[
        str | None, _web(metavar="PATTERN", help="Read the ads that a search links to: /job/.")
    ] = None,
    max_pages: Annotated[
        int | None, _web(min=1, help="By default 10 of a search, and 1,000 of a feed.")
    ] = None,
    max_ads: Annotated[int, _web(min=1, help="Links to follow.")] = 1000,
    delay: Annotated[float, _web(min=0, max=600, help="Seconds between requests.")] = 1,
) -> None:
    """Import ads from CSV, workbooks, Parquet, JSON, XML feeds, job boards, pages and text."""
    from lookalike.runtime import upkeep
    from lookalike.services import imports
    from lookalike.sources.intake import Intake
    from lookalike.sources.locate import locate

    options = ReadOptions(
        mapping=parse_mapping(mapping or []),
        no_header=no_header,
        encoding=encoding,
        separator=separator,
        sheet=sheet,
        dates=dates,
        decimal=decimal,
        format=format,
        id_prefix=id_prefix,
    )
    intake = Intake(options)
    try:
        target = imports.Target(collection, feed, replace, dry_run, force, take_over)
    except NeedsOption as question:
        raise InvalidInput(intake.report.explain(question)) from None
    crawl = CrawlOptions(follow, max_pages, max_ads, delay)
    sources = locate(names, options, crawl, intake.report)
    try:
        with closing(sources), open_service() as service, progress_bar() as progress:
            bar = progress.add_task("Reading", total=1)
            current: list[Source] = []

            def show_progress() -> None:
                label = f"{intake.report.read:,} rows read"
                progress.update(bar, completed=current[0].fraction_read, description=label)

            def watched() -> Iterator["Source"]:
                for source in sources:
                    current[:] = [source]
                    show_progress()
                    yield source

            report = imports.run(service, target, intake, watched(), show_progress)
            if not dry_run:
                upkeep.catch_up(service)
    except imports.ImportFailed as failure:
        if as_json:
            error = {"code": failure.code, "detail": failure.detail, **failure.question}
            print_json(failure.report.as_dict() | {"error": error})
        elif failure.code in imports.AFTER_READING:
            _print_report(failure.report)
        raise
    if as_json:
        print_json(report.as_dict())
    else:
        _print_report(report)
    if report.failed:
        raise LookalikeError(f"{report.failed:,} of the pages or files could not be read.")


@commands.command()
def export(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Instead of standard output.")
    ] = None,
    collection: CollectionOption = "default",
    format: Annotated[
        Literal["jsonl", "csv"] | None,
        typer.Option(help="By default csv for a .csv file, and otherwise jsonl."),
    ] = None,
    cluster: Annotated[
        list[int] | None, typer.Option(help="Only this cluster; repeatable.")
    ] = None,
    filters: FilterOption = None,
    q: Annotated[
        str | None, typer.Option(help="Words that the title or text must all hold.")
    ] = None,
    near: Annotated[str | None, typer.Option(help="Such as 53.8,-1.55.")] = None,
    radius_km: float | None = None,
    expired: Annotated[bool, typer.Option(help="Include the expired and the closed ads.")] = True,
    similar: Annotated[int, typer.Option(help="Give each document this many hits.")] = 0,
) -> None:
    """Write documents with their clusters, as JSON Lines or CSV."""
    from lookalike.services import exports

    suffixes = output.name.lower().removesuffix(".gz") if output else ""
    if suffixes.endswith((".xlsx", ".xls", ".xml")) and format is None:
        raise InvalidInput("An export is JSON Lines or CSV; name the file .jsonl or .csv")
    options = validated(
        exports.Export,
        format=format or ("csv" if suffixes.endswith(".csv") else "jsonl"),
        cluster=cluster,
        filter=filters,
        q=q,
        near=near,
        radius_km=radius_km,
        include_expired=expired,
        similar=similar,
    )
    with open_service() as service:
        if not service.collection(collection).id:
            folder = service.config.data_dir
            raise InvalidInput(f"There is no collection '{collection}' in {folder}")
        try:
            snapshot = fitted_snapshot(service, collection)
        except LookalikeError as error:
            if options.needs_model:
                raise
            warning = f"Warning: some documents have no cluster. {printable(error.detail)}"
            typer.echo(warning, err=True)
            snapshot = service.live.snapshot(collection)
        chunks = exports.export(service, snapshot, options)
        if output is None:
            sys.stdout.buffer.writelines(chunks)
            sys.stdout.buffer.flush()
        else:
            _save(chunks, output)


def _save(chunks: Iterable[bytes], path: Path) -> None:
    """An export that breaks off must not take the place of an earlier, whole one."""
    is_stream = path.exists() and not path.is_file()  # such as /dev/stdout
    final = path if is_stream else path.resolve()
    draft = path if is_stream else final.with_name(f".{final.name}.{os.getpid()}")
    is_packed = path.suffix.lower() == ".gz"
    try:
        with gzip.open(draft, "wb", 3) if is_packed else draft.open("wb") as file:
            if final.is_file():
                shutil.copymode(final, draft)
            with progress_bar() as progress:
                for chunk in progress.track(chunks, description="Exporting"):
                    file.write(chunk)
        if not is_stream:
            draft.replace(final)
    except OSError as error:
        raise InvalidInput(f"{path} cannot be written: {error.strerror}") from None
    finally:
        if not is_stream:
            draft.unlink(missing_ok=True)


def _print_report(report: "Report") -> None:
    if report.mapping:
        rows = [(name, column, _example(report, name)) for name, column in report.mapping.items()]
        print_table(["Field", "Column", "Example"], rows)
    if others := [column for column in report.columns if column not in report.mapping.values()]:
        typer.echo(printable("Other columns: " + ", ".join(others)))
    if report.languages:
        typer.echo("Languages: " + ", ".join(report.languages))
    counts = [f"{getattr(report, name):,}" for name in _COUNTS]
    print_table([name.capitalize() for name in _COUNTS], [counts])
    if report.rejections:
        rejections = [(each["source"], each["row"], each["reason"]) for each in report.rejections]
        print_table(["Rejected from", "Row", "Reason"], rejections[:_SHOWN_PROBLEMS])
    if report.failures:
        failures = [(each["source"], each["reason"]) for each in report.failures]
        print_table(["Not read", "Reason"], failures[:_SHOWN_PROBLEMS])
    if max(report.rejected, report.failed) > _SHOWN_PROBLEMS:
        typer.echo(f"The first {_SHOWN_PROBLEMS} are shown; --json lists more.")
    for warning in report.warnings:
        typer.echo(f"Note: {printable(warning)}")
    if report.dry_run:
        typer.echo("This was a dry run: nothing was stored or closed.")


def _example(report: "Report", field: str) -> str:
    value = next((sample[field] for sample in report.samples if field in sample), None)
    text = " ".join(printable(value).split())
    return text if len(text) <= 70 else text[:70] + "…"
