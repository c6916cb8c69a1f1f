import numpy as np
import pytest
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from lookalike.engine.products import squared_lengths, times
from lookalike.engine.projection import main_axes


def random_rows(shape, density=0.2):
    return sparse.random_array(shape, density=density, format="csr", dtype=np.float32, rng=0)


@pytest.mark.parametrize("shape", [(0, 5), (1, 1), (40, 9), (7, 60)])
def test_the_product_is_scipys(shape):
    rows = random_rows(shape)
    dense = np.random.default_rng(0).standard_normal((19, shape[1]), np.float32).T
    assert times(rows, dense) == pytest.approx(rows @ dense, abs=1e-5)


def test_squared_lengths_by_hand():
    rows = sparse.csr_array([[1.0, 2], [0, 0], [0, 3]])
    other = sparse.csr_array([[1.0, 0, 1], [1, 2, 0]])
    assert squared_lengths(rows, other).tolist() == [3**2 + 4**2 + 1, 0, 3**2 + 6**2]


@pytest.mark.parametrize("shape", [(60, 200), (200, 60), (12, 30)])
def test_the_main_axes_are_scikit_learns(shape):
    rows = random_rows(shape)
    expected = randomized_svd(rows, 8, n_oversamples=16, n_iter=3, random_state=0)[2]
    assert main_axes(rows, 8, 3) == pytest.approx(expected.T, abs=1e-3)
