"""Sequential minimal optimisation inside a working set, compiled.

A step raises one variable and lowers another of the same group by the same amount. The first has
the least slope among those that can rise. The second is chosen for the greatest decrease of the
objective, as in Fan, Chen and Lin (2005).

A search for the position of a maximum does not vectorise, and a maximum of integers does. So a
value is turned into an integer of the same order, whose last bits are replaced by its position.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from qpdsl.svm.tiles import compiled

POSITION = (1 << 12) - 1
"""The bits that hold a position, which bounds the size of a working set."""
MAGNITUDE = (1 << 63) - 1
OVERSHOOT, EXACT_STEPS = 1.4, 32
"""Over-relaxation saves a quarter of the steps. The first are exact, which ends a tiny problem."""
LEAST_CURVATURE = 1e-30
"""Stands for a curvature that is zero or negative: the step then runs to a bound."""


@compiled
def slopes(
    values: Any, samples: Any, linear: Any, ridge: Any, point: Any, lower: Any, upper: Any
) -> tuple[Any, Any, Any]:
    """The gradient, and the objective's slope as each variable rises and falls: ∞ if it cannot."""
    gradient, rising, falling = np.empty_like(point), np.empty_like(point), np.empty_like(point)
    for t in range(len(point)):
        gradient[t] = values[np.uint64(samples[t])] + linear[t] + ridge[t] * point[t]
    for t in range(len(point)):
        slope = gradient[t]
        rising[t] = slope if point[t] < upper[t] else np.inf
        falling[t] = -slope if point[t] > lower[t] else np.inf
    return gradient, rising, falling


@compiled
def _key(value: float, position: int) -> Any:
    bits = np.float64(value).view(np.int64)
    return ((bits ^ ((bits >> 63) & MAGNITUDE)) & ~POSITION) | np.int64(position)


@compiled
def optimise(
    block: Any,
    ridge: Any,
    gradient: Any,
    point: Any,
    lower: Any,
    upper: Any,
    edges: Any,
    tolerance: float,
    limit: int,
) -> int:
    """Moves `point` until no pair's slopes differ by the tolerance, and counts the steps.

    The Hessian is block + diag(ridge). Group g is the variables from edges[g] to edges[g + 1].
    """
    # A barrier is 0 where the variable can move that way, and ∞ where it cannot.
    ceiling, floor, diagonal = np.empty_like(point), np.empty_like(point), np.empty_like(point)
    for t in range(len(point)):
        ceiling[t] = 0.0 if point[t] < upper[t] else np.inf
        floor[t] = 0.0 if point[t] > lower[t] else np.inf
        diagonal[t] = block[t, t] + ridge[t]
    i, j, step = 0, 0, 0.0
    for count in range(limit):
        gap, chosen, riser = tolerance, -1, 0
        for group in range(len(edges) - 1):
            least, greatest = MAGNITUDE, -MAGNITUDE
            for t in range(np.uint64(edges[group]), np.uint64(edges[group + 1])):
                slope = gradient[t] + step * (np.float64(block[i, t]) - np.float64(block[j, t]))
                gradient[t] = slope
                least = min(least, _key(slope + ceiling[t], t))
                greatest = max(greatest, _key(slope - floor[t], t))
            if edges[group] < edges[group + 1]:
                up, down = least & POSITION, greatest & POSITION
                spread = (gradient[down] - floor[down]) - (gradient[up] + ceiling[up])
                if spread > gap:
                    gap, chosen, riser = spread, group, up
        if chosen < 0:
            return count

        i, best = riser, np.int64(0)
        own_slope, own_curvature = gradient[i], diagonal[i]
        for t in range(np.uint64(edges[chosen]), np.uint64(edges[chosen + 1])):
            descent = max(gradient[t] - floor[t] - own_slope, 0.0)
            curvature = max(own_curvature + diagonal[t] - 2.0 * block[i, t], LEAST_CURVATURE)
            gain = np.float64(descent * descent / curvature).view(np.int64)
            best = max(best, (gain & ~POSITION) | np.int64(t))
        j = int(best & POSITION)

        curvature = max(own_curvature + diagonal[j] - 2.0 * block[i, j], LEAST_CURVATURE)
        headroom, legroom = upper[i] - point[i], point[j] - lower[j]
        reach = 1.0 if count < EXACT_STEPS else OVERSHOOT
        step = min(reach * (gradient[j] - own_slope) / curvature, headroom, legroom)
        point[i] = upper[i] if step == headroom else point[i] + step
        point[j] = lower[j] if step == legroom else point[j] - step
        gradient[i] += step * ridge[i]
        gradient[j] -= step * ridge[j]
        for k in (i, j):
            ceiling[k] = 0.0 if point[k] < upper[k] else np.inf
            floor[k] = 0.0 if point[k] > lower[k] else np.inf
    return limit
