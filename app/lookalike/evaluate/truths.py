"""What a good list holds: ads with the seed's label, or the ad that a user opened next."""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, Literal, NamedTuple

from lookalike.documents import Document, name_of
from lookalike.engine.analyser import values_at
from lookalike.engine.fields import fold
from lookalike.engine.marks import key_of
from lookalike.errors import InvalidInput
from lookalike.evaluate import metrics
from lookalike.search.options import Options
from lookalike.search.values import as_text

# Each of these gives a place away, so they are hidden together.
_PLACE_FIELDS = {"city", "cities", "location", "locations", "region", "country", "lat", "lon"}
# Users opened ads that have closed since, so every ad takes part as if it were open.
_CLOSING_FIELDS = {"expires_at"}


@dataclass(frozen=True)
class Trial:
    """One list to judge."""

    seed: str
    relevant: Container[str]
    group: Hashable  # trials of one group are not independent
    other_companies: bool = False  # whether the seed's company is left out
    wanted: str | None = None  # the ad that was opened next
    at: float | None = None  # when; ads that were posted later are left out


class View(NamedTuple):
    user: str
    id: str
    at: float


class Truth:
    metric: ClassVar[Literal["precision", "hit_rate"]]
    tunes_preferences: ClassVar[bool]

    label: str | None = None
    documents: list[Document]  # as the model may see them
    trials: list[Trial]
    notes: list[str]

    def score(self, hits: Sequence[str], relevant: Container[str]) -> float:
        raise NotImplementedError

    def options(self, asked: Options) -> Options:
        return asked

    def sample(self, most: int) -> list[Trial]:
        raise NotImplementedError

    def split(self, most: int) -> tuple[list[Trial], list[Trial]]:
        """Up to `most` trials to learn from, and as many to judge by."""
        raise NotImplementedError


class Labels(Truth):
    """A hit is right if it shares a value of one field with the seed."""

    metric = "precision"
    # A label says what an ad is, and nothing of how near or fresh visitors want it.
    tunes_preferences = False

    def __init__(self, documents: Iterable[Document], field: str) -> None:
        self.label, self._hidden = field, hidden_with(field)
        self.documents, self.notes = [], []
        self._labels: dict[str, frozenset[str]] = {}
        companies: dict[str, str] = {}
        unusable = 0
        for document in documents:
            labels = frozenset(map(fold, labels_of(document, field)))
            seen = _without(document, self._hidden | _CLOSING_FIELDS)
            if not labels or not (seen.get("title") or seen.get("text")):
                unusable += 1
                continue
            self.documents.append(seen)
            self._labels[str(seen["id"])] = labels
            companies[str(seen["id"])] = fold(name_of(seen.get("company")) or "")
        if unusable:
            self.notes.append(f"{unusable:,} ads without {field} or other words were left out.")
        self.trials = list(self._trials(companies))
        if not self.trials:
            raise InvalidInput(
                f"No two ads share a value of {field!r}, so it cannot serve as a label"
                if self.documents
                else f"No ad has the field {field!r} beside a title or text",
                "nothing_to_evaluate",
            )

    def score(self, hits: Sequence[str], relevant: Container[str]) -> float:
        return metrics.precision(hits, relevant)

    def options(self, asked: Options) -> Options:
        conditions = [*asked.conditions, *(boost.condition for boost in asked.boosts)]
        for field in (*(condition.field for condition in conditions), *asked.distinct):
            if {field, field.partition(".")[0]} & self._hidden:
                raise InvalidInput(f"The options use {field!r}, which would give the label away")
        if "prefer" in asked.model_fields_set:
            return asked
        return Options.checked(asked.model_dump(exclude_unset=True) | {"prefer": "none"})

    def sample(self, most: int) -> list[Trial]:
        return self.trials[:most]

    def split(self, most: int) -> tuple[list[Trial], list[Trial]]:
        """No company is on both sides."""
        halves: tuple[list[Trial], list[Trial]] = ([], [])
        for trial in self.trials:
            halves[key_of(str(trial.group)) % 2].append(trial)
        return halves[0][:most], halves[1][:most]

    def _trials(self, companies: dict[str, str]) -> Iterator[Trial]:
        """In an order that is random, yet the same on every run."""
        # A company's ads share boilerplate and labels, so finding them would prove nothing. On one
        # employer's own site, though, there is little else to find.
        sizes = Counter(filter(None, companies.values()))
        if 2 * max(sizes.values(), default=0) > len(companies):
            companies = dict.fromkeys(companies, "")
        elif sizes:
            self.notes.append("Ads of the seed's own company were left out of its list.")
        groups = {key: company or f"ad {key}" for key, company in companies.items()}
        holders = defaultdict(set)
        for key, labels in self._labels.items():
            for label in labels:
                holders[label].add(groups[key])
        for key in sorted(self._labels, key=key_of):
            labels = self._labels[key]
            if any(len(holders[label]) > 1 for label in labels):
                yield Trial(key, _Sharing(labels, self._labels), groups[key], bool(companies[key]))


@dataclass(frozen=True)
class _Sharing:
    """The ids of the ads that have one of these labels."""

    labels: frozenset[str]
    labels_by_id: dict[str, frozenset[str]]

    def __contains__(self, key: object) -> bool:
        return not self.labels.isdisjoint(self.labels_by_id[str(key)])


class NextViews(Truth):
    """A list is right if it holds the ad that a user opened after its seed.

    A list is made from its seed alone, so no feedback, earlier or later, can shape it.
    """

    metric = "hit_rate"
    tunes_preferences = True

    def __init__(self, documents: Iterable[Document], views: Iterable[View]) -> None:
        self.documents = [_without(document, _CLOSING_FIELDS) for document in documents]
        self.notes = []
        known = {str(document["id"]) for document in self.documents}
        self.trials = [
            Trial(first.id, {second.id}, first.user, wanted=second.id, at=second.at)
            for first, second in steps(views)
            if first.id in known and second.id in known
        ]
        if not self.trials:
            raise InvalidInput(
                "No user has opened two of these ads; send views to POST /feedback first",
                "nothing_to_evaluate",
            )

    def score(self, hits: Sequence[str], relevant: Container[str]) -> float:
        return metrics.hit_rate(hits, relevant)

    def sample(self, most: int) -> list[Trial]:
        return self.trials[-most:]

    def split(self, most: int) -> tuple[list[Trial], list[Trial]]:
        """The earlier half teaches and the later judges, as the future will."""
        newest = self.sample(2 * most)
        return newest[: len(newest) // 2], newest[len(newest) // 2 :]


def steps(views: Iterable[View]) -> list[tuple[View, View]]:
    """Each two consecutive ads of a user, oldest first. An ad counts when it first appears."""
    histories: defaultdict[str, dict[str, View]] = defaultdict(dict)
    for view in sorted(views, key=lambda view: view.at):
        histories[view.user].setdefault(view.id, view)
    pairs = [pair for history in histories.values() for pair in pairwise(history.values())]
    return sorted(pairs, key=lambda pair: pair[1].at)


def labels_of(document: Document, field: str) -> list[str]:
    return list(filter(None, map(as_text, values_at(document, field))))


def hidden_with(label: str) -> set[str]:
    """The fields that the model must not see while this one is the label."""
    outermost = label.partition(".")[0]
    if outermost == "facts":
        raise InvalidInput("Facts are read from the ad's own words, so they cannot judge its list")
    if label in ("id", "text"):
        raise InvalidInput(f"The {label} cannot be the label; name a field such as category")
    return {label, outermost} | (_PLACE_FIELDS if outermost in _PLACE_FIELDS else set())


def _without(document: Document, fields: set[str]) -> Document:
    return {name: value for name, value in document.items() if name not in fields}
