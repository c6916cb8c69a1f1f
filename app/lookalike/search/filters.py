"""The ways to narrow a collection that lists of hits and of documents have in common."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from lookalike.engine.arrays import Array
from lookalike.engine.fields import TEXT
from lookalike.errors import Forbidden, InvalidInput
from lookalike.search import places
from lookalike.search.access import UNRESTRICTED, Access
from lookalike.search.conditions import FORM, STANDARD_KINDS, Condition, parse_filter
from lookalike.search.index import Index
from lookalike.search.values import value_counts

MAX_FILTERS = 32
CURRENCY = "facts.pay.currency"
PAY_AMOUNTS = ("facts.pay.min", "facts.pay.max", "facts.pay.yearly")


# A comma parts two filters only if a field and an operator follow, so "Austin, TX" stays whole.
_NEXT_FILTER = re.compile(r"(?<!\\), ?(?=[\w.]{1,200}(?:!=|[=<>~]))")


def one_or_several(value: object) -> object:
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        return texts
    return [
        part for text in texts for part in ([text] if "://" in text else _NEXT_FILTER.split(text))
    ]


FilterTexts = Annotated[
    list[Annotated[str, StringConstraints(max_length=20_000)]], BeforeValidator(one_or_several)
]


class Filters(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    filter: FilterTexts = Field(
        [],
        max_length=MAX_FILTERS,
        description="All must hold: `city=Leeds|York`, `company!=Acme`, `price>=5`, `title~chef`",
    )
    any: FilterTexts = Field(
        [], max_length=MAX_FILTERS, description="Filters of which one must hold"
    )
    near: str | None = Field(
        None, max_length=200, description="A town, or a latitude and longitude: `53.8,-1.55`"
    )
    radius_km: float | None = Field(None, gt=0, description="Only documents within this distance")
    include_expired: bool = False

    @field_validator("near", mode="before")
    @classmethod
    def _text_or_pair(cls, value: object) -> object:
        return ",".join(map(str, value)) if isinstance(value, list | tuple) else value

    @model_validator(mode="after")
    def _well_formed(self) -> Self:
        for text in (*self.filter, *self.any):
            parse_filter(text)
        if self.near is not None:
            places.coordinates(self.near)
        return self

    @cached_property
    def conditions(self) -> list[Condition]:
        return list(map(parse_filter, (*self.filter, *self.any)))

    @property
    def narrows(self) -> bool:
        return bool(self.filter or self.any) or self.radius_km is not None

    def require(self, access: Access) -> None:
        access.require(condition.field for condition in self.conditions)
        if self.near is not None or self.radius_km is not None:
            access.require(["facts.places"])
        if self.include_expired and not access.closed:
            raise Forbidden("This key may not read documents that have closed")

    def mask(
        self, index: Index, access: Access = UNRESTRICTED, currency: str | None = None
    ) -> Array:
        """The rows that pass. It may be shared: do not change it.

        Given a `currency`, a condition on pay holds only for pay in it, or in no stated one.
        """
        mask = index.alive if self.include_expired else index.open().rows
        if access.filters:
            mask = mask & access.admitted(index)
        for text in self.filter:
            mask = mask & condition_mask(index, parse_filter(text), currency)
        if self.any:
            found = [condition_mask(index, parse_filter(text), currency) for text in self.any]
            mask = mask & np.any(found, axis=0)
        if self.near is not None and self.radius_km is not None:
            mask = mask & places.within(index, [places.origin(index, self.near)], self.radius_km)
        return mask

    def currencies(self, index: Index, access: Access = UNRESTRICTED) -> list[str]:
        """Of the documents that pass all but the conditions on amounts of pay, commonest first."""
        mask = access.admitted(index)
        mask = mask if self.include_expired else mask & index.open().rows
        for condition in map(parse_filter, self.filter):
            if condition.field not in PAY_AMOUNTS:
                mask = mask & condition.mask(index)
        return list(value_counts(index, CURRENCY, mask).commonest)

    def main_currency(
        self, index: Index, fields: Sequence[str], access: Access, warnings: list[str]
    ) -> str | None:
        """The currency to keep to, if any of these fields would compare pay across several."""
        if not set(fields) & set(PAY_AMOUNTS) or len(found := self.currencies(index, access)) < 2:
            return None
        main, *others = found
        warnings.append(
            f"Pay was compared in {main} alone, and not in {', '.join(others)}; "
            f"choose with a filter such as {CURRENCY}={others[0]}"
        )
        return main


def condition_mask(index: Index, condition: Condition, currency: str | None) -> Array:
    mask = condition.mask(index)
    if currency and condition.field in PAY_AMOUNTS:
        return np.asarray(mask & in_currency(index, currency))
    return mask


def in_currency(index: Index, currency: str) -> Array:
    """The rows whose pay is in this currency, or in no stated one."""
    is_stated = index.column(
        lambda part: part.mask(CURRENCY, lambda table: table.between(CURRENCY, TEXT)[0])
    )
    return np.asarray(~is_stated | parse_filter(f"{CURRENCY}={currency}").mask(index))


def kinds_of(index: Index, field: str, access: Access = UNRESTRICTED) -> list[str]:
    """The kinds of value that a field holds. Raises if no document has the field."""
    if field == "text":
        raise InvalidInput(
            "The text is searched by its words, as in text~WORDS, not compared or sorted",
            "unknown_field",
        )
    kinds = [] if field.startswith("facts.") else index.kinds_of(field)
    if kinds:
        return kinds
    if field not in STANDARD_KINDS:
        raise UnknownField(index, field, access)
    is_open = STANDARD_KINDS[field] == TEXT and not field.startswith("facts.")
    return [] if is_open else [STANDARD_KINDS[field]]


def check_condition(index: Index, condition: Condition, access: Access) -> None:
    """Raises UnknownField, or InvalidInput if it compares what cannot be compared."""
    if condition.field == "text" and condition.words:
        if not access.reads_words(index):
            raise Forbidden("This key may not read every field that words are searched in")
        return
    kinds = kinds_of(index, condition.field, access)
    if kinds and condition.compared_kind not in (None, *kinds):
        raise InvalidInput(
            f"The filter {condition.text!r} compares with a {condition.compared_kind}, but "
            f"{condition.field!r} holds only {' and '.join(kinds)} values. {FORM}",
            "invalid_filter",
        )


class UnknownField(InvalidInput):
    code = "unknown_field"

    def __init__(self, index: Index, field: str, access: Access) -> None:
        # Documents outside a key's filter must not give their fields away.
        stored = [] if access.filters else list(filter(access.allows, index.field_names()))
        known = [*stored, *filter(access.allows, [*STANDARD_KINDS, "text"])]
        self.field = field
        self.likely = next(iter(get_close_matches(field[:50].lower(), known, 1, 0.75)), None)
        self.brief = f"No document has the field {field!r}."
        self.brief += f" Did you mean {self.likely!r}?" if self.likely else ""
        listed = f" The fields are: {', '.join(stored[:50])}" if stored else ""
        super().__init__(self.brief + listed)
