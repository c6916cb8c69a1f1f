"""A collection's topics: LDA on its words and phrases, without the boilerplate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from lookalike.analyses import boilerplate
from lookalike.analyses.bags import Bags, meaningful, plain_weights
from lookalike.analyses.collocations import Collocations
from lookalike.analyses.lda import Report, TopicModel
from lookalike.analyses.params import LDA, READING
from lookalike.analyses.witnesses import witnesses_among
from lookalike.documents import Document
from lookalike.engine.analyser import Analyser
from lookalike.engine.arrays import Array, Sparse, commonest
from lookalike.engine.hashes import find_hashes
from lookalike.engine.phrases import BREAK, with_breaks
from lookalike.engine.terms import TermCounts
from lookalike.text.tokens import Tokens

# Function words and boilerplate are about two thirds of what is read.
_SAMPLE_TOKENS = 3 * LDA.sample_words


@dataclass(frozen=True)
class Topics:
    """It holds hashes of words, and none of their spellings."""

    collocations: Collocations
    model: TopicModel
    shown: Array  # the model's topics but those that soak up boilerplate

    def mixtures_of(self, documents: Sequence[Document], analyser: Analyser) -> Array:
        """Documents × topics. A row sums to 1, or to 0 if the topics know none of its words."""
        tokens = meaningful(self.collocations.join(_tokens(documents, analyser)))
        columns = find_hashes(tokens.terms, self.model.terms)
        uses = (self.model.terms, columns[columns >= 0], tokens.texts[columns >= 0])
        words = TermCounts.count([uses], len(documents))
        mixed = self.model.mixtures(words.matrix)[:, self.shown]
        has_words = np.diff(words.row_starts) > 0
        least = LDA.least_weight * mixed.sum(axis=1)
        mixed[mixed < np.minimum(least, mixed.max(axis=1))[:, None]] = 0
        return np.asarray(mixed / mixed.sum(axis=1, keepdims=True) * has_words[:, None])


class Learnt(NamedTuple):
    topics: Topics
    described: list[dict[str, Any]]
    witnesses: list[list[str]]  # of each term that is shown


def learn_topics(
    batches: Iterable[Sequence[Document]],
    analyser: Analyser,
    k: int,
    seed: int,
    report: Report = lambda _: None,
) -> Learnt | None:
    """From the first of some documents in random order. None if no word recurs."""
    ids, titles, tokens = _sample(batches, analyser)
    tokens = boilerplate.without_repeats(tokens)
    least = int(np.clip(READING.least_share * len(ids), *READING.least_documents))
    collocations = Collocations.learn(tokens, len(ids), max(least, READING.least_phrase_documents))
    bags = _topical(Bags.join([Bags.of(collocations.join(tokens), len(ids))]), least)
    if not bags.spellings:
        return None
    model, shown = _fit(bags.words, _title_rows(titles, analyser), k, seed, report)
    described = _describe(model, shown, bags.spellings)
    terms = (each["term"] for topic in described for each in topic["top_terms"])
    witnesses = [witnesses_among(rows, ids) for rows in bags.rows_using(terms)]
    return Learnt(Topics(collocations, model, shown), described, witnesses)


def _fit(
    words: TermCounts, titles: Sparse, k: int, seed: int, report: Report
) -> tuple[TopicModel, Array]:
    """A model, and its k topics that are about the work.

    What any employer may say, in any language, gathers in topics that tell nothing of an ad's
    title. A rough fit counts them, and the real one gets that many topics more.
    """
    titled = words.take(slice(titles.shape[0])).matrix
    trial = TopicModel.fit(words, k + LDA.trial_spare_topics, seed, sweeps=LDA.trial_sweeps)
    evidence = _title_evidence(trial.mixtures(titled), titles)
    spare = int(np.count_nonzero(evidence < LDA.boilerplate_share * np.median(evidence)))
    model = TopicModel.fit(words, k + spare, seed, report)
    evidence = _title_evidence(model.mixtures(titled), titles)
    return model, np.sort(np.argsort(-evidence, kind="stable")[:k])


def _title_evidence(mixtures: Array, titles: Sparse) -> Array:
    """For each topic, the squared distance of its mean title from that of all, beyond chance."""
    votes = mixtures / mixtures.sum(axis=0)
    gaps = votes.T @ titles - titles.mean(axis=0)
    chance = (votes**2).T @ titles.power(2).sum(axis=1)
    return np.asarray(np.maximum((gaps**2).sum(axis=1) - chance, 0))


def _title_rows(titles: list[str], analyser: Analyser) -> Sparse:
    titles = titles[: LDA.title_documents]
    words = TermCounts.of_words(meaningful(analyser.tokeniser(titles)), len(titles))
    return plain_weights(words).learnt_rows(words)


def _sample(
    batches: Iterable[Sequence[Document]], analyser: Analyser
) -> tuple[list[str], list[str], Tokens]:
    """The ids, titles and tokens of as many documents as LDA can use."""
    ids: list[str] = []
    titles: list[str] = []
    parts = [_tokens([], analyser)]
    for batch in batches:
        tokens = _tokens(batch, analyser)
        parts.append(replace(tokens, texts=tokens.texts + len(ids)))
        ids += [document["id"] for document in batch]
        titles += [document.get("title") or "" for document in batch]
        if sum(len(part.terms) for part in parts) >= _SAMPLE_TOKENS:
            break
    return ids, titles, Tokens.merge(parts)


def _tokens(documents: Sequence[Document], analyser: Analyser) -> Tokens:
    """With a stop word wherever a phrase cannot go on."""

    def marked(text: str | None) -> str:
        return f"{with_breaks(text or '', characters=READING.most_characters)} {BREAK}"

    broken = [
        document | {part: marked(document.get(part)) for part in ("title", "text")}
        for document in documents
    ]
    languages = analyser.languages(documents)
    tokens = analyser.tokenise(broken, languages).together
    return boilerplate.without_asides(tokens, documents, analyser, languages)


def _topical(bags: Bags, least_documents: int) -> Bags:
    """Without the rare terms, and without those that most documents use."""
    uses = bags.words.document_frequencies()
    most_documents = max(LDA.common_share * len(bags.words), LDA.common_documents)
    eligible = (uses >= least_documents) & (uses <= most_documents)
    return bags.with_words(
        commonest(uses, eligible if eligible.any() else uses > 0, LDA.most_terms)
    )


def _describe(model: TopicModel, shown: Array, spellings: list[str]) -> list[dict[str, Any]]:
    top_columns = model.top_columns()
    described = []
    for number, topic in enumerate(shown.tolist()):
        columns = top_columns[topic]
        terms = [spellings[column] for column in columns.tolist()]
        weights = model.probabilities[columns, topic].astype(float).round(5).tolist()
        top = [
            {"term": term, "weight": weight} for term, weight in zip(terms, weights, strict=True)
        ]
        label = ", ".join(terms[: LDA.label_terms])
        share = round(float(model.shares[topic] / model.shares[shown].sum()), 4)
        described.append({"id": number, "label": label, "share": share, "top_terms": top})
    return described
