"""Pictures of problems, as matplotlib figures."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from qpdsl.api.form import StandardForm
from qpdsl.api.problem import Problem
from qpdsl.diagnostics import QpdslError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qpdsl.render.pictures.problems import Limits, Overlay
    from qpdsl.solving.clock import Progress


def plot(
    subject: Problem | StandardForm,
    path: str | os.PathLike[str] | None = None,
    *,
    hand: Any = None,
    xlim: Limits = None,
    ylim: Limits = None,
    sweep: Mapping[str, Sequence[Any]] | None = None,
    against: str | None = None,
    show: Sequence[str] = (),
    progress: Progress | None = None,
) -> Figure:
    """A picture of a problem, which is also written if a `.png`, `.svg` or `.pdf` is named.

    In two variables it has the feasible region, the contours and the optimum, and the region of
    `hand`: matrices as `Problem.verify` takes them. A larger problem, or any `StandardForm`, gives
    the pattern of P, G and A. With `sweep={"C": [1, 10, 100]}` it has the curves of the optimum,
    or of the names in `show`, against the first parameter or the name `against`.
    """
    from qpdsl.render.pictures import canvas

    if path is not None:
        canvas.check_suffix(path)
    if not isinstance(subject, Problem | StandardForm):
        raise QpdslError(f"plot takes a problem or its standard form, not {type(subject).__name__}")
    if not sweep and (against or show):
        raise QpdslError("against and show choose the curves of a sweep, and there is none")
    if not sweep and isinstance(subject, Problem) and is_planar(subject):
        figure = region(subject, hand, (checked(xlim), checked(ylim)))
    elif any(option is not None for option in (hand, xlim, ylim)):
        raise QpdslError("hand, xlim and ylim are for the region of a problem in two variables")
    elif sweep:
        figure = curves(
            subject, sweep, against, [show] if isinstance(show, str) else show, progress
        )
    else:
        from qpdsl.render.pictures.patterns import pattern_picture

        figure = pattern_picture(
            subject.standard_form() if isinstance(subject, Problem) else subject
        )
    if path is not None:
        canvas.save(figure, path)
    return figure


def is_planar(problem: Problem) -> bool:
    from qpdsl.render.pictures.plane import dimension

    problem.require_numbers()
    return (len(problem.matrices.q) if problem.matrices else dimension(problem.model)) == 2


def checked(limits: Limits) -> Limits:
    if limits is not None and not (
        len(limits) == 2 and -math.inf < limits[0] < limits[1] < math.inf
    ):
        raise QpdslError("an axis needs two finite limits, the lower one first")
    return limits and (float(limits[0]), float(limits[1]))


def region(problem: Problem, hand: Any, limits: tuple[Limits, Limits]) -> Figure:
    from qpdsl.render.pictures.problems import problem_picture

    overlay = None if hand is None else overlay_of(problem, hand)
    with problem.placing_errors():
        return problem_picture(problem.model, problem.solve().finding, overlay, limits)


def overlay_of(problem: Problem, hand: Any) -> Overlay:
    """The matrices as cvxopt would read them, with their columns matched as a verdict does."""
    from qpdsl.api.verdict import as_hand
    from qpdsl.render.pictures.problems import Overlay
    from qpdsl.verification.interception import unheard
    from qpdsl.verification.judging import judge
    from qpdsl.verification.optima import optimum
    from qpdsl.verification.scripts import TIME_LIMIT
    from qpdsl.verification.understood import as_understood

    with unheard():
        matrices = as_hand(hand, 1, TIME_LIMIT)
        form, _ = as_understood(matrices)
        if len(form.q) != 2:
            raise QpdslError(
                f"the hand-made matrices have {len(form.q)} columns, and a region has 2"
            )
        order = judge(problem.standard_form(), matrices).order
        model, best = Problem.from_form(form).model, optimum(form).x
    if order is None or order[0] == 0:
        return Overlay(model, best, "by hand")
    swapped = replace(model, variables=model.variables[::-1])
    return Overlay(swapped, best if best is None else best[::-1], "by hand, columns swapped")


def curves(
    subject: Problem | StandardForm,
    values: Mapping[str, Sequence[Any]],
    against: str | None,
    show: Sequence[str],
    progress: Progress | None,
) -> Figure:
    from qpdsl.api.sweep import sweep
    from qpdsl.render.pictures.sweeps import sweep_picture

    if not isinstance(subject, Problem):
        raise QpdslError("matrices have no parameters to sweep", hint="give the problem itself")
    if not all(map(len, values.values())):
        raise QpdslError("a sweep needs at least one value of each parameter")
    done = sweep(subject, values, progress)
    return sweep_picture(done.settings, [each.finding for each in done.results], against, show)
