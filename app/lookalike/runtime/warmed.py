"""Importing this loads the compiled loops and the language model, for every task forked later."""

import numpy as np

from lookalike.engine.analyser import Analyser
from lookalike.engine.corpus import Corpus

_AD = {"id": "", "title": "Koch", "text": "Wir suchen einen Koch für unser Haus", "city": "Bonn"}

Corpus.join([Corpus.of([_AD], Analyser())], np.arange(1)).words.document_frequencies()
