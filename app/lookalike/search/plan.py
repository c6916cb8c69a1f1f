"""All that a query's options mean for an index, whatever the seed. Like requests share one."""

import time
import weakref
from collections.abc import Hashable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Any

from lookalike.engine.arrays import Array
from lookalike.engine.corpus import CARD_FIELDS
from lookalike.engine.params import Params
from lookalike.engine.settings import RankingWeights
from lookalike.errors import InvalidInput
from lookalike.search import places
from lookalike.search.access import UNRESTRICTED, Access
from lookalike.search.filters import UnknownField, check_condition, kinds_of
from lookalike.search.index import Index
from lookalike.search.options import Options
from lookalike.search.preferences import PREFERENCES, Tables

_DAY = 86_400
_WHOLE_FIELDS = ("text", "facts", "facts.places", "facts.pay")


@dataclass(frozen=True)
class Context:
    """What a search needs to know of the collection and the caller."""

    access: Access = UNRESTRICTED
    weights: RankingWeights = field(default_factory=RankingWeights)
    collection_id: int = 0  # a cursor of an earlier collection of the same name does not hold

    @cached_property
    def key(self) -> str:
        """It hashes far quicker than the fields do."""
        return repr(self)


class Plan:
    """The caller checks a request's own options against its access. A profile's may go further."""

    @classmethod
    def of(cls, index: Index, options: Options, context: Context) -> "Plan":
        key = cls._key(index, options, context)
        return index.memo.find(key) or index.memo.get(key, partial(cls, index, options, context))

    @classmethod
    def is_ready(cls, index: Index, options: Options, context: Context) -> bool:
        return cls._key(index, options, context) in index.memo

    @staticmethod
    def _key(index: Index, options: Options, context: Context) -> tuple[object, ...]:
        return options.key, context.key, index.open().until, time.time() // _DAY

    def __init__(self, index: Index, options: Options, context: Context) -> None:
        access = context.access
        # The index keeps its plans, and a cycle would keep a replaced model open.
        index = weakref.proxy(index)
        self.index: Index = index
        self.options, self.access = options, access
        params: Params = index.model.space.params
        self.params = params
        self.warnings: list[str] = []
        self._check_fields()
        usual = list(filter(access.allows, CARD_FIELDS))
        self.fields = usual if options.fields is None else options.fields
        self.reaches_inside = any("." in name or name == "facts" for name in self.fields)
        self.shows_distance = access.allows("facts.places")

        conditions = [*options.conditions, *(boost.condition for boost in options.boosts)]
        named = [condition.field for condition in conditions]
        currency = options.main_currency(index, named, access, self.warnings)
        self.passing = options.mask(index, access, currency)
        if options.conditions and not self.warnings and not self.passing.any():
            self.warnings.append("No document passes the filters.")
        self.origin = None if options.near is None else places.origin(index, options.near)

        self._era = context.collection_id
        self.until = index.newest  # The reply covers the documents added up to this revision.
        self.earlier: Array | None = None  # under `since`, the passing rows that are not new
        self.old_news: dict[int, bool] = {}  # by new row, as far as it was asked
        if options.since is not None:
            self._keep_to_new(options.since)

        weights = context.weights.model_dump()
        weights |= options.weights.model_dump() if options.weights else {}
        self.signal_weights = weights
        settable = weights.keys() & {each.name for each in fields(params.preferences)}
        self.strengths = replace(params.preferences, **{name: weights[name] for name in settable})
        preferences = [kind(index, options, self.strengths, currency) for kind in PREFERENCES]
        self.preferences = [preference for preference in preferences if preference.applies()]
        self.tables = [Tables(part, self.preferences) for part in index.parts]
        self.mixes: dict[Hashable, Any] = {}  # by kind of seed, for the scorers

    @property
    def cursor(self) -> str:
        return f"{self._era}-{self.until}"

    def _keep_to_new(self, cursor: str) -> None:
        era, since = map(int, cursor.split("-"))
        since = since if era == self._era else -1
        added = self.index.mark("added")
        self.earlier = self.passing & (added <= since)
        self.passing = self.passing & (added > since) & (added <= self.until)
        self.until = max(self.until, since)

    def _check_fields(self) -> None:
        """A field that no document has yet must not break a page, so only a plain slip raises."""
        index, options, access = self.index, self.options, self.access
        for condition in (*options.conditions, *(boost.condition for boost in options.boosts)):
            if not access.allows(condition.field):
                continue
            try:
                check_condition(index, condition, access)
            except UnknownField as unknown:
                if unknown.likely == unknown.field.lower() or unknown.field.startswith("facts."):
                    raise
                self.warnings.append(unknown.brief)
        for name in (*options.distinct, *options.summary):
            if name in _WHOLE_FIELDS and name != "text":
                raise InvalidInput(f"{name} has no single value; name one such as facts.level")
        for name in options.shown_fields:
            if name in _WHOLE_FIELDS or self._is_object(name) or not access.allows(name):
                continue
            try:
                kinds_of(index, name, access)
            except UnknownField as unknown:
                # The same letters in another order or case cannot be meant as a new field.
                is_slip = sorted(unknown.likely or "") == sorted(name.lower())
                if is_slip or name.startswith("facts."):
                    raise
                self.warnings.append(unknown.brief)

    def _is_object(self, name: str) -> bool:
        names = (held for part in self.index.parts for held in part.corpus.fields.names)
        return any(held.startswith(f"{name}.") for held in names)
