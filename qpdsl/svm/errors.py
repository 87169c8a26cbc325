"""The errors of the estimators."""

from __future__ import annotations

from qpdsl.diagnostics import QpdslError


class EstimatorError(QpdslError, ValueError):
    """Data or parameters that cannot be used. scikit-learn's callers expect a ValueError."""


class InfeasibleError(EstimatorError):
    """No multipliers meet the dual's constraints."""
