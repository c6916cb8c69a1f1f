"""The roles in each cluster: the phrases of its titles that name the work.

No list of occupations is needed, so it works in any language. A role shows itself by standing
alone: "store keeper" is often all that a title says beside seniority and place, but "store" and
"keeper" hardly ever are.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lookalike.engine.arrays import Array, Sparse, turns_of, unit_rows
from lookalike.engine.cluster_params import Roles
from lookalike.engine.kmeans import membership_matrix
from lookalike.engine.phrases import (
    BREAK,
    TITLE_BREAKS,
    Phrase,
    Phrases,
    telling_words,
    with_breaks,
)
from lookalike.engine.space import Space
from lookalike.engine.votes import Votes, shares_elsewhere
from lookalike.text import asides
from lookalike.text.tokens import STOP, Tokens

_BREAKS = ("/", *TITLE_BREAKS)
# These stand alone in titles without naming any work.
_NO_ROLES = "career company job location opportunity position role startup team various"
_ADDRESS = re.compile(r"https?://\S+")


class MainRoles(NamedTuple):
    """Of one cluster, largest first. A title counts for one role."""

    phrases: list[Phrase]  # Each one's score is its share of the cluster's documents.
    kindred_share: float  # of its titles with any role: those of the same work as the first


class _Runs(NamedTuple):
    """Rows of usable words and their links, by their first and last positions in the tokens."""

    firsts: Array
    lasts: Array


class _Choice(NamedTuple):
    phrase: int
    titles: Array  # those that hold no earlier choice


def find_roles(
    titles: list[str], vectors: Array, votes: Votes, last_roles: list[list[str]], space: Space
) -> list[MainRoles]:
    """For each cluster of `votes`, which counts the documents of these titles and vectors.

    A cluster's roles at the last fit have a head start, so that they do not flicker.
    """
    params = space.params.describing.roles
    phrases, is_break = _phrases_of(titles, space)
    runs = _runs(phrases)
    quality = _quality(phrases, _aloneness(phrases, runs, is_break, params), votes, space)
    presence = phrases.presence(len(titles))
    shares = votes.shares(presence).tocoo()
    distinctness = shares.data / (shares.data + shares_elsewhere(shares))
    scores = shares.data * quality[shares.col] * distinctness**params.distinctness_power
    is_telling_word = (phrases.sizes[shares.col] == 1) & (distinctness >= params.telling_word)

    favours = _favours(phrases, last_roles, space)

    chosen, kindred = [], []
    for cluster, head in enumerate(_heads(phrases, runs, votes, favours, params)):
        members = np.flatnonzero(votes.clusters == cluster)
        own = _Titles(presence[members].T.tocsr(), votes.weights[members], phrases, params)
        is_own = shares.row == cluster
        is_candidate = is_own & (scores > 0)
        candidates = shares.col[is_candidate]
        choices = own.choose(candidates, scores[is_candidate], head, favours[cluster])
        chosen.append({choice.phrase: len(choice.titles) / len(members) for choice in choices})
        telling_words = shares.col[is_own & is_telling_word]
        kindred.append(own.kindred_share(choices, candidates, telling_words, vectors[members]))

    held = np.bincount(votes.clusters) @ [sum(roles.values()) for roles in chosen]
    if held < params.least_held * len(titles):
        return [MainRoles([], 1.0) for _ in chosen]
    return list(map(MainRoles, phrases.written(chosen, votes.clusters), kindred))


@dataclass(frozen=True)
class _Titles:
    """Those of one cluster."""

    by_phrase: Sparse  # phrases × titles
    weights: Array
    phrases: Phrases
    params: Roles

    def choose(
        self, candidates: Array, scores: Array, head: int | None, favours: dict[int, float]
    ) -> list[_Choice]:
        """Largest first. Where the titles differ but for their head, that is the role."""

        def claim(choice: _Choice) -> float:
            return len(choice.titles) * favours.get(choice.phrase, 1)

        scores = scores * [favours.get(phrase, 1) for phrase in candidates.tolist()]
        choices = sorted(self._cover(candidates, scores), key=lambda choice: -len(choice.titles))
        if head is not None:
            by_head = _Choice(head, self.by_phrase[[head]].indices)
            if not choices or claim(choices[0]) < self.params.head_role * claim(by_head):
                return [by_head]
        return choices

    def _cover(self, candidates: Array, scores: Array) -> Iterator[_Choice]:
        """Each is the phrase that does most for the titles which hold none of those before it."""
        params, count = self.params, len(self.weights)
        holders = self.by_phrase[candidates]
        scores_per_use = scores / (holders @ self.weights)
        least_score = params.least_score * scores.max(initial=0)
        fewest_titles = max(params.least_share * count, min(2, params.lone_title_share * count))
        is_left = np.ones(count, bool)
        taken: list[frozenset[int]] = []
        while len(taken) < params.count:
            left_scores = scores_per_use * (holders @ (self.weights * is_left))
            left_scores[holders @ is_left < fewest_titles] = 0
            if left_scores.max(initial=0) <= least_score:
                return
            best = int(left_scores.argmax())
            scores_per_use[best] = 0
            # After "software engineer", a bare "engineer" would only gather what is left over.
            terms = self.phrases.terms_of(candidates[best])
            if not any(terms < other for other in taken):
                titles = holders[[best]].indices
                yield _Choice(int(candidates[best]), titles[is_left[titles]])
                is_left[titles] = False
                taken.append(terms)

    def kindred_share(
        self, choices: list[_Choice], candidates: Array, telling_words: Array, vectors: Array
    ) -> float:
        """Of the titles with a role, those with a word of the first, or a role that is like it."""
        is_kindred = np.zeros(len(self.weights), bool)
        if choices:
            role_terms = np.array(list(self.phrases.terms_of(choices[0].phrase)), np.uint64)
            terms = self.phrases.tokens.terms[self.phrases.examples[telling_words]]
            is_kindred |= self._hold_any(telling_words[np.isin(terms, role_terms)])
            sums = [vectors[choice.titles].sum(axis=0, dtype=np.float32) for choice in choices]
            centres = unit_rows(np.array(sums))
            for position in (0, *np.flatnonzero(centres @ centres[0] >= self.params.same_work)):
                is_kindred[choices[position].titles] = True
        has_role = is_kindred | self._hold_any(candidates)
        return float(is_kindred[has_role].mean()) if has_role.any() else 1.0

    def _hold_any(self, phrases: Array) -> Array:
        return np.asarray(self.by_phrase[phrases].sum(axis=0) > 0)


def _phrases_of(titles: list[str], space: Space) -> tuple[Phrases, Array]:
    """With a mask of the breaks. One stemmer reads all, as boards borrow each other's titles."""
    analyser, params = space.analyser, space.params.describing.roles
    texts = [with_breaks(_ADDRESS.sub("|", title), _BREAKS, params.characters) for title in titles]
    tokens = analyser.tokeniser(texts)
    usable = telling_words(tokens, analyser, [], space.asides)
    is_break = tokens.terms == analyser.terms_of(BREAK)[0]
    links = (tokens.kinds == STOP) & ~is_break
    return Phrases(tokens, usable, params.most_words, least_uses=1, links=links), is_break


def _runs(phrases: Phrases) -> _Runs:
    starts_title = np.diff(phrases.tokens.texts, prepend=-1) != 0
    words = np.flatnonzero(phrases.usable)
    # Two usable words are of one run if nothing impassable stands between them.
    stretches = np.cumsum(~phrases.passable | starts_title)[words]
    firsts = words[np.diff(stretches, prepend=-1) != 0]
    lasts = words[np.diff(stretches, append=-1) != 0]
    return _Runs(firsts, lasts)


def _favours(phrases: Phrases, last_roles: list[list[str]], space: Space) -> list[dict[int, float]]:
    """For each cluster, a factor for each of its last roles that some title still has."""
    factor = space.params.describing.roles.last_role_weight
    tokens = space.analyser.tokeniser([role for roles in last_roles for role in roles])
    owners = [cluster for cluster, roles in enumerate(last_roles) for _ in roles]
    favours: list[dict[int, float]] = [{} for _ in last_roles]
    for number, cluster in enumerate(owners):
        for phrase in phrases.made_of(tokens.terms[tokens.texts == number]).tolist():
            favours[cluster][phrase] = factor
    return favours


def _heads(
    phrases: Phrases, runs: _Runs, votes: Votes, favours: list[dict[int, float]], params: Roles
) -> list[int | None]:
    """For each cluster, a word that ends most of its titles and few of any other's: "driver"."""
    is_last = np.zeros(len(phrases.usable), bool)
    is_last[runs.lasts] = True
    ends_run = is_last[phrases.starts] & (phrases.sizes[phrases.numbers] == 1)
    by_cluster = membership_matrix(votes.clusters, votes.clusters[-1] + 1)
    counts = by_cluster @ phrases.presence(len(votes.clusters), ends_run)
    shares = counts.multiply(1 / np.bincount(votes.clusters)[:, None]).tocsr()

    heads: list[int | None] = []
    for cluster in range(shares.shape[0]):
        own = shares[[cluster]]
        if not own.nnz:
            heads.append(None)
            continue
        head = int(own.indices[own.data.argmax()])
        share = own.data.max() * favours[cluster].get(head, 1)
        has_rival = np.count_nonzero(shares[:, [head]].data >= share / 2) > 1
        heads.append(head if share >= params.head_share and not has_rival else None)
    return heads


def _quality(phrases: Phrases, aloneness: Array, votes: Votes, space: Space) -> Array:
    """How much each phrase looks like a role, whatever the cluster; 0 if it is none."""
    params = space.params.describing.roles
    weights = votes.weights[phrases.tokens.texts[phrases.starts]]
    count = len(phrases.sizes)
    alone = np.bincount(phrases.numbers, weights * aloneness, count)
    alone_share = alone / np.bincount(phrases.numbers, weights, count)

    quality = alone_share**params.alone_power
    if alone.any():
        # What is usual depends on how the board writes its titles.
        usual = np.average(alone_share, weights=alone)
        quality[alone_share < params.least_alone * usual] = 0
    quality[phrases.sizes > 1] *= params.phrase_weight
    quality[phrases.are_among(asides.ROLES, space.analyser)] *= params.vague_weight
    quality[phrases.are_among(_NO_ROLES, space.analyser)] = 0
    return np.asarray(quality)


def _aloneness(phrases: Phrases, runs: _Runs, is_break: Array, params: Roles) -> Array:
    """For each use of a phrase, 1 if it is all that its title says, and 0 if it is part of a run.

    A title of several runs speaks less for each.
    """
    titles = phrases.tokens.texts
    firsts, lasts = runs
    breaks_so_far = np.cumsum(is_break)
    title_starts = np.searchsorted(titles, titles[firsts])
    follows_break = breaks_so_far[firsts] > breaks_so_far[title_starts]
    is_leading = (turns_of(titles[firsts]) == 0) & ~follows_break
    run_weights = np.zeros(len(titles))
    run_weights[firsts] = np.where(is_leading, 1, params.later_run_weight)
    run_weights[firsts] /= np.bincount(titles[firsts])[titles[firsts]]

    run_weights[firsts[_end_in_numbers(phrases.tokens, lasts)]] = 0

    run_sizes = np.zeros(len(titles), int)
    run_sizes[firsts] = lasts - firsts + 1
    is_whole_run = run_sizes[phrases.starts] == phrases.sizes[phrases.numbers]
    return np.asarray(is_whole_run * run_weights[phrases.starts])


def _end_in_numbers(tokens: Tokens, lasts: Array) -> Array:
    """Which runs are grades or references, such as "band 5" and "s15"."""
    ends_in_digit = np.array([word[-1].isdigit() for word in tokens.spellings], bool)
    is_number = ends_in_digit[tokens.words]
    precedes_number = np.append(is_number[1:] & (np.diff(tokens.texts) == 0), False)
    return np.asarray((is_number | precedes_number)[lasts])
