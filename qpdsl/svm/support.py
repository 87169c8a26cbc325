"""Support vectors, kept in the forms in which they meet new samples."""

from __future__ import annotations

from typing import Any

import numpy as np

from qpdsl.svm.kernels import Samples


class Support:
    """`single` says that training found single precision enough for the kernel."""

    def __init__(self, exact: Samples, single: bool) -> None:
        self.exact = exact
        self.quick = exact.single() if single else None

    def meeting(self, x: Any) -> tuple[Samples, Samples]:
        """The support vectors and the new samples, in the quickest form that both fit."""
        with np.errstate(over="ignore", invalid="ignore"):
            if self.quick is not None and (new := self.quick.alike(x)).fits_single():
                return self.quick, new
            return self.exact, self.exact.alike(x)
