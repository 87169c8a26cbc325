"""The same problem through its explicit matrices and cvxopt: slow, and independent of SMO."""

from __future__ import annotations

import numpy as np

from qpdsl.api.reading import parse
from qpdsl.svm.box import Box, Optimum, Settings
from qpdsl.svm.cores import Cores
from qpdsl.svm.errors import EstimatorError
from qpdsl.svm.kernels import Samples

STATEMENT = "min_x 1/2 x'P x + q'x \n s.t. A x = b, l <= x <= u"
MAX_VARIABLES = 10_000
ON_BOUND = 1e-8


def solve(box: Box, samples: Samples, settings: Settings, cores: Cores) -> Optimum:
    count = len(box.samples)
    if count > MAX_VARIABLES:
        raise EstimatorError(
            f"this dual has {count:,} variables, and the limit for solver='cvxopt' is "
            f"{MAX_VARIABLES:,}",
            hint="leave solver at 'smo', which does not form the matrices",
        )
    gram = samples.against(samples)
    P = gram[np.ix_(box.samples, box.samples)] + np.diag(box.ridge)
    A = np.repeat(np.eye(len(box.totals)), np.diff(box.edges), axis=1)
    problem = parse(STATEMENT, P=P, q=box.linear, A=A, b=box.totals, l=box.lower, u=box.upper)
    result = problem.solve("cvxopt")
    if result.status != "optimal":
        raise EstimatorError(f"solver='cvxopt' found no optimum: the status is {result.status}")
    point = box.snapped(np.asarray(result["x"], dtype=float), ON_BOUND)
    values = gram @ np.bincount(box.samples, point, len(samples))
    return Optimum(point, values, 1, box.slopes(point, values).gap <= settings.tolerance)
