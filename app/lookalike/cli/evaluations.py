"""Commands that measure lists: before launch, and by their clicks after it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import orjson
import typer

from lookalike.cli.common import (
    CollectionOption,
    JsonOption,
    open_service,
    print_json,
    print_table,
    printable,
    progress_bar,
    validated,
)

if TYPE_CHECKING:
    from lookalike.evaluate.bench import Progress
    from lookalike.evaluate.estimates import Estimate
    from lookalike.evaluate.evaluation import Evaluation, JudgedAd, JudgedList
    from lookalike.services.evaluations import EvaluationRequest

commands = typer.Typer()

_SHOWN_HITS = 3

LabelOption = Annotated[
    str | None, typer.Option(metavar="FIELD", help="A field whose value good hits share.")
]
FeedbackOption = Annotated[
    bool, typer.Option("--feedback", help="Judge by what users opened next.")
]
ProfileOption = Annotated[str | None, typer.Option(help="Saved options to use.")]
OptionsOption = Annotated[
    str, typer.Option(metavar="JSON", help='Options of the lists, such as {"scope": "all"}.')
]
SeedsOption = Annotated[int | None, typer.Option(help="The most lists to score.")]


@commands.command()
def evaluate(
    label: LabelOption = None,
    feedback: FeedbackOption = False,
    profile: ProfileOption = None,
    options: OptionsOption = "{}",
    seeds: SeedsOption = None,
    collection: CollectionOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Score the lists against a field or against feedback, beside plain TF-IDF."""
    from lookalike.services import evaluations

    request = _request(label, feedback, profile, options, seeds)
    with open_service() as service, _progress() as progress:
        result = evaluations.evaluate(service, collection, request, progress)
    if as_json:
        print_json(result.model_dump(mode="json"))
    else:
        _print_evaluation(result)


@commands.command()
def tune(
    label: LabelOption = None,
    feedback: FeedbackOption = False,
    apply: Annotated[
        bool, typer.Option("--apply", help="Save the weights, if they are really better.")
    ] = False,
    profile: ProfileOption = None,
    options: OptionsOption = "{}",
    seeds: SeedsOption = None,
    collection: CollectionOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Search for better weights, and judge them on data that was held out."""
    from lookalike.services import evaluations

    request = _request(label, feedback, profile, options, seeds)
    with open_service() as service, _progress() as progress:
        result = evaluations.tune(service, collection, request, apply, progress)
    if as_json:
        print_json(result.model_dump(mode="json"))
        return
    print_table(
        ("Weights", f"{result.metric} (95% interval)"),
        [("Present", _cell(result.before)), ("Found", _cell(result.after))],
        f"{result.held_out_seeds:,} held-out seeds, after learning on {result.training_seeds:,}",
    )
    unsaved = "Run again with --apply to save them." if result.better else "Nothing was saved."
    outcome = "Saved as the setting weights." if result.applied else unsaved
    _print_lines(f"Found: {orjson.dumps(result.weights).decode()}", result.verdict, outcome)


@commands.command()
def report(
    days: Annotated[int | None, typer.Option(help="How many days; by default, 30.")] = None,
    start: Annotated[str | None, typer.Option(help="The first day, such as 2027-01-31.")] = None,
    end: Annotated[str | None, typer.Option(help="The last day; by default, today.")] = None,
    profile: Annotated[str | None, typer.Option(help="Only these profiles: a,b.")] = None,
    collection: CollectionOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Report lists shown, clicks and applications, and whether profiles differ."""
    from lookalike.services import events

    span = validated(events.ReportSpan, days=days, start=start, end=end, profile=profile)
    with open_service() as service:
        result = events.report(service, collection, span)
    if as_json:
        print_json(result.model_dump(mode="json"))
        return
    header = ("Profile", "Lists", "Hits shown", "Clicks", "Applies")
    rows = [
        (
            *(item.profile, item.lists, item.shown, item.clicks, item.applies),
            *(_cell(item.clicks_per_list), _cell(item.applies_per_list)),
        )
        for item in result.items
    ]
    title = f"{result.start} to {result.end}"
    print_table((*header, "Clicks per list", "Applies per list"), rows, title)
    _print_lines(result.verdict)


def _request(
    label: str | None, feedback: bool, profile: str | None, options: str, seeds: int | None
) -> "EvaluationRequest":
    from lookalike.services.evaluations import EvaluationRequest

    try:
        parsed = orjson.loads(options)
    except orjson.JSONDecodeError as error:
        raise typer.BadParameter(f"not JSON: {error}", param_hint="--options") from None
    given = {"label": label, "feedback": feedback, "profile": profile, "seeds": seeds}
    return validated(EvaluationRequest, options=parsed, **given)


@contextmanager
def _progress() -> Iterator["Progress"]:
    """A bar on a terminal, and elsewhere a line for each stage."""
    stages = set()
    with progress_bar() as bars:
        bar = bars.add_task("Starting", total=1)

        def show(fraction: float, stage: str) -> None:
            bars.update(bar, completed=fraction, description=stage)
            if stage not in stages and not sys.stderr.isatty():
                stages.add(stage)
                typer.echo(f"{fraction:4.0%} {stage}", err=True)

        yield show


def _print_evaluation(result: "Evaluation") -> None:
    if result.worst:
        print_table(
            ("Seed", "Label" if result.label else "Opened next", "Right", "First wrong hits"),
            [
                (
                    f"{each.seed.id}: {each.seed.title or ''}",
                    _name(each.wanted) if each.wanted else each.seed.label,
                    f"{sum(hit.relevant for hit in each.hits)} of {len(each.hits)}",
                    _wrong_hits(each),
                )
                for each in result.worst
            ],
            "The worst lists",
        )
    print_table(
        ("Method", f"{result.metric} (95% interval)"),
        [
            (name, _with_interval(getattr(score, result.metric), *score.interval))
            for name, score in (("Lookalike", result), (result.baseline.name, result.baseline))
        ],
        f"{result.seeds:,} lists of ten, among {result.documents:,} ads",
    )
    _print_lines(*result.notes, result.verdict)


def _wrong_hits(judged: "JudgedList") -> str:
    wrong = [f"{at}. {_name(hit)}" for at, hit in enumerate(judged.hits, 1) if not hit.relevant]
    return "\n".join(wrong[:_SHOWN_HITS])


def _name(ad: "JudgedAd") -> str:
    return f"{ad.title or ad.id} [{ad.label}]" if ad.label else ad.title or ad.id


def _cell(estimate: "Estimate | None") -> str:
    return "" if estimate is None else _with_interval(estimate.value, estimate.low, estimate.high)


def _with_interval(value: float, low: float, high: float) -> str:
    return f"{value:.3f} ({low:.3f} to {high:.3f})"


def _print_lines(*lines: str) -> None:
    typer.echo(printable("\n".join(lines)))
