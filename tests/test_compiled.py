import numpy as np

from lookalike.compiled import join_runs


def test_runs_are_chosen_across_arrays_and_looked_up_in_their_tables():
    sources = [np.array([1, 2, 3]), np.zeros(0, int), np.array([0, 1, 1])]
    bounds = [np.array([0, 2, 2, 3]), np.array([0]), np.array([0, 1, 3])]
    tables = [None, None, np.array([70, 80])]
    joined, new_bounds = join_runs(sources, bounds, np.array([4, 1, 0, 3]), np.int16, tables)
    assert joined.tolist() == [80, 80, 1, 2, 70]
    assert new_bounds.tolist() == [0, 2, 2, 4, 5]
