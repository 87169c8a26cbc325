"""Kernels that are definite on any few hundred samples taken at even steps, and not on them all."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from qpdsl import QpdslError, svm
from tests.svm.primals import C_SVM, F

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.uniform(size=(1500, 2)), RANDOM.choice([-1, 1], 1500)
SQUARES = cdist(X, X, "sqeuclidean")


def is_definite(gram):
    return np.linalg.eigvalsh(gram - gram.mean(0) - gram.mean(1)[:, None] + gram.mean())[0] > -1e-3


@pytest.mark.parametrize(
    ("kernel", "gram"),
    [
        ("exp(-(||u - v|| / 0.006)^4)", lambda: np.exp(-((SQUARES / 0.006**2) ** 2))),
        ("exp(-10^8 ||u - v||^2) - u'v / 80", lambda: np.exp(-1e8 * SQUARES) - X @ X.T / 80),
    ],
    ids=["among close samples", "spread over all"],
)
def test_a_written_kernel_is_refused(kernel, gram):
    gram = gram()
    assert all(is_definite(gram[k::3, k::3]) for k in range(3)) and not is_definite(gram)
    with pytest.raises(QpdslError, match="no feature map"):
        svm.MachineClassifier(f"{C_SVM}\nwhere K(u, v) = {kernel}{F}").fit(X, Y)


def test_one_pair_among_thousands_of_support_vectors_is_found():
    gram = np.eye(2400)
    gram[10, 1703] = gram[1703, 10] = 1.5
    with pytest.warns(UserWarning, match="not positive semidefinite"):
        svm.SVC(kernel="precomputed").fit(gram, np.arange(2400) % 2)


def test_negative_curvature_along_the_solution_is_found():
    """Noise has no structure that neighbours or landmarks could show."""
    noise = np.random.default_rng(1).normal(0, 0.014, SQUARES.shape)
    gram = np.eye(len(X)) + noise + noise.T
    assert all(is_definite(gram[k::3, k::3]) for k in range(3)) and not is_definite(gram)
    with pytest.warns(UserWarning, match="not positive semidefinite"):
        svm.SVC(kernel="precomputed", C=1000).fit(gram, Y)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "gram",
    [np.exp(-SQUARES).astype(np.float32), -np.sqrt(SQUARES)],
    ids=["rounded", "definite only where the sum is zero"],
)
def test_a_sound_kernel_passes(gram):
    assert svm.SVC(kernel="precomputed").fit(gram, X[:, 0] > 0.5).score(gram, X[:, 0] > 0.5) > 0.95
