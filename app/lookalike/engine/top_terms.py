"""The phrases of titles and texts that set each cluster apart."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from lookalike.documents import Document
from lookalike.engine.arrays import Array, Sparse, find
from lookalike.engine.cluster_params import TopTerms
from lookalike.engine.names import Names
from lookalike.engine.phrases import TEXT_BREAKS, Phrase, Phrases, telling_words, with_breaks
from lookalike.engine.space import Space
from lookalike.engine.votes import Votes, shares_elsewhere
from lookalike.engine.weights import Weights
from lookalike.text import asides

_LEAST_LOG_RATIO = 1e-3  # so that a lone cluster, too, has its phrases in order


def find_top_terms(
    documents: Sequence[Document], languages: list[str | None], votes: Votes, space: Space
) -> list[list[Phrase]]:
    """For each cluster of `votes`, which counts these documents, the best phrases first."""
    params = space.params.describing.top_terms
    phrases = _phrases_of(documents, languages, space)
    presence = phrases.presence(2 * len(documents))
    titles, texts = presence[: len(documents)], presence[len(documents) :]
    in_titles = _telling(votes.shares(titles), phrases, params)
    anywhere = _telling(votes.shares((titles + texts).sign()), phrases, params)

    worth = _worth(phrases, space.weights, params)
    title_worth = params.title_weight * np.clip(worth, params.least_title_worth, 1)
    title_worth[phrases.sizes > 1] *= params.title_phrase_weight
    scores = anywhere.multiply(worth**2) + in_titles.multiply(title_worth)
    is_vague = phrases.are_among(asides.ROLES, space.analyser)
    scores = scores.multiply(np.where(is_vague, params.vague_weight, 1)).tocsr()
    best = [_best(scores[[cluster]], phrases, params) for cluster in range(scores.shape[0])]
    return phrases.written(best, np.tile(votes.clusters, 2))


def _phrases_of(
    documents: Sequence[Document], languages: list[str | None], space: Space
) -> Phrases:
    """Of all the titles and then all the texts, without the names of companies and places."""
    analyser, params = space.analyser, space.params.describing.top_terms
    texts = [
        with_breaks(document.get(part) or "", TEXT_BREAKS, params.characters)
        for part in ("title", "text")
        for document in documents
    ]
    tokens = analyser.tokenise_texts(texts, languages * 2)
    names = Names(documents, analyser, languages)
    in_titles = names.in_titles(space.params.weighting.name_share)
    usable = telling_words(tokens, analyser, languages, np.append(in_titles, space.asides))
    in_text = np.flatnonzero(usable & (tokens.texts >= len(documents)))
    rows = tokens.texts[in_text] - len(documents)
    usable[in_text] = ~names.are_own(rows, tokens.terms[in_text])
    return Phrases(tokens, usable, params.most_words, least_uses=2)


def _telling(shares: Sparse, phrases: Phrases, params: TopTerms) -> Sparse:
    """From the share of each cluster that uses each phrase, how well the phrase marks the cluster.

    Class-based TF-IDF: share · log(share / the mean share in the other clusters), smoothed.
    """
    shares = shares.tocsr().sorted_indices().tocoo()
    inside = shares.data
    ratios = (inside + params.smoothing) / (shares_elsewhere(shares) + params.smoothing)
    scores = inside * np.maximum(np.log(ratios), _LEAST_LOG_RATIO)

    # "Machine" is only a fragment where most of its uses are "machine learning".
    row_keys = shares.row.astype(np.int64) * shares.shape[1]
    keys = row_keys + shares.col
    longer = np.flatnonzero(phrases.sizes[shares.col] > 1)
    for part in phrases.parts[shares.col[longer]].T:
        shorter = find(row_keys[longer] + part, keys)
        is_fragment = inside[longer] >= params.fragment_share * inside[shorter]
        scores[shorter[is_fragment]] *= params.fragment_weight
    return sparse.csr_array((scores, (shares.row, shares.col)), shape=shares.shape)


def _worth(phrases: Phrases, weights: Weights, params: TopTerms) -> Array:
    """The model's weight for each phrase's weightiest word, against that of a typical word."""
    features = find(phrases.tokens.terms[phrases.examples], weights.terms)
    worth = np.append(weights.scales, 0)[features]
    if not worth.any():
        return np.ones(len(worth))
    for size in range(2, phrases.sizes.max() + 1):
        chosen = phrases.sizes == size
        worth[chosen] = worth[phrases.parts[chosen]].max(axis=1)
    typical = np.median(worth[worth > 0])
    return np.asarray(np.clip(worth / typical, *params.worth_range))


def _best(scores: Sparse, phrases: Phrases, params: TopTerms) -> dict[int, float]:
    """The top phrases of one cluster and their scores, without near repeats."""
    order = np.argsort(-scores.data, kind="stable")[: params.candidates]
    ranked = dict(zip(scores.indices[order].tolist(), scores.data[order].tolist(), strict=True))
    terms = {phrase: phrases.terms_of(phrase) for phrase in ranked}
    best: dict[int, float] = {}
    for phrase, score in ranked.items():
        # "Site reliability engineer" stands in for "site" if it scores nearly as well.
        fuller = (other for other in ranked if terms[other] > terms[phrase])
        least = params.fuller_score * score
        chosen = next((other for other in fuller if ranked[other] >= least), phrase)
        if not any(_repeats(terms[chosen], terms[other]) for other in best):
            best[chosen] = score
        if len(best) == params.count:
            break
    return best


def _repeats(first: frozenset[int], second: frozenset[int]) -> bool:
    return 2 * len(first & second) > min(len(first), len(second))
