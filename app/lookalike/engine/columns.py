"""A value for each row, where many rows have the same."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import orjson

from lookalike.engine.arrays import Array, Strings

Value = TypeVar("Value", bound=Hashable)


@dataclass(frozen=True)
class Column:
    codes: Array  # each row's position in `values`
    values: Strings  # distinct

    @classmethod
    def of(cls, values: Iterable[Value], encode: Callable[[Value], bytes] = orjson.dumps) -> Self:
        numbering: dict[Value, int] = {}
        codes = [numbering.setdefault(value, len(numbering)) for value in values]
        return cls(np.array(codes, np.int32), Strings.pack(list(map(encode, numbering))))

    @classmethod
    def join(cls, parts: Sequence[Self], rows: Array) -> Self:
        """The chosen rows of the parts, as if these were stacked. Values that none has go."""
        if len(parts) == 1 and len(rows) == len(parts[0].codes):
            return cls(parts[0].codes[rows], parts[0].values)
        merged = cls.of((value for part in parts for value in part.values.unpack()), bytes)
        offsets = np.cumsum([0, *(len(part.values) for part in parts)])
        codes = np.concatenate([part.codes + at for part, at in zip(parts, offsets, strict=False)])
        codes = merged.codes[codes[rows]]
        is_used = np.bincount(codes, minlength=len(merged.values)) > 0
        values = Strings.join([merged.values], np.flatnonzero(is_used))
        return cls((np.cumsum(is_used, dtype=np.int32) - 1)[codes], values)

    def map(self, convert: Callable[[bytes], bytes]) -> Self:
        converted = self.of(map(convert, self.values.unpack()), bytes)
        return type(self)(converted.codes[self.codes], converted.values)

    def at(self, row: int) -> Any:
        return orjson.loads(self.values[self.codes.item(row)])

    @cached_property
    def decoded(self) -> list[Any]:
        """Each of the values, parsed."""
        return list(map(orjson.loads, self.values.unpack()))
