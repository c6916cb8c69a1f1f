import numpy as np
import pytest

from lookalike.engine.analyser import Analyser
from lookalike.engine.corpus import Corpus
from lookalike.engine.employers import Sample
from lookalike.engine.params import Params
from lookalike.engine.weights import learn_weights

ENGLISH = "We are looking for a welder to join the team and work with our customers"
SPANISH = "Buscamos un cocinero con experiencia para nuestro restaurante en el centro de la ciudad"


def idf(word, language, english, spanish):
    texts = [ENGLISH] * english + [SPANISH] * spanish
    analyser, params = Analyser(), Params()
    corpus = Corpus.of([{"id": str(row), "text": text} for row, text in enumerate(texts)], analyser)
    sample = Sample.of(corpus, 10, params.employers)
    weights = learn_weights(corpus, sample, np.zeros(0, np.uint64), "plain", 99, params.weighting)
    [term] = analyser.tokeniser_of(language)([word]).terms
    return weights.scales[weights.terms == term].item()


def test_a_word_is_as_rare_as_it_is_in_its_own_language():
    assert idf("experiencia", "es", english=400, spanish=60) == pytest.approx(1)
    assert idf("welder", "en", english=400, spanish=60) == pytest.approx(1)


def test_a_language_of_few_documents_counts_as_fifty():
    assert idf("experiencia", "es", english=400, spanish=4) == pytest.approx(np.log(51 / 5) + 1)
    assert idf("experiencia", "es", english=6, spanish=4) == pytest.approx(np.log(11 / 5) + 1)
