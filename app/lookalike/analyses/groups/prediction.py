"""How well the profiles predict something else about the groups, under cross-validation."""

from collections import Counter

import numpy as np

from lookalike.analyses.groups.profiles import Profiles
from lookalike.analyses.groups.results import BlockCost, Prediction
from lookalike.analyses.layout import principal_components
from lookalike.engine.arrays import Array

FOLDS = 5
REPEATS = 4
_PENALTIES = np.geomspace(1e-3, 1e3, 13)


def predict(profiles: Profiles, targets: dict[int, float | str], seed: int) -> Prediction:
    """`targets` holds a number or a label for at least FOLDS groups. All scores share the folds."""
    rows = sorted(targets)
    are_numbers = isinstance(targets[rows[0]], float)
    values = np.array([targets[row] if are_numbers else str(targets[row]) for row in rows])
    random = np.random.default_rng(seed)
    folds = [
        fold
        for _ in range(REPEATS)
        for fold in np.array_split(random.permutation(len(rows)), FOLDS)
    ]

    def score(points: Array | None) -> float:
        known = None if points is None else principal_components(points[rows], len(rows))
        guesses = np.concatenate([_guess(known, values, fold) for fold in folds])
        truths = values[np.concatenate(folds)]
        outcomes = np.abs(guesses - truths) if are_numbers else guesses == truths
        return round(float(outcomes.mean()), 4)

    whole = score(profiles.points())
    sign = 1 if are_numbers else -1
    lacking = {
        block: score(profiles.points(without=block) if len(profiles.blocks) > 1 else None)
        for block in profiles.blocks
    }
    return Prediction(
        metric="mean_absolute_error" if are_numbers else "accuracy",
        groups=len(rows),
        score=whole,
        baseline=score(None),
        without=[
            BlockCost(block=block, score=less, cost=round(sign * (less - whole), 4) + 0.0)
            for block, less in lacking.items()
        ],
    )


def _guess(points: Array | None, values: Array, held_out: Array) -> Array:
    """By ridge regression, tuned without the held-out groups. With no points, the baseline."""
    from sklearn.linear_model import RidgeCV

    taught = np.delete(values, held_out)
    are_numbers = values.dtype.kind == "f"
    if points is None or len(labels := np.unique(taught)) == 1:
        usual = taught.mean() if are_numbers else Counter(taught.tolist()).most_common(1)[0][0]
        return np.full(len(held_out), usual)
    wanted = taught if are_numbers else (taught[:, None] == labels).astype(float)
    ridge = RidgeCV(_PENALTIES).fit(np.delete(points, held_out, 0), wanted)
    guesses = ridge.predict(points[held_out])
    return np.asarray(guesses if are_numbers else labels[guesses.argmax(axis=1)])
