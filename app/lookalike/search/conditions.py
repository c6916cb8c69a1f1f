"""One filter, such as `city=Leeds`: how it is written, and which rows it passes."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lookalike.documents import DATE_FIELDS, NUMBER_FIELDS, Document
from lookalike.engine.analyser import Analyser, text_of
from lookalike.engine.arrays import Array
from lookalike.engine.corpus import CARD_FIELDS
from lookalike.engine.fields import DATE, NUMBER, TEXT, Fields, filter_keys, measure
from lookalike.errors import InvalidInput
from lookalike.search.index import Index
from lookalike.search.parts import FACT_KINDS
from lookalike.search.words import field_has_words, search_terms, with_words

MAX_ALTERNATIVES = 500
FORM = (
    "Write a field, one of = != < <= > >= ~, and a value: "
    "city=Leeds, city=Leeds|York, company!=Acme, price>=50000, posted_at>2027-01-01, title~nurse"
)
# These are known even while no document has them.
STANDARD_KINDS = {
    **dict.fromkeys(("id", "category", *CARD_FIELDS), TEXT),
    **dict.fromkeys(NUMBER_FIELDS, NUMBER),
    **dict.fromkeys(DATE_FIELDS, DATE),
    **FACT_KINDS,
}
_DAY = 86_400
_CONDITION = re.compile(r"([^=!<>~]+)(!=|>=|<=|=|>|<|~)(?![=<>~])(.+)", re.DOTALL)
_ALTERNATIVE = re.compile(r"(?:^|\|)((?:\\[|\\]|[^|])*)")
_SECOND_CONDITION = re.compile(
    r"( or | and | && |(?<!\\)[|;]) ?[a-z_][\w.]{0,200} ?(?:!=|[=<>~])", re.IGNORECASE
)


class Condition(NamedTuple):
    text: str
    field: str
    negated: bool = False
    keys: tuple[int, ...] = ()  # values to equal
    ranges: tuple[tuple[str, float, float], ...] = ()  # numbers or dates to lie between
    words: tuple[str, ...] = ()  # all the words of one of these
    ids: tuple[str, ...] = ()  # Unlike other values, ids differ by their letter case.

    @property
    def compared_kind(self) -> str | None:
        """What the field must hold for `<` or `>` to mean anything."""
        return self.ranges[0][0] if self.ranges and not self.keys else None

    def mask(self, index: Index) -> Array:
        """Over all rows; what it says of dead ones means nothing."""
        if self.ids:
            found = np.zeros(len(index.alive), bool)
            found[[row for row in map(index.row_of, self.ids) if row is not None]] = True
        elif not self.words:
            found = index.column(lambda part: part.mask(self.field, self._rows_in))
        elif self.field == "text":
            found = np.any([with_words(index, words) for words in self.words], axis=0)
        else:
            found = np.any([field_has_words(index, self.field, each) for each in self.words], 0)
        return ~found if self.negated else found

    def holds_for(self, document: Document) -> bool:
        """For a document that is in no index. Its words are stemmed as English."""
        if self.ids:
            return (document.get("id") in self.ids) != self.negated
        if not self.words:
            return bool(len(self._rows_in(Fields.of([document])))) != self.negated
        tokeniser = Analyser().tokeniser
        fields = ("title", "text") if self.field == "text" else (self.field,)
        held = tokeniser([text_of(document, field) for field in fields]).terms
        return any(np.isin(search_terms(tokeniser, words), held).all() for words in self.words)

    def _rows_in(self, fields: Fields) -> Array:
        rows = [fields.rows_equal(key) for key in self.keys]
        rows += [fields.between(self.field, *span)[0] for span in self.ranges]
        return rows[0] if len(rows) == 1 else np.concatenate(rows)


@lru_cache(256)
def parse_filter(text: str) -> Condition:
    if not (match := _CONDITION.fullmatch(text)):
        raise _malformed(text, "is malformed")
    if "://" not in text and (joined := _SECOND_CONDITION.search(match[3])):
        raise InvalidInput(
            f"The filter {text!r} joins two conditions with {joined[1].strip()!r}. "
            "Give each as a filter of its own if both must hold, or each as `any` if one is enough",
            "invalid_filter",
        )
    field, operator = match[1].strip(), match[2]
    values = [re.sub(r"\\([|\\,])", r"\1", each).strip() for each in _ALTERNATIVE.findall(match[3])]
    if not all(values):
        raise _malformed(text, "has an empty value")
    most = 16 if operator == "~" else MAX_ALTERNATIVES
    if len(values) > most:
        raise InvalidInput(f"This filter takes at most {most} alternatives", "invalid_filter")
    if operator == "~":
        return Condition(text, field, words=tuple(values))
    if operator in ("=", "!="):
        return _equality(text, field, values)._replace(negated=operator == "!=")
    return _comparison(text, field, operator, values)


def _equality(text: str, field: str, values: list[str]) -> Condition:
    if field == "id":
        return Condition(text, field, ids=tuple(values))
    wanted = STANDARD_KINDS.get(field, TEXT)
    days = []
    for value in values:
        kind, amount = measure(value)
        if wanted not in (TEXT, kind):
            raise _malformed(text, f"needs a {wanted}")
        if kind == DATE:
            days.append((DATE, amount, _last_moment(value, amount)))
    keys = {key for value in values for key in filter_keys(field, value)}
    if field == "city":  # An import puts the first of several there, and all of them in `cities`.
        keys |= {key for value in values for key in filter_keys("cities", value)}
    return Condition(text, field, keys=tuple(keys), ranges=tuple(days))


def _comparison(text: str, field: str, operator: str, values: list[str]) -> Condition:
    kind, bound = measure(values[0])
    if kind == TEXT or len(values) > 1:
        raise _malformed(text, f"needs one number or ISO 8601 date after {operator}")
    if kind == DATE and operator == "<=":
        bound = _last_moment(values[0], bound)
    side = math.inf if operator.startswith(">") else -math.inf
    if not operator.endswith("="):
        bound = math.nextafter(bound, side)
    return Condition(text, field, ranges=((kind, min(bound, side), max(bound, side)),))


def _last_moment(date: str, first_moment: float) -> float:
    """A date without a time stands for that whole day."""
    is_whole_day = len(date) == len("2027-01-01")
    return math.nextafter(first_moment + _DAY, -math.inf) if is_whole_day else first_moment


def _malformed(text: str, reason: str) -> InvalidInput:
    return InvalidInput(f"The filter {text!r} {reason}. {FORM}", "invalid_filter")
