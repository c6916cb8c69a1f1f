"""Adding the encoder's signal to a fitted model, which serves by its words without it."""

from dataclasses import replace

import numpy as np

from lookalike.engine.arrays import Array, row_chunks
from lookalike.engine.cells import Cells
from lookalike.engine.encoder import TitleVectors, as_encoded, encode
from lookalike.engine.encodings import quantise
from lookalike.engine.model import Model
from lookalike.engine.signals import TitleMeaning
from lookalike.engine.space import Space

SIGNAL = TitleMeaning.name

# All job titles are somewhat alike to an encoder, so their mean is taken away. These join a
# collection's own, so that a board of one trade does not lose what its titles have in common.
_USUAL_TITLES = (
    """
accountant, nurse, software engineer, truck driver, teacher, chef, sales representative, cleaner,
electrician, lawyer, warehouse worker, receptionist, graphic designer, project manager, mechanic,
research scientist, security guard, marketing manager, social worker, shop assistant, farm worker,
hr specialist, doctor, construction worker, financial analyst, hairdresser, journalist, pilot
""".replace("\n", " ")
    .strip()
    .split(", ")
)


def titles_of(model: Model) -> list[str]:
    """As they are encoded: one for each row of its segments, and then the usual ones."""
    titles = [title for segment in model.segments for title in segment.corpus.titles.unpack()]
    encoded = {title: as_encoded(title.decode()) for title in set(titles)}
    return [*map(encoded.__getitem__, titles), *_USUAL_TITLES]


def with_meanings(model: Model, titles: list[str], known: TitleVectors | None) -> Model:
    """`titles` are the model's `titles_of`. Without known vectors, the signal is taken out.

    The segment under an overlay must have the signal as it should be, since it is not saved again.
    """
    space, segment = model.space, model.segments[-1]
    if model.overlay is not None and model.overlay.segment is None:
        return model
    learnt = {name: state for name, state in space.learnt.items() if name != SIGNAL}
    dense = {name: vectors for name, vectors in segment.encodings.dense.items() if name != SIGNAL}
    encoder = None
    if known is not None and len(known.keys):
        encoder, positions = known.encoder, known.positions(titles)
        # A kept space keeps its mean too, so that lists stay as they were.
        kept = space.learnt.get(SIGNAL) if space.encoder == encoder else None
        learnt[SIGNAL] = kept or {"mean": _mean(known, positions, space)}
        rows, mean = positions[: -len(_USUAL_TITLES)][-len(segment) :], learnt[SIGNAL]["mean"]
        centred = [_centred(known.vectors[rows[chunk]], mean) for chunk in row_chunks(len(rows))]
        dense[SIGNAL] = np.concatenate(centred)
        dense[SIGNAL][rows < 0] = 0
    elif space.encoder is None:
        return model
    encodings = replace(segment.encodings, dense=dense)
    cells = Cells.of(encodings, segment.cells.row_starts)
    segment = replace(segment, encodings=encodings, cells=cells)
    if model.overlay is not None:
        return replace(model, overlay=replace(model.overlay, segment=segment))
    return replace(model, space=replace(space, learnt=learnt, encoder=encoder), segment=segment)


def meaning_of(space: Space, text: str) -> Array | None:
    """The vector of a title or a search. It calls the encoder."""
    if space.encoder is None or not (title := as_encoded(text)):
        return None
    return np.asarray(_centred(encode(space.encoder, [title]), space.learnt[SIGNAL]["mean"])[0])


def _mean(known: TitleVectors, positions: Array, space: Space) -> Array:
    usual = len(_USUAL_TITLES)
    own = np.unique(positions[:-usual][positions[:-usual] >= 0])
    prior = np.resize(positions[-usual:], space.params.likeness.usual_titles)
    chosen = np.append(own, prior[prior >= 0])
    total = known.vectors[chosen].sum(axis=0, dtype=np.float64)
    return np.asarray(total / max(len(chosen), 1), np.float32)


def _centred(vectors: Array, mean: Array) -> Array:
    return quantise(vectors - mean)
