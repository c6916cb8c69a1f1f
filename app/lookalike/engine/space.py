"""The space in which documents are compared: what is learnt of a collection's words and places."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from lookalike.documents import Document
from lookalike.engine.analyser import Analyser
from lookalike.engine.arrays import Array, Sparse, Strings, find, map_chunks, row_chunks
from lookalike.engine.corpus import Corpus
from lookalike.engine.employers import Sample
from lookalike.engine.encodings import Encodings, quantise
from lookalike.engine.names import Names
from lookalike.engine.params import Params
from lookalike.engine.settings import Settings
from lookalike.engine.signals import TERM_SIGNALS, TITLE_SIGNALS, Learnt, Titles, Training
from lookalike.engine.terms import TermCounts
from lookalike.engine.weights import Weighted, Weights, is_of_title, learn_weights, listed_asides
from lookalike.facts.place import Geography
from lookalike.text.asides import NOISE, ROLES
from lookalike.text.tokens import WORD, kinds_of, with_kind

_FEWEST_OF_A_LANGUAGE = 5
_LANGUAGE_SAMPLE = 1000


@dataclass(frozen=True)
class Space:
    params: Params
    analyser: Analyser
    geography: Geography
    weights: Weights
    asides: Array  # the words whose letters are turned down, sorted
    learnt: dict[str, Learnt]  # by signal
    encoder: str | None = None  # the pretrained model behind the signal of that name
    change: float = 0.0  # the share of documents written or deleted since it was learnt

    @classmethod
    def learn(
        cls,
        corpus: Corpus,
        examples: Sequence[Document],
        settings: Settings,
        analyser: Analyser,
        params: Params,
        start: Callable[..., Future[Any]],
    ) -> tuple[Self, Encodings]:
        """Without a geography so far, and with the corpus's encodings.

        `examples` are some of the documents, whose titles show which words are names. The titles
        keep the interpreter busy, so `start` sets them going beside the linear algebra.
        """
        is_plain = settings.weighting == "plain"
        sample = Sample.of(corpus, params.weighting.sample_documents, params.employers)
        names = Names(examples, analyser).in_titles(params.weighting.name_share)
        asides = names[:0] if is_plain else np.append(names, listed_asides(analyser, corpus))
        weights = learn_weights(
            corpus, sample, asides, settings.weighting, settings.max_features, params.weighting
        )
        # "Assistant" tells little of a text, but it is half of a title.
        roles = analyser.terms_of(ROLES, corpus.facts["language"].decoded)
        aside_words = np.setdiff1d(asides[kinds_of(asides) == WORD], roles)
        space = cls(params, analyser, Geography(), weights, aside_words, {})
        of_titles = start(space._learn_titles, corpus.titles, corpus.languages())

        rows = weights.learnt_rows(sample.words)
        boilerplate = rows[:0]
        if not is_plain and rows.nnz:
            is_name = np.isin(with_kind(weights.terms, WORD), with_kind(names, WORD))
            names_work = is_of_title(weights.terms) & ~is_name
            boilerplate = sample.boilerplate(rows, names_work, params.employers)
            boilerplate = sparse.vstack([boilerplate, _language_habits(corpus, weights, analyser)])
        training = Training(corpus, weights, rows, sample.document_weights, boilerplate)
        learnt = {signal.name: signal.learn(training, params) for signal in TERM_SIGNALS}
        term_encodings = replace(space, learnt=learnt)._encode_terms(corpus.words)
        title_learnt, title_encodings = of_titles.result()
        return replace(space, learnt=learnt | title_learnt), term_encodings | title_encodings

    def encode(self, corpus: Corpus) -> Encodings:
        of_titles = self._encode_titles(corpus.titles.unpack(), corpus.languages())
        return self._encode_terms(corpus.words) | of_titles

    def clustering_vectors(self, vectors: Array) -> Array:
        scales = self.learnt["vector"].get("clustering_scales")
        return vectors if scales is None else quantise(vectors * scales)

    def knows_little_of(self, words: TermCounts) -> Array:
        """For each document, whether most of its words are not in the learnt vocabulary."""
        is_word = kinds_of(words.terms) == WORD
        is_unknown = is_word & (find(words.terms, self.weights.terms) < 0)
        uses = words.matrix.astype(np.float32)
        return np.asarray(uses @ is_unknown > uses @ is_word / 2)

    def _learn_titles(
        self, titles: Strings, languages: list[str | None]
    ) -> tuple[dict[str, Learnt], Encodings]:
        written, count = titles.unpack(), self.params.weighting.sample_documents
        sample = self._titles(written[:count], languages[:count])
        tried = {signal.name: signal.learn(sample, self.params) for signal in TITLE_SIGNALS}
        learnt = {name: each for name, each in tried.items() if each is not None}
        return learnt, replace(self, learnt=learnt)._encode_titles(written, languages)

    def _encode_terms(self, words: TermCounts) -> Encodings:
        features = self.weights.features_of(words.terms)
        if len(chunks := row_chunks(len(words))) == 1:
            return self._encode_weighted(self.weights.apply(words, features))
        work = (self.weights.apply(words.take(rows), features) for rows in chunks)
        return Encodings.stack(map_chunks(self._encode_weighted, work))

    def _encode_weighted(self, weighted: Weighted) -> Encodings:
        return Encodings.of(
            {
                signal.name: signal.encode(weighted, self.learnt[signal.name], self.params)
                for signal in TERM_SIGNALS
            }
        )

    def _encode_titles(self, written: list[bytes], languages: list[str | None]) -> Encodings:
        """In one thread, as several could only take turns."""
        signals = [signal for signal in TITLE_SIGNALS if signal.name in self.learnt]
        parts = []
        for rows in row_chunks(len(written)):
            titles = self._titles(written[rows], languages[rows])
            encoded = {
                signal.name: signal.encode(titles, self.learnt[signal.name], self.params)
                for signal in signals
            }
            parts.append(Encodings.of(encoded))
        return Encodings.stack(parts)

    def _titles(self, titles: list[bytes], languages: list[str | None]) -> Titles:
        tokens = self.analyser.tokenise_texts([title.decode() for title in titles], languages)
        is_aside = find(tokens.terms, self.asides) >= 0
        scales = np.where(is_aside, self.params.likeness.aside_letters, 1).astype(np.float32)
        scales[np.isin(tokens.terms, self.analyser.terms_of(NOISE))] = 0
        return Titles(tokens, scales, len(titles))


def _language_habits(corpus: Corpus, weights: Weights, analyser: Analyser) -> Sparse:
    """A row for each lesser language: the mean of its documents.

    Their vectors would otherwise all be alike, as their few axes tell only the language.
    """
    column = corpus.facts["language"]
    means = [sparse.csr_array((0, len(weights.terms)), dtype=np.float32)]
    for code, language in enumerate(column.decoded):
        rows = np.flatnonzero(column.codes == code)[:_LANGUAGE_SAMPLE]
        if language not in (None, analyser.language) and len(rows) >= _FEWEST_OF_A_LANGUAGE:
            mean = weights.learnt_rows(corpus.words.take(rows)).mean(axis=0)
            means.append(sparse.csr_array(mean[None].astype(np.float32)))
    return sparse.vstack(means)
