"""Words that say who or where a group is. They are kept out of profiles, so that neighbours are not alike for it."""

import re
from collections import Counter

import numpy as np

from lookalike.analyses.bags import Bags
from lookalike.engine.arrays import Array, Sparse, find
from lookalike.engine.settings import Settings

_CAPITALISED = 0.9  # of the uses of a proper name
_FEWEST_GROUPS = 10  # among fewer, any word may belong to one
_LOCAL_GROUPS = (
    1 / 6,
    8,
)  # a local word is used by at most this share, and this number, of the groups


def name_phrases(names: list[str], samples: list[str]) -> list[str]:
    """The groups' names as their posts write them: "Austin, TX" as "Austin", and "newyork" as "New York"."""
    phrases = set()
    for name, sample in zip(map(str.lower, names), map(str.lower, samples), strict=True):
        for part in {name, *re.split(r"[-,;:/|()._#\d]+", name)}:
            letters = re.findall(r"\w", part)
            phrases |= {part, "".join(letters)}
            if len(letters) > 3:
                phrases.update(re.findall(r"[ .-]{0,2}".join(letters) + r"\b", sample))
    return sorted(phrases - {""})


def local_names(words: Bags, members: Sparse, samples: list[str], settings: Settings) -> Array:
    """Which words are proper names that only a few groups use: states, districts, landlords."""
    groups = members.shape[0]
    if groups < _FEWEST_GROUPS:
        return np.zeros(len(words.terms), bool)
    rates = usage(words, members)
    # Rates that are equal in n groups, and 0 in the rest, have a reach of n.
    reach = rates.sum(axis=0) ** 2 / np.maximum(rates.power(2).sum(axis=0), 1e-30)
    local = reach <= min(groups * _LOCAL_GROUPS[0], _LOCAL_GROUPS[1])
    return np.asarray(local & _capitalised(words.terms, samples, settings))


def usage(words: Bags, members: Sparse) -> Sparse:
    """Groups × words: the share of the group's posts that use the word."""
    shares = members.multiply(1 / members.sum(axis=1)[:, None]).tocsr().astype(np.float32)
    return shares @ words.counts.sign()


def _capitalised(terms: Array, samples: list[str], settings: Settings) -> Array:
    pieces = Counter[str]()
    for sample in samples:
        pieces.update(sample.split())
    tokens = settings.analyser.tokeniser(list(pieces))
    columns = find(tokens.terms, terms)
    columns, piece = columns[columns >= 0], tokens.texts[columns >= 0]
    uses = np.array(list(pieces.values()))[piece]
    has_capital = np.array([text != text.lower() for text in pieces], bool)[piece]
    capitalised = np.bincount(columns, uses * has_capital, len(terms))
    return np.asarray(capitalised > _CAPITALISED * np.bincount(columns, uses, len(terms)))
