"""Letters for the indices that a derivation made up, since `x_{i1}` would not read back."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace

from qpdsl.algebra.indices import domain_at, expr_at, names_in
from qpdsl.ir import expressions as e
from qpdsl.ir.model import Constraint, Model
from qpdsl.ir.walk import binders_in, children

LETTERS = "ijklrstpqmnuvwabcdfgh"


def with_lettered_indices(model: Model, symbols: Set[str]) -> Model:
    def letters(bound: set[str], *roots: e.Expr) -> dict[str, e.Expr]:
        unfit = sorted(name for name in bound if not name.isalpha() or name in symbols)
        taken = bound.union(symbols, names_in(*roots)) if unfit else bound
        return dict(zip(unfit, (e.Index(c) for c in LETTERS if c not in taken), strict=False))

    def expression(expr: e.Expr) -> e.Expr:
        new = letters(binders_in(expr), expr)
        return expr_at(expr, new) if new else expr

    def constraint(old: Constraint) -> Constraint:
        parts = children(old)
        if not (new := letters(binders_in(*parts).union(old.domain.indices), *parts)):
            return old
        left, right = expr_at(old.left, new), expr_at(old.right, new)
        return old._replace(left=left, right=right, domain=domain_at(old.domain, new))

    return replace(
        model,
        objective=expression(model.objective),
        constraints=tuple(map(constraint, model.constraints)),
        definitions={name: expression(body) for name, body in model.definitions.items()},
    )
