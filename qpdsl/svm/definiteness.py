"""Whether a kernel has β'Kβ ≥ 0 wherever Σβ = 0, at far less cost than factoring its matrix.

Each test looks at some of the directions β, so a no is certain and a yes is not.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from qpdsl.svm.errors import EstimatorError
from qpdsl.svm.kernels import Floats, Positions, Samples

BLOCK = 512
FEW_BLOCKS = 4
"""Among so few, looking at every pair of samples costs about what the blocks themselves do."""
LANDMARKS = 32
ROUNDING = 1e-6
ASYMMETRY = 1e-2
"""More than rounding explains. On such a matrix SMO may never end."""


def definite_in_blocks(samples: Samples) -> bool:
    """Tests every direction within blocks that together hold every sample."""
    return samples.definite or all(_is_definite(samples[part]) for part in _parts(len(samples)))


def definite_across_blocks(samples: Samples, support: Positions, coefficients: Floats) -> bool:
    """Tests what blocks thin out: samples that lie close, and directions in which all take part.

    This takes the kernel at every pair. So of many samples it takes the support vectors, whose
    rows training has paid for once already, and to which negative curvature draws the solver.
    The rows of `coefficients`, with a column a support vector, are the directions that it took.
    """
    if samples.definite or len(samples) <= BLOCK:
        return True
    if len(samples) > FEW_BLOCKS * BLOCK:
        samples, support = samples[support], np.arange(len(support))
    if len(samples) <= BLOCK:
        return definite_in_blocks(samples)
    taken = np.zeros((len(coefficients), len(samples)))
    taken[:, support] = coefficients
    least, nearest = _survey(samples, _broad_directions(samples, taken))
    return least >= -ROUNDING * len(samples) / math.sqrt(BLOCK) and all(
        _is_definite(samples[block]) for block in _neighbourhoods(nearest)
    )


def _parts(count: int) -> list[Positions]:
    parts = math.ceil(count / BLOCK)
    return [np.arange(k, count, parts) for k in range(parts)]


def _is_definite(samples: Samples) -> bool:
    gram = samples.against(samples)
    largest = np.abs(gram).max()
    if np.abs(gram - gram.T).max() > ASYMMETRY * largest:
        raise EstimatorError("the kernel matrix is not symmetric", hint="use (K + K') / 2")
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    gram.flat[:: len(gram) + 1] += ROUNDING * math.sqrt(len(gram)) * largest or 1.0
    try:
        np.linalg.cholesky(gram)
    except np.linalg.LinAlgError:
        return False
    return True


def _survey(samples: Samples, directions: Floats) -> tuple[float, Positions]:
    """The least curvature in the span of the directions, in units of the kernel's largest entry,
    and each sample's nearest other in feature space."""
    count, diagonal = len(samples), samples.diagonal()
    curvatures, largest = np.zeros((directions.shape[1],) * 2), 0.0
    nearest, distances = np.arange(count), np.full(count, np.inf)

    def meet(some: Positions, others: Positions, squares: Floats) -> None:
        best = squares.argmin(axis=1)
        closer = (found := squares[np.arange(len(some)), best]) < distances[some]
        nearest[some[closer]], distances[some[closer]] = others[best[closer]], found[closer]

    for rows, columns in combinations_with_replacement(_parts(count), 2):
        tile = samples[rows].against(samples[columns])
        largest = max(largest, tile.max(), -tile.min())
        # A tile off the diagonal stands for its mirror image too.
        copies = 1 if rows is columns else 2
        curvatures += copies * (directions[rows].T @ tile @ directions[columns])
        squares = diagonal[rows, None] - 2 * tile + diagonal[columns]
        if rows is columns:
            np.fill_diagonal(squares, np.inf)
        meet(rows, columns, squares)
        meet(columns, rows, squares.T)
    return np.linalg.eigvalsh(curvatures + curvatures.T)[0] / (2 * largest or 1), nearest


def _broad_directions(samples: Samples, taken: Floats) -> Floats:
    """Orthonormal columns that add up to 0, from those taken and the kernel's rows at landmarks.

    A row's peak, at and near its landmark, would drown what the other samples share, and is cut.
    """
    landmarks = np.random.default_rng(0).choice(len(samples), LANDMARKS, replace=False)
    rows = samples[landmarks].against(samples)
    rows = rows.clip(*np.quantile(rows, (0.25, 0.75), axis=1, keepdims=True))
    return np.linalg.qr(np.vstack([np.ones(len(samples)), taken, rows]).T)[0][:, 1:]


def _neighbourhoods(nearest: Positions) -> Iterator[Positions]:
    """Blocks in which each sample has its nearest, and chains of such samples stay together."""
    count = len(nearest)
    links = csr_array((np.ones(count), (np.arange(count), nearest)), (count, count))
    order = np.argsort(connected_components(links, directed=False)[1], kind="stable")
    for some in np.array_split(order, math.ceil(count / BLOCK)):
        yield np.union1d(some, nearest[some])
