import numpy as np

from lookalike.compiled import compiled, join_runs


def test_runs_are_chosen_across_arrays_and_looked_up_in_their_tables():
    sources = [np.array([1, 2, 3]), np.zeros(0, int), np.array([0, 1, 1])]
    bounds = [np.array([0, 2, 2, 3]), np.array([0]), np.array([0, 1, 3])]
    tables = [None, None, np.array([70, 80])]
    joined, new_bounds = join_runs(sources, bounds, np.array([4, 1, 0, 3]), np.int16, tables)
    assert joined.tolist() == [80, 80, 1, 2, 70]
    assert new_bounds.tolist() == [0, 2, 2, 4, 5]


def test_a_loop_with_nowhere_to_be_cached_still_compiles():
    namespace = {}
    exec("def double(number): return 2 * number", namespace)  # It has no file to be cached beside.
    assert compiled(namespace["double"])(4) == 8
