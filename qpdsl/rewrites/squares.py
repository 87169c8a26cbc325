"""A scalar that appears only as R², where that is not convex, becomes one non-negative variable."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from qpdsl.ir import expressions as e
from qpdsl.ir.building import summed, total
from qpdsl.ir.model import EVERYWHERE, Constraint, Model
from qpdsl.ir.walk import mapped_model, replaced, sides_of, walk
from qpdsl.rewrites.names import Names
from qpdsl.rewrites.rewritten import Rewritten
from qpdsl.rewrites.signs import Signs
from qpdsl.rewrites.structure import Part, excess, held_nonnegative, is_nonlinear, parts


def with_squares_renamed(start: Rewritten) -> Rewritten:
    model = start.model
    roots = only_squared(model)
    roots &= set(in_concave_terms(model)) if roots else set()
    if not roots:
        return start
    names = Names(model)
    squares = {root: e.Variable(names.new("suvrz")) for root in model.variables if root in roots}
    floors = {root: Constraint(square, ">=", e.ZERO) for root, square in squares.items()}

    def renamed(expr: e.Expr) -> e.Expr:
        if isinstance(expr, e.Variable):  # In R ≥ 0, which keeps its label and place.
            floors.pop(expr, None)
            return squares.get(expr, expr)
        return replaced(expr, lambda node: squares.get(root) if (root := root_of(node)) else None)

    model = mapped_model(model, renamed)
    model = replace(
        model,
        constraints=(*model.constraints, *floors.values()),
        variables=tuple(squares.get(variable, variable) for variable in model.variables),
    )
    added = {square.name: e.Power(root, e.TWO) for root, square in squares.items()}
    ways_back = tuple(
        (root.name, e.Call("sqrt", (e.Call("max", (square, e.ZERO)),)))
        for root, square in squares.items()
    )
    return start._replace(model=model, added={**start.added, **added}, ways_back=ways_back)


def root_of(node: e.Expr) -> e.Variable | None:
    """The R of R² or of R·R."""
    match node:
        case e.Power(e.Variable(_, ()) as root, e.TWO):
            return root
        case e.Multiply((e.Variable(_, ()) as root, other)) if other == root:
            return root
    return None


def only_squared(model: Model) -> set[e.Variable]:
    """The scalars that are squared in a constraint, and otherwise only squared or non-negative."""
    rest = [each for each in model.constraints if type(held_nonnegative(each)) is not e.Variable]
    sides = sides_of(rest)
    roots = {root for node in walk(*filter(is_nonlinear, sides)) if (root := root_of(node))}
    for expr in (model.objective, *sides):
        if roots:
            bare = replaced(expr, lambda node: e.ZERO if root_of(node) else None)
            roots.difference_update(node for node in walk(bare) if type(node) is e.Variable)
    return roots


def in_concave_terms(model: Model) -> Iterator[e.Variable]:
    """The scalars whose squares stand where they make the problem nonconvex."""
    signs = Signs(model)
    places = [(list(parts(model.objective, model.sign)), EVERYWHERE, False)]
    places += [(excess(each), each.domain, each.relation == "=") for each in model.constraints]
    for terms, domain, equality in places:
        squares: dict[e.Variable, list[Part]] = {}
        for part in terms:
            if root := root_of(part.core):
                squares.setdefault(root, []).append(part)
        for root, group in squares.items():
            coefficient = total(summed(part.domain, part.coefficient) for part in group)
            if signs.of(coefficient, domain) not in ((0,) if equality else (0, 1)):
                yield root
