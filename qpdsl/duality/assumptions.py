"""What a derivation takes for granted about the data: tested if it is there, and stated."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from qpdsl.evaluation.errors import MissingValueError
from qpdsl.evaluation.grid import Grid, holds
from qpdsl.evaluation.scope import Scope
from qpdsl.ir import expressions as e
from qpdsl.ir.model import EVERYWHERE, Model
from qpdsl.ir.rounding import DOUBLE_ROUNDING, curvature_rounding
from qpdsl.ir.walk import children, free_indices, walk
from qpdsl.rewrites.rewritten import Rewritten
from qpdsl.rewrites.signs import Signs

Claim = Literal[">", ">=", "=", "in", "symmetric", "definite", "distinct", "convex"]

LEAST_EIGENVALUE = 1e-8
"""Below this share of the greatest, an inverse would lose more digits than a solver can spare."""


class Assumption(NamedTuple):
    """`subject > bound` over a domain, or a property of a matrix, a set or a quadratic."""

    subject: e.Expr
    claim: Claim
    bound: e.Expr = e.ZERO
    domain: e.Domain = EVERYWHERE

    def can_be_stated_in(self, model: Model) -> bool:
        """Whether it can be a condition in that statement's `where`. There an = would define."""
        nodes = list(walk(self.subject, self.bound, *children(self.domain)))
        known = all(x.name in model.names for x in nodes if isinstance(x, e.Parameter))
        plain = not any(isinstance(x, e.Feature) for x in nodes)
        ranged = {*self.domain.indices} == {*free_indices(self.subject)}
        return known and plain and ranged and self.claim in (">", ">=", "in")


class Assumptions:
    """Those that one derivation has made so far."""

    def __init__(self, model: Model) -> None:
        self.model, self.scope = model, Scope(model)
        self.made: dict[Assumption, None] = {}
        self.tested: dict[Assumption, bool | None] = {}

    def holds(self, assumption: Assumption) -> bool | None:
        """None if the data that would tell is not there."""
        if assumption not in self.tested:
            try:
                self.tested[assumption] = self.test(assumption)
            except MissingValueError:
                self.tested[assumption] = None
        return self.tested[assumption]

    def grant(self, assumption: Assumption, unseen: bool = True) -> bool:
        """Makes the assumption unless the data denies it. `unseen` decides where there is none."""
        holds = self.holds(assumption)
        granted = unseen if holds is None else holds
        symbols = walk(assumption.subject, assumption.bound)
        if granted and (holds is None or any(isinstance(x, e.Parameter) for x in symbols)):
            self.made[assumption] = None
        return granted

    def test(self, assumption: Assumption) -> bool:
        subject, claim, bound, domain = assumption
        rounding = curvature_rounding(self.model.single)
        if claim in (">", ">="):
            least, limit = (Signs(self.model).extent(x, domain)[0] for x in (subject, bound))
            return bool(least > limit if claim == ">" else least >= limit - rounding * abs(limit))
        if claim == "=":
            least, greatest = Signs(self.model).extent(subject, domain)
            return least >= 0 >= greatest
        if claim == "in":
            test = e.Condition(subject, "in", bound)
            return bool(np.all(holds(test, self.scope, Grid.of(domain, self.scope)).data))
        if claim == "convex":
            return is_convex(subject, self.scope)
        value = self.scope.tensor(subject)
        if claim == "distinct":
            members = np.atleast_1d(np.asarray(value.dense().data, float))
            return len(np.unique(members, axis=0)) == len(members)
        matrix = value.data.tocsr() if value.sparse else np.asarray(value.data, float)
        if (
            0 not in matrix.shape
            and abs(matrix - matrix.T).max() > DOUBLE_ROUNDING * abs(matrix).max()
        ):
            return False
        return claim == "symmetric" or exceeds(matrix, LEAST_EIGENVALUE)


def strongest(assumptions: Iterable[Assumption]) -> Iterator[Assumption]:
    """Without those that others imply: n ≥ 3 beside n ≥ 5, or symmetric beside definite."""
    every = list(assumptions)
    for each in every:
        rivals = [
            x for x in every if x != each and (x.subject, x.domain) == (each.subject, each.domain)
        ]
        if not any(implies(rival, each) for rival in rivals):
            yield each


def implies(one: Assumption, other: Assumption) -> bool:
    match one[1:3], other[1:3]:
        case (">" | ">=", e.Number(high)), (">" | ">=", e.Number(low)):
            return (high, one.claim == ">") > (low, other.claim == ">")
    return (one.claim, other.claim) == ("definite", "symmetric")


def is_convex(quadratic: e.Expr, scope: Scope) -> bool:
    """Whether it is convex everywhere, and not only where some equalities hold."""
    from qpdsl.lowering.assembly import standard_form

    used = tuple(dict.fromkeys(x for x in walk(quadratic) if isinstance(x, e.Variable)))
    model = replace(scope.model, sense="min", objective=quadratic, constraints=(), variables=used)
    P = standard_form(Rewritten(model, {})).P
    return exceeds(P, -curvature_rounding(model.single))


def exceeds(P: Any, share: float) -> bool:
    """Whether, at unit diagonal, every eigenvalue is above this share of the greatest."""
    import scipy.sparse as sp
    from scipy.sparse.linalg import splu

    size, diagonal = P.shape[0], P.diagonal()
    top = abs(P).max() if size else 0
    if not top:
        return share < 0 or not size
    # Where rounding is allowed for, a diagonal entry as small as that is no scale.
    scale = 1 / np.sqrt(np.where(diagonal > max(-share, 0) * top, diagonal, top))
    unit = P * scale * scale[:, None]
    # The greatest row sum bounds the greatest eigenvalue.
    shift = -share * abs(unit).sum(axis=1).max()
    try:
        if not sp.issparse(P):
            np.linalg.cholesky(unit + shift * np.eye(size))
            return True
        shifted = sp.csc_array(unit + shift * sp.eye_array(size))
        factor = splu(shifted, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    except (np.linalg.LinAlgError, RuntimeError):
        return False
    return bool((factor.U.diagonal() > 0).all() and (factor.perm_r == factor.perm_c).all())
