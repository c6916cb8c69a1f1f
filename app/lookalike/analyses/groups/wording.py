"""The text block: what a group's documents say, category by category."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse

from lookalike.analyses.bags import Bags, plain_weights
from lookalike.analyses.groups.features import Features
from lookalike.analyses.groups.measures import OTHER, Measures
from lookalike.analyses.groups.options import GroupOptions
from lookalike.analyses.lda import Report, TopicModel, usual_topic_count
from lookalike.analyses.params import LDA, PAPER_TOPICS, PROFILING
from lookalike.engine.arrays import Array, Sparse, commonest, row_chunks, unit_rows
from lookalike.engine.projection import main_axes

_TOPIC_WORDS = 4


def text_features(
    measures: Measures, members: Sparse, groups: int, options: GroupOptions, report: Report
) -> Iterator[Features]:
    if measures.bags is None or not measures.bags.spellings:
        return
    sections = _sections(measures, groups)
    vectors = _vectors(measures.bags) if options.text == "vectors" else None
    for done, (name, rows) in enumerate(sections.items()):
        weight = len(rows) / members.shape[1]
        if vectors is not None:
            yield Features.of("text", {}, members[:, rows], vectors[rows], weight)
            continue
        bags = paper_words(measures.bags.with_documents(rows))
        if not bags.spellings:
            continue
        affordable = max(
            usual_topic_count(len(rows)), len(rows) // PAPER_TOPICS.documents_per_topic
        )
        report_part = partial(_report_part, report, done, len(sections))
        model = TopicModel.fit(
            bags.words, min(options.topics, affordable), options.seed, report_part
        )
        named = {}
        for topic, columns in enumerate(model.top_columns()):
            words = ", ".join(bags.spellings[column] for column in columns[:_TOPIC_WORDS])
            named[f"topic:{name}:{topic}"] = f'share of the topic "{words}"'
        mixtures = model.mixtures(bags.words.matrix)
        yield Features.of("text", named, members[:, rows], mixtures, weight, is_share=True)


def _report_part(report: Report, part: int, parts: int, done: float) -> None:
    report((part + done) / parts)


def _sections(measures: Measures, groups: int) -> dict[str, Array]:
    """The rows of each category that has enough documents; all the rest make one more."""
    categories, names = measures.categories, measures.category_names
    sizes = np.bincount(categories)
    enough = max(PROFILING.section_documents, PROFILING.section_documents_per_group * groups)
    eligible = (sizes >= enough) & (np.array(names) != OTHER)
    alone = commonest(sizes, eligible, PROFILING.most_sections)
    sections = {names[category]: np.flatnonzero(categories == category) for category in alone}
    rest = np.flatnonzero(~np.isin(categories, alone))
    return sections | {OTHER: rest} if len(rest) else sections


def paper_words(bags: Bags) -> Bags:
    """Long words that are neither rare nor the commonest. A script without case has short words."""
    is_long = [
        len(word) >= PAPER_TOPICS.shortest_word or word.upper() == word for word in bags.spellings
    ]
    documents = bags.words.document_frequencies()
    eligible = np.array(is_long) & (documents >= PAPER_TOPICS.fewest_documents)
    uses = bags.words.matrix.sum(axis=0).astype(np.int64)
    eligible[commonest(uses, eligible, PAPER_TOPICS.commonest_words)] = False
    return bags.with_words(commonest(documents, eligible, LDA.most_terms))


def _vectors(bags: Bags) -> Array:
    """Each document's TF-IDF on the main axes, at length 1. The first rows are a random sample."""
    uses = bags.words.document_frequencies()
    words = bags.with_words(commonest(uses, uses > 0, PROFILING.most_terms)).words
    weights = plain_weights(words)
    chunks = [weights.learnt_rows(words.take(rows)) for rows in row_chunks(len(words))]
    rows = sparse.vstack(chunks, format="csr")
    sample = rows[: PROFILING.sample_documents]
    return unit_rows(rows @ main_axes(sample, PROFILING.dimensions, PROFILING.power_iterations))
