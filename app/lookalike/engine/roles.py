"""The roles in each cluster: the phrases of its titles that name the work.

No list of occupations is needed, so it works in any language. A role shows itself by standing
alone: "store keeper" is often all that a title says beside seniority and place, but "store" and
"keeper" hardly ever are.
"""

import re
from typing import NamedTuple

import numpy as np

from lookalike.engine.arrays import Array, Sparse, turns_of, unit_rows
from lookalike.engine.cluster_params import Roles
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
from lookalike.text.tokens import STOP, Tokens

_BREAKS = ("/", *TITLE_BREAKS)
_ADDRESS = re.compile(r"https?://\S+")


class MainRoles(NamedTuple):
    """Of one cluster, largest first. A title counts for one role."""

    phrases: list[Phrase]  # Each one's score is its share of the cluster's documents.
    kindred_share: float  # of its titles with any role: those of the same work as the first


class _Candidates(NamedTuple):
    """The phrases that could be roles of one cluster."""

    phrases: Array
    scores: Array
    titles: Sparse  # candidates × the cluster's titles


class _Choice(NamedTuple):
    phrase: int
    titles: Array  # those that hold no earlier choice


def find_roles(titles: list[str], vectors: Array, votes: Votes, space: Space) -> list[MainRoles]:
    """For each cluster of `votes`, which counts the documents of these titles and vectors."""
    params = space.params.describing.roles
    phrases, is_break = _phrases_of(titles, space)
    quality = _quality(phrases, is_break, votes, space)
    presence = phrases.presence(len(titles))
    shares = votes.shares(presence).tocoo()
    distinctness = shares.data / (shares.data + shares_elsewhere(shares))
    scores = shares.data * quality[shares.col] * distinctness**params.distinctness_power
    is_telling_word = (phrases.sizes[shares.col] == 1) & (distinctness >= params.telling_word)

    chosen, kindred = [], []
    for cluster in range(shares.shape[0]):
        members = np.flatnonzero(votes.clusters == cluster)
        own = presence[members]
        is_own = shares.row == cluster
        entries = is_own & (scores > 0)
        columns = shares.col[entries]
        candidates = _Candidates(columns, scores[entries], own[:, columns].T.tocsr())
        choices = _choose(candidates, votes.weights[members], phrases, params)
        chosen.append({choice.phrase: len(choice.titles) / len(members) for choice in choices})

        is_kindred = np.zeros(len(members), bool)
        if choices:
            words = _words_of(choices[0].phrase, shares.col[is_own & is_telling_word], phrases)
            is_kindred = own[:, words].sum(axis=1) > 0
            is_kindred[_like_the_first(choices, vectors[members], params)] = True
        has_role = candidates.titles.sum(axis=0) > 0
        kindred.append(float(is_kindred[has_role].mean()) if has_role.any() else 1.0)

    held = np.bincount(votes.clusters) @ [sum(roles.values()) for roles in chosen]
    if held < params.least_held * len(titles):
        return [MainRoles([], 1.0) for _ in chosen]
    return list(map(MainRoles, phrases.written(chosen, votes.clusters), kindred))


def _phrases_of(titles: list[str], space: Space) -> tuple[Phrases, Array]:
    """With a mask of the breaks. One stemmer reads all, as boards borrow each other's titles."""
    analyser, params = space.analyser, space.params.describing.roles
    texts = [with_breaks(_ADDRESS.sub("|", title), _BREAKS, params.characters) for title in titles]
    tokens = analyser.tokeniser(texts)
    usable = telling_words(tokens, analyser, [], space.asides)
    is_break = tokens.terms == analyser.terms_of(BREAK)[0]
    links = (tokens.kinds == STOP) & ~is_break
    return Phrases(tokens, usable, params.most_words, least_uses=1, links=links), is_break


def _quality(phrases: Phrases, is_break: Array, votes: Votes, space: Space) -> Array:
    """How much each phrase looks like a role, whatever the cluster; 0 if it is none."""
    params = space.params.describing.roles
    weights = votes.weights[phrases.tokens.texts[phrases.starts]]
    count = len(phrases.sizes)
    alone = np.bincount(phrases.numbers, weights * _aloneness(phrases, is_break, params), count)
    alone_share = alone / np.bincount(phrases.numbers, weights, count)

    quality = alone_share**params.alone_power
    if alone.any():
        # What is usual depends on how the board writes its titles.
        usual = np.average(alone_share, weights=alone)
        quality[alone_share < params.least_alone * usual] = 0
    quality[phrases.sizes > 1] *= params.phrase_weight
    quality[phrases.are_vague(space.analyser)] *= params.vague_weight
    return np.asarray(quality)


def _aloneness(phrases: Phrases, is_break: Array, params: Roles) -> Array:
    """For each use of a phrase, 1 if it is all that its title says, and 0 if it is part of a run.

    A run is a row of usable words and their links. A title of several speaks less for each.
    """
    titles = phrases.tokens.texts
    words = np.flatnonzero(phrases.usable)
    # Two usable words are of one run if nothing impassable stands between them.
    stretches = np.cumsum(~phrases.passable | (np.diff(titles, prepend=-1) != 0))[words]
    firsts = words[np.diff(stretches, prepend=-1) != 0]
    lasts = words[np.diff(stretches, append=-1) != 0]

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


def _choose(
    candidates: _Candidates, weights: Array, phrases: Phrases, params: Roles
) -> list[_Choice]:
    """Each is the phrase that does most for the titles which hold none of those before it."""
    scores_per_use = candidates.scores / (candidates.titles @ weights)
    is_left = np.ones(len(weights), bool)
    choices: list[_Choice] = []
    least_score = params.least_score * candidates.scores.max(initial=0)
    fewest_titles = max(
        params.least_share * len(weights), min(2, params.lone_title_share * len(weights))
    )
    while len(choices) < params.count:
        scores = scores_per_use * (candidates.titles @ (weights * is_left))
        scores[candidates.titles @ is_left < fewest_titles] = 0
        if scores.max(initial=0) <= least_score:
            break
        best = int(scores.argmax())
        scores_per_use[best] = 0
        phrase = int(candidates.phrases[best])
        # After "software engineer", a bare "engineer" would only gather what is left over.
        terms = phrases.terms_of(phrase)
        is_vaguer = any(terms < phrases.terms_of(choice.phrase) for choice in choices)
        if not is_vaguer:
            titles = candidates.titles[[best]].indices
            choices.append(_Choice(phrase, titles[is_left[titles]]))
            is_left[titles] = False
    return sorted(choices, key=lambda choice: -len(choice.titles))


def _words_of(role: int, words: Array, phrases: Phrases) -> Array:
    """Those of some one-word phrases that stand in the role."""
    terms = np.array(list(phrases.terms_of(role)), np.uint64)
    return np.asarray(words[np.isin(phrases.tokens.terms[phrases.examples[words]], terms)])


def _like_the_first(choices: list[_Choice], vectors: Array, params: Roles) -> Array:
    """The titles of the first role, and of those that are the same work by another name."""
    sums = [vectors[choice.titles].sum(axis=0, dtype=np.float32) for choice in choices]
    centres = unit_rows(np.array(sums))
    alike = np.flatnonzero(centres @ centres[0] >= params.same_work)
    return np.concatenate([choices[position].titles for position in (0, *alike)])
