"""From the model of a statement to one that has only polynomials and cones."""

from __future__ import annotations

from qpdsl.ir.model import Model
from qpdsl.ir.walk import sides_of
from qpdsl.rewrites.rewritten import Rewritten
from qpdsl.rewrites.structure import is_cone, is_kink, is_kinked, is_nonlinear


def rewritten(model: Model) -> Rewritten:
    result = Rewritten(model, {})
    sides = sides_of(model.constraints)
    if not is_kinked(model.objective) and not any(map(is_nonlinear, sides)):
        return result

    # Most statements need none of these, and a small command is mostly imports.
    from qpdsl.rewrites.balls import lifted
    from qpdsl.rewrites.epigraphs import with_epigraphs
    from qpdsl.rewrites.squares import with_squares_renamed

    result = lifted(with_squares_renamed(with_epigraphs(result)))
    lefts = (each.left for each in result.model.constraints)
    cones = frozenset(k for k, left in enumerate(lefts) if is_cone(left) and is_kink(left))
    return result._replace(cones=cones)
