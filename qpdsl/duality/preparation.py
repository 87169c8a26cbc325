"""The primal as the method needs it: a quadratic objective under linear constraints."""

from __future__ import annotations

from dataclasses import replace

from qpdsl.diagnostics import QpdslError
from qpdsl.duality.assumptions import Assumptions
from qpdsl.duality.choices import Choices
from qpdsl.duality.edges import with_edge_variables
from qpdsl.duality.magnitudes import with_splits, with_two_hinges
from qpdsl.duality.residuals import with_residuals
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Model
from qpdsl.rewrites.pipeline import rewritten
from qpdsl.rewrites.rewritten import Rewritten

ONLY_LINEAR = (
    "the dual is derived for linear constraints, and for balls as in ‖x_i − a‖² ≤ R² + ξ_i"
)


def prepared(primal: Model, choices: Choices, assumptions: Assumptions) -> Rewritten:
    """Epigraphs and the ball lift; then variables for edges, residuals and the parts of |g|."""
    hinged = with_two_hinges(primal) if choices.splitting else Rewritten(primal, {})
    found = without_cones(hinged.model)
    found = found._replace(assumptions=(*found.assumptions, *hinged.assumptions))
    found = with_residuals(with_edge_variables(found, assumptions), primal, choices.residuals)
    return with_splits(found) if choices.splitting and found.added else found


def without_cones(model: Model) -> Rewritten:
    found = rewritten(model)
    if any(value == e.ZERO for _, value in found.ways_back):
        # The data has shrunk a ball to a point. Its dual is that of the lift, if there is one.
        blind = rewritten(replace(model, values={}, definitions={}))
        known = replace(blind.model, values=model.values, definitions=model.definitions)
        found = blind._replace(model=known)
    if found.cones:
        span = found.model.constraints[min(found.cones)].span
        message = "this needs a second-order cone, so the dual is not a quadratic problem"
        raise QpdslError(message, span, ONLY_LINEAR)
    return found
