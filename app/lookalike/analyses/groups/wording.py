"""The text block: what a group's posts say, category by category."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from lookalike.analyses.bags import Bags, document_frequencies
from lookalike.analyses.groups.features import Features
from lookalike.analyses.groups.options import GroupOptions
from lookalike.analyses.groups.posts import OTHER, Posts
from lookalike.analyses.topics import MOST_TERMS, fit_topics, usual_topic_count
from lookalike.engine.arrays import Array, Sparse, commonest, row_chunks, unit_rows

DIMENSIONS = 64
_SAMPLE_POSTS = 50_000
_POWER_ROUNDS = 15  # with the usual 5, the last axes depend on the seed, and so do the clusters

# A category's words stand alone if it has this many posts in all, and this many for the average group.
_ENOUGH_POSTS = (100, 10)
_MOST_CATEGORIES = 20

# The paper's vocabulary.
_SHORTEST_WORD = 5
_FEWEST_POSTS = 10
_COMMONEST_WORDS = 20


def text_features(
    posts: Posts,
    members: Sparse,
    groups: int,
    options: GroupOptions,
    report: Callable[[float], None],
) -> Iterator[Features]:
    if posts.words is None or not len(posts.words.terms):
        return
    sections = _sections(posts, groups)
    vectors = _project(posts.words.counts, options.seed) if options.text == "vectors" else None
    for place, (name, rows) in enumerate(sections.items()):
        mean_of = partial(
            Features.of, "text", members=members[:, rows], weight=len(rows) / members.shape[1]
        )
        if vectors is not None:
            yield mean_of(named={}, values=vectors[rows])
        elif len((bags := paper_words(posts.words.with_documents(rows))).terms):
            k = min(options.topics, max(usual_topic_count(len(rows)), len(rows) // 20))
            topics = fit_topics(
                bags, k, options.seed, partial(_report_part, report, place, len(sections))
            )
            named = {
                f"topic:{name}:{number}": f'share of the topic "{", ".join(t["term"] for t in top[:4])}"'
                for number, top in enumerate(topics.top_terms)
            }
            yield mean_of(named=named, values=topics.mixtures(bags.counts), is_share=True)


def _report_part(report: Callable[[float], None], part: int, parts: int, done: float) -> None:
    report((part + done) / parts)


def _sections(posts: Posts, groups: int) -> dict[str, Array]:
    """The posts of each category that has enough of them; all the rest make one more."""
    sizes = np.bincount(posts.categories)
    enough = sizes >= max(_ENOUGH_POSTS[0], _ENOUGH_POSTS[1] * groups)
    alone = commonest(sizes, enough & (np.array(posts.category_names) != OTHER), _MOST_CATEGORIES)
    sections = {
        posts.category_names[place]: np.flatnonzero(posts.categories == place) for place in alone
    }
    rest = np.flatnonzero(~np.isin(posts.categories, alone))
    return sections | {OTHER: rest} if len(rest) else sections


def paper_words(bags: Bags) -> Bags:
    """Long words that are neither rare nor the commonest. Scripts without case write whole words in few signs."""
    long = np.array(
        [len(word) >= _SHORTEST_WORD or word.upper() == word for word in bags.spellings]
    )
    uses = document_frequencies(bags.counts)
    eligible = long & (uses >= _FEWEST_POSTS)
    eligible[commonest(bags.counts.sum(axis=0).astype(np.int64), eligible, _COMMONEST_WORDS)] = (
        False
    )
    return bags.with_words(commonest(uses, eligible, MOST_TERMS))


def _project(counts: Sparse, seed: int) -> Array:
    """Each post's TF-IDF on the main axes of a sample, at length 1."""
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.utils.extmath import randomized_svd

    uses = document_frequencies(counts)
    counts = counts[:, commonest(uses, uses > 0, 2 * MOST_TERMS)]
    sample = counts[
        np.random.default_rng(seed).permutation(counts.shape[0])[:_SAMPLE_POSTS]
    ].astype(np.float32)
    weights = TfidfTransformer(sublinear_tf=True).fit(sample)
    axes = randomized_svd(
        weights.transform(sample),
        DIMENSIONS,
        n_oversamples=16,
        n_iter=_POWER_ROUNDS,
        random_state=seed,
    )[2]
    chunks = (
        weights.transform(counts[rows].astype(np.float32)) for rows in row_chunks(counts.shape[0])
    )
    return np.vstack([unit_rows(chunk @ axes.T) for chunk in chunks])
