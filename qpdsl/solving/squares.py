"""An objective with its squares kept apart, to be multiplied out in other variables or never."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qpdsl.ir.model import Model
from qpdsl.ir.rounding import EPSILON
from qpdsl.ir.standard_form import Matrix, StandardForm, Vector, dense
from qpdsl.lowering.assembly import standard_form
from qpdsl.rewrites.residuals import objective_in_residuals
from qpdsl.solving import blocks
from qpdsl.solving.program import Program


class Squares(NamedTuple):
    """½u'Hu + c'u + constant at u = Mx + g, which is x and then the residuals."""

    H: Matrix
    c: Vector
    constant: float
    M: Matrix
    g: Vector

    @classmethod
    def of(cls, model: Model, n: int) -> Squares:
        form = standard_form(objective_in_residuals(model))
        A = blocks.sparse(form.A)
        # Each row is r − Fx = g. An entry of r that the objective does not use has no row.
        placing, identity = A[:, n:].T, blocks.diagonal(np.ones(n), A)
        M = blocks.sparse(blocks.stacked([identity, -(placing @ A[:, :n])]))
        g = np.append(np.zeros(n), placing @ form.b)
        return cls(blocks.sparse(form.P), form.q, form.sign * form.offset, M, g)

    @classmethod
    def plain(cls, program: Program) -> Squares:
        """With no residuals."""
        H, n = blocks.sparse(program.P), len(program.q)
        return cls(H, program.q, program.constant, blocks.diagonal(np.ones(n), H), np.zeros(n))

    @property
    def root(self) -> Matrix:
        """B, where B'B is P if the objective is a plain sum of squares."""
        weights = np.sqrt(np.abs(self.H.diagonal()))
        return blocks.rescaled(self.M, weights, np.ones(self.M.shape[1]))[np.flatnonzero(weights)]

    def _at(self, x: Vector) -> Vector:
        """The cancellation happens here, so it gets the extra digits."""
        return np.asarray(self.M @ x.astype(np.longdouble) + self.g, float)

    def value(self, x: Vector) -> float:
        u = self._at(x)
        return float(u @ (self.H @ u) / 2 + self.c @ u + self.constant)

    def noise(self, x: Vector) -> float:
        """How far the value moves with the rounding of F. Whole numbers have had none."""
        errors = blocks.mapped(
            self.M, lambda v: EPSILON / 2 * np.abs(v) * ((v % 1 != 0) | (np.abs(v) > 2.0**53))
        )
        return float(np.linalg.norm((errors @ np.abs(x)) * (self.H @ self._at(x))))

    def substituted(self, form: StandardForm, T: Matrix, centre: Vector) -> StandardForm:
        """The form in z, where x = centre + Tz."""
        M = _product(self.M, T)
        if M.nnz > blocks.DENSE_SHARE * M.shape[0] * M.shape[1]:
            M = dense(M)
        P = M.T @ (self.H @ M)
        like = dense if blocks.is_dense(form.P) else blocks.sparse
        return replace(
            form,
            P=like((P + P.T) / 2),
            q=M.T @ (self.H @ self._at(centre) + self.c),
            G=like(_product(form.G, T)),
            h=_left_over(form.h, form.G, centre),
            A=like(_product(form.A, T)),
            b=_left_over(form.b, form.A, centre),
            offset=form.sign * self.value(centre),
            exact=lambda: None,
        )

    def lifted(self, form: StandardForm, centre: Vector) -> StandardForm:
        """The form in x − centre and the residuals. The rows that define those come first."""
        n, identity = len(form.q), blocks.diagonal(np.ones(len(self.g)), self.M)
        G, A, F = (blocks.sparse(block) @ identity[:n] for block in (form.G, form.A, self.M[n:]))
        u = identity[:n].T @ centre
        return replace(
            form,
            P=self.H,
            q=self.c + self.H @ u,
            G=G,
            h=_left_over(form.h, form.G, centre),
            A=blocks.stacked([identity[n:] - F, A]),
            b=np.append(self._at(centre)[n:], _left_over(form.b, form.A, centre)),
            offset=form.sign * float(u @ (self.H @ u) / 2 + self.c @ u + self.constant),
            exact=lambda: None,
        )


def _product(block: Matrix, T: Matrix) -> Matrix:
    return (blocks.sparse(block) @ T.astype(np.longdouble)).astype(float)


def _left_over(limits: Vector, block: Matrix, x: Vector) -> Vector:
    """limits − block·x, or 0 where that is the rounding of x."""
    rest = np.asarray(limits - block @ x.astype(np.longdouble), float)
    return np.where(np.abs(rest) > EPSILON / 2 * (abs(block) @ np.abs(x)), rest, 0.0)
