"""Words that say who or where a group is. Profiles lack them, lest neighbours be alike for them."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np

from lookalike.analyses.bags import Bags
from lookalike.analyses.groups.selection import Reader, Selection, names_in
from lookalike.analyses.params import NAMING
from lookalike.documents import Document
from lookalike.engine.analyser import Analyser
from lookalike.engine.arrays import Array, Sparse
from lookalike.text.markup import plain_text

_NAME_BREAKS = re.compile(r"[-,;:/|()._#\d]+")
_SHORTEST_SPACED = 4  # letters; a shorter name would be found by chance across words


@dataclass(frozen=True)
class NameSample:
    """Some documents of each group, in which to look for names."""

    groups: list[str]
    texts: list[str]  # for each group, its documents' plain text
    cities: set[str]

    @classmethod
    def read(cls, selection: Selection, read: Reader) -> Self:
        most = min(NAMING.group_documents, NAMING.documents // len(selection.names))
        texts = []
        cities: set[str] = set()
        for group in range(len(selection.names)):
            documents = read([selection.ids[row] for row in selection.rows_of(group)[:most]])
            texts.append("\n".join(map(_plain, documents)))
            for document in documents:
                cities.update(city.partition(",")[0] for city in names_in(document, "city"))
        return cls(selection.names, texts, cities)

    def phrases(self) -> list[str]:
        """The cities, and the groups as ads write them, such as New York for "newyork"."""
        phrases = {city for city in self.cities if len(city.split()) <= NAMING.city_words}
        for group, text in zip(self.groups, self.texts, strict=True):
            name = group.lower()
            for part in {name, *_NAME_BREAKS.split(name)}:
                letters = re.findall(r"\w", part)
                phrases |= {part, "".join(letters)}
                if len(letters) >= _SHORTEST_SPACED:
                    spaced = r"[ .-]{0,2}".join(letters) + r"\b"
                    phrases.update(re.findall(spaced, text.lower()))
        return sorted(phrases - {""})

    def without_local(self, bags: Bags, members: Sparse, analyser: Analyser) -> Bags:
        """Without the proper names that only a few groups use: states, districts, landlords."""
        if len(self.groups) < NAMING.fewest_groups:
            return bags
        rates = usage(bags, members)
        # Rates that are equal in n groups, and 0 in the rest, have a reach of n.
        reach = rates.sum(axis=0) ** 2 / np.maximum(rates.power(2).sum(axis=0), 1e-30)
        is_local = reach <= min(len(self.groups) * NAMING.local_share, NAMING.local_groups)
        is_name = is_local & self._are_capitalised(bags.spellings, analyser)
        return bags.with_words(np.flatnonzero(~is_name))

    def _are_capitalised(self, spellings: list[str], analyser: Analyser) -> Array:
        """By spelling, as stems differ from language to language."""
        uses = Counter(piece for text in self.texts for piece in text.split())
        pieces = list(uses)
        tokens = analyser.tokeniser(pieces)
        written: Counter[str] = Counter()
        capitalised: Counter[str] = Counter()
        for word, number in zip(tokens.words.tolist(), tokens.texts.tolist(), strict=True):
            spelling, piece = tokens.spellings[word], pieces[number]
            written[spelling] += uses[piece]
            capitalised[spelling] += uses[piece] * (piece != piece.lower())
        shares = [capitalised[spelling] / max(written[spelling], 1) for spelling in spellings]
        return np.array(shares) > NAMING.capitalised_share


def usage(bags: Bags, members: Sparse) -> Sparse:
    """Groups × words: the share of the group's documents that use the word."""
    shares = members.multiply(1 / members.sum(axis=1)[:, None]).tocsr().astype(np.float32)
    return shares @ bags.words.matrix.sign()


def _plain(document: Document) -> str:
    parts = (plain_text(document.get(part) or "") for part in ("title", "text"))
    return "\n".join(part[: NAMING.characters] for part in parts)
