"""The standard form as users get it: the matrices, and the ways to show them and hand them on."""

from __future__ import annotations

from dataclasses import fields
from os import PathLike
from typing import Any

from qpdsl.ir import standard_form as ir


class StandardForm(ir.StandardForm):
    """Minimise ½x'Px + q'x subject to Gx ≤ h and Ax = b, as cvxopt takes it.

    The statement's objective is `sign * (½x'Px + q'x) + offset`, and `variables` labels the
    columns. Where `dims["q"]` is not empty, the last rows of G and h are second-order cones.
    """

    @classmethod
    def of(cls, form: ir.StandardForm) -> StandardForm:
        return cls(**{field.name: getattr(form, field.name) for field in fields(form)})

    def to_cvxopt(self) -> dict[str, Any]:
        """The keywords of `cvxopt.solvers.qp`. A form with cones is refused."""
        from qpdsl.formats.cvxopt_matrices import to_qp

        return to_qp(self)

    def to_coneqp(self) -> dict[str, Any]:
        """The keywords of `cvxopt.solvers.coneqp`."""
        from qpdsl.formats.cvxopt_matrices import to_coneqp

        return to_coneqp(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes `.npz`, `.mat`, `.json`, `.lp` or `.mps`, by the suffix."""
        from qpdsl.formats.saved_forms import save

        save(self, path)

    def __str__(self) -> str:
        from qpdsl.render.matrices import matrices_text

        return matrices_text(self)

    def __repr__(self) -> str:
        from qpdsl.render.matrices import matrices_size

        return f"<StandardForm: {matrices_size(self)}>"

    def _repr_latex_(self) -> str:
        from qpdsl.render.display import displayed
        from qpdsl.render.matrices import matrices_latex

        return displayed(matrices_latex(self))
