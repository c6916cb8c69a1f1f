"""What the commands share: options, output, and running tasks without a server."""

import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import orjson
import typer

from lookalike.errors import InvalidInput, LookalikeError, describe_validation

if TYPE_CHECKING:
    from pydantic import BaseModel
    from rich.progress import Progress

    from lookalike.runtime.service import Service
    from lookalike.runtime.snapshot import Snapshot
    from lookalike.store.tasks import Task

Options = TypeVar("Options", bound="BaseModel")
_OTHERS_TURN_SECONDS = 0.3
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def _check_collection(name: str) -> str:
    from lookalike.runtime.service import COLLECTION_PATTERN

    if not re.fullmatch(COLLECTION_PATTERN, name):
        raise typer.BadParameter("use up to 100 letters, digits, dots, dashes and underscores")
    return name


CollectionOption = Annotated[str, typer.Option("--collection", "-c", callback=_check_collection)]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
FilterOption = Annotated[
    list[str] | None, typer.Option("--filter", help="Such as city=Leeds; repeatable.")
]


@contextmanager
def open_service() -> Iterator["Service"]:
    from lookalike.config import load_config
    from lookalike.runtime.service import Service

    with closing(Service(load_config().model_copy(update={"log_level": "warning"}))) as service:
        yield service


def validated(model: type[Options], **values: Any) -> Options:
    """Options as the API would check them. None stands for an option that was not given."""
    from pydantic import ValidationError

    try:
        return model(**{name: value for name, value in values.items() if value is not None})
    except ValidationError as error:
        raise InvalidInput(describe_validation(error.errors())) from None


def progress_bar() -> "Progress":
    """On standard error, and only on a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())


def finish(service: "Service", task: "Task") -> Any:
    """A task's result. It runs here, with any fit that it awaits, unless a server is quicker."""
    others_turn = time.time() + _OTHERS_TURN_SECONDS

    from lookalike.runtime import queue, upkeep
    from lookalike.services import background
    from lookalike.store import tasks

    def is_ours(other: "Task") -> bool:
        if other.collection_id != task.collection_id:
            return False
        return service.keeps_models() if other.kind == tasks.FIT else other.kind == task.kind

    if task.kind == tasks.FIT and not service.keeps_models() and queue.is_unattended(service, task):
        service.adopt_models()
    if task.kind == tasks.FIT:
        upkeep.catch_up(service)
    runner = None
    with ExitStack() as stack, progress_bar() as progress:
        bar = progress.add_task(task.kind, total=1)
        while not (state := queue.get(service, task.id)).finished:
            # A runner takes seconds to start and stop, so a server gets the first turn.
            if runner is None and time.time() > (state.lease_until or others_turn):
                runner = stack.enter_context(background.runner(service, wanted=is_ours))
            progress.update(
                bar,
                completed=state.progress,
                description=state.message or state.status.capitalize(),
            )
            time.sleep(0.05)
    if state.error:
        raise LookalikeError(state.error["detail"], state.error["code"])
    return queue.result(service, state)


def fitted_snapshot(service: "Service", collection: str) -> "Snapshot":
    """A complete snapshot, fitting first if there is no model that will do."""
    from lookalike.services import models

    if not service.live.snapshot(collection).complete and service.keeps_models():
        finish(service, models.refit(service, collection))
        return service.live.snapshot(collection).usable()
    return service.live.wait_for(collection)


def printable(value: object) -> str:
    """Users' text must not steer the terminal."""
    return "" if value is None else _CONTROL.sub(" ", str(value))


def print_json(value: Any) -> None:
    typer.echo(orjson.dumps(value, option=orjson.OPT_INDENT_2))


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None
) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(
        *(Column(Text(printable(name)), overflow="fold") for name in header), box=box.SIMPLE_HEAD
    )
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 200)
    if title:
        console.print(Text(printable(title), style="bold"))
    console.print(table)
