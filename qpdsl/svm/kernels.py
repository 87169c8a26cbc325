"""Samples together with their kernel, which give the kernel matrix a tile at a time."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import _safe_indexing
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import _num_samples

from qpdsl.ir.standard_form import dense
from qpdsl.svm import tiles
from qpdsl.svm.errors import EstimatorError

Floats = NDArray[Any]
"""Doubles, or singles in a tile of the kernel."""
Positions = NDArray[np.signedinteger[Any]]

DENSE_ENOUGH = 0.08
"""Sparse samples with this share of non-zeros are quicker to multiply as a dense array."""
SINGLE_EXPONENT = 300.0
"""The largest γ‖x‖² for single precision, where rounding it costs a Gaussian five digits."""
SINGLE_RANGE = 1e25


class Kernel(NamedTuple):
    """One of the kernels of `templates.catalogue`, with its parameters."""

    name: str
    gamma: float = 1.0
    coef0: float = 0.0
    degree: int = 3


def dense_if_quicker(x: Any) -> Any:
    return x.toarray() if sparse.issparse(x) and x.nnz >= DENSE_ENOUGH * math.prod(x.shape) else x


class Samples(ABC):
    """Some samples, indexed by a slice or by positions."""

    dtype: Any = np.float64
    threadsafe = True

    @property
    def linear(self) -> bool:
        """Whether the kernel is u'v, so that sums of its rows go through a weight vector."""
        return False

    @property
    def definite(self) -> bool:
        """Whether the kernel is positive semidefinite whatever the samples."""
        return False

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, which: slice | Positions) -> Self: ...

    @abstractmethod
    def alike(self, x: Any) -> Self:
        """Other samples, fit to stand against these."""

    @abstractmethod
    def against(self, columns: Self) -> Floats:
        """A new C-ordered array of the kernel: a row for each of these, a column for each other."""

    @property
    @abstractmethod
    def cost(self) -> float:
        """The rough cost of an entry, in nanoseconds. Only its ratio to other costs matters."""

    def work(self, columns: Samples) -> float:
        """The cost of their kernel matrix with the columns, as far as threads can share it."""
        return len(self) * len(columns) * self.cost * self.threadsafe

    def diagonal(self) -> Floats:
        parts = (self[start : start + 64] for start in range(0, len(self), 64))
        return np.concatenate([part.against(part).diagonal() for part in parts])

    def single(self) -> Self | None:
        """The same in single precision, if that is quicker and keeps most of its digits."""
        return None

    def fits_single(self) -> bool:
        return False


@dataclass(frozen=True)
class Vectors(Samples):
    """Samples under a named kernel, as K(u, v) = f(points_u'points_v + offsets_u + offsets_v).

    The points are scaled and centred, since a product of points far from the origin loses the
    digits in which they differ. The offsets make up for the shift.
    """

    kernel: Kernel
    points: Any
    offsets: Floats
    centre: Floats | None

    @classmethod
    def of(cls, kernel: Kernel, x: Any) -> Vectors:
        x = dense_if_quicker(x)
        centred = kernel.name != "linear" and not sparse.issparse(x) and len(x)
        return cls._placed(kernel, x, x.mean(axis=0) if centred else None, np.float64)

    def alike(self, x: Any) -> Vectors:
        if sparse.issparse(x) and self.centre is not None:
            x = x.toarray()
        return self._placed(self.kernel, x, self.centre, self.dtype)

    @classmethod
    def _placed(cls, kernel: Kernel, x: Any, centre: Floats | None, dtype: Any) -> Vectors:
        if kernel.name == "linear":
            return cls(kernel, x, np.zeros(x.shape[0]), None)
        # exp(−γ‖u − v‖²) = 2^(s²u'v − ½s²‖u‖² − ½s²‖v‖²), with s² = 2γ / log 2.
        scale = math.sqrt(kernel.gamma * (2 / math.log(2) if kernel.name == "rbf" else 1))
        if centre is None:
            points = x * scale
        else:
            points = np.empty(x.shape, dtype)
            tiles.place(points, np.ascontiguousarray(x), centre, scale)
        if kernel.name == "rbf":
            offsets = row_norms(points, squared=True) / -2
        else:
            shift = np.zeros(x.shape[1]) if centre is None else scale * centre
            offsets = points @ shift.astype(dtype) + (shift @ shift + kernel.coef0) / 2
        return cls(kernel, points, offsets.astype(dtype), centre)

    def __len__(self) -> int:
        return len(self.offsets)

    def __getitem__(self, which: slice | Positions) -> Vectors:
        return Vectors(self.kernel, self.points[which], self.offsets[which], self.centre)

    @property
    def dtype(self) -> Any:
        return self.offsets.dtype

    @property
    def linear(self) -> bool:
        return self.kernel.name == "linear"

    @property
    def definite(self) -> bool:
        name = self.kernel.name
        return name in ("linear", "rbf") or (name == "poly" and self.kernel.coef0 >= 0)

    @property
    def cost(self) -> float:
        if isinstance(self.points, np.ndarray):
            return (0.3 + self.points.shape[1] / 50) * self.offsets.itemsize / 4
        return 5 + self.points.nnz / max(1, len(self)) / 10

    def against(self, columns: Vectors) -> Floats:
        # NumPy takes a slower route for an array times its own transpose.
        tile = (self.points.copy() if columns is self else self.points) @ columns.points.T
        tile = np.ascontiguousarray(dense(tile))
        offsets = np.ascontiguousarray(self.offsets), np.ascontiguousarray(columns.offsets)
        match self.kernel.name:
            case "rbf":
                (tiles.exp2_single if tile.itemsize == 4 else tiles.exp2_double)(tile, *offsets)
            case "poly":
                tiles.raise_to(tile, *offsets, self.kernel.degree)
            case "sigmoid":
                tiles.raise_to(tile, *offsets, 1)
                np.tanh(tile, out=tile)
        return tile

    def diagonal(self) -> Floats:
        inner = row_norms(self.points, squared=True) + 2 * self.offsets
        match self.kernel.name:
            case "rbf":
                return np.ones(len(self))
            case "poly":
                return inner**self.kernel.degree
            case "sigmoid":
                return np.tanh(inner)
        return inner

    def single(self) -> Vectors | None:
        if self.linear or sparse.issparse(self.points) or not self.fits_single():
            return None
        points, offsets = self.points.astype(np.float32), self.offsets.astype(np.float32)
        return Vectors(self.kernel, points, offsets, self.centre)

    def fits_single(self) -> bool:
        if self.kernel.name != "poly":
            return bool(np.abs(self.offsets).max(initial=0) < SINGLE_EXPONENT)
        reach = row_norms(self.points, squared=True) + 2 * np.abs(self.offsets)
        limit = SINGLE_RANGE ** (1 / max(1, self.kernel.degree))
        return bool(1 / limit < reach.max(initial=0) < limit)


@dataclass(frozen=True)
class Precomputed(Samples):
    """Rows of a matrix whose columns are the training samples. Only those may be a tile's rows."""

    matrix: Floats
    positions: Positions
    cost = 2.0

    @classmethod
    def of(cls, matrix: Floats) -> Precomputed:
        return cls(matrix, np.arange(len(matrix)))

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, which: slice | Positions) -> Precomputed:
        return Precomputed(self.matrix, self.positions[which])

    def alike(self, x: Any) -> Precomputed:
        return Precomputed.of(dense(x))

    def against(self, columns: Precomputed) -> Floats:
        if columns.matrix is self.matrix:
            return self.matrix[np.ix_(self.positions, columns.positions)]
        return np.ascontiguousarray(columns.matrix[np.ix_(columns.positions, self.positions)].T)

    def diagonal(self) -> Floats:
        return self.matrix[self.positions, self.positions]


@dataclass(frozen=True)
class Called(Samples):
    """Items of any kind, under a function that gives the kernel matrix of two lists of them."""

    function: Callable[[Any, Any], Any]
    items: Any
    positions: Positions
    cost = 50.0
    threadsafe = False

    @classmethod
    def of(cls, function: Callable[[Any, Any], Any], items: Any) -> Called:
        return cls(function, items, np.arange(_num_samples(items)))

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, which: slice | Positions) -> Called:
        return Called(self.function, self.items, self.positions[which])

    def alike(self, x: Any) -> Called:
        return Called.of(self.function, x)

    def against(self, columns: Called) -> Floats:
        # As in scikit-learn, new samples are the first argument and training samples the second.
        tile = np.asarray(dense(self.function(columns.chosen(), self.chosen())), dtype=float)
        if tile.shape != (len(columns), len(self)):
            raise EstimatorError(
                f"the kernel gave an array of shape {tile.shape} for {len(columns)} and "
                f"{len(self)} samples: it must give a row for each of the first "
                "and a column for each of the second"
            )
        if not np.isfinite(tile).all():
            raise EstimatorError("the kernel gave a value that is not finite")
        return tile.T.copy()

    def chosen(self) -> Any:
        return _safe_indexing(self.items, self.positions)
