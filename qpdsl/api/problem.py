"""The problem as users hold it. Each method is a call or two into the stages."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from qpdsl.api.form import StandardForm
from qpdsl.diagnostics import QpdslError, Source, UndeclaredError
from qpdsl.formats.data import as_datum
from qpdsl.ir import standard_form as ir
from qpdsl.ir.data import Given
from qpdsl.ir.model import Model

if TYPE_CHECKING:
    from qpdsl.api.check import Check
    from qpdsl.api.dual import Dual
    from qpdsl.api.result import Result
    from qpdsl.api.verdict import Verdict
    from qpdsl.rewrites.rewritten import Rewritten


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """A statement and its data. It never changes, and may lack data until numbers are asked for.

    Get one from `qpdsl.parse`, `qpdsl.load` or `qpdsl.template`.
    """

    modelled: Callable[[Mapping[str, Given]], Model]
    """Makes the model for some data, since new data can give a statement another meaning."""
    data: Mapping[str, Given] = field(default_factory=dict)
    source: Source | None = None
    matrices: ir.StandardForm | None = None
    """Where the problem began as matrices, these. It gets a model only when one is asked for."""

    @classmethod
    def from_source(cls, source: Source, data: Mapping[str, Any]) -> Problem:
        from qpdsl.resolve.statement import resolve
        from qpdsl.syntax.parser import parse_statement

        with source.placing_errors():
            tree = parse_statement(source)
        return cls(lambda given: resolve(tree, given, source), source=source).with_data(**data)

    @classmethod
    def from_model(cls, model: Model) -> Problem:
        return cls(lambda _: model, source=model.source)

    @classmethod
    def from_form(cls, form: ir.StandardForm) -> Problem:
        from qpdsl.raising.matrices import model_of

        return cls(lambda _: model_of(form), matrices=form)

    def with_data(self, /, **data: Any) -> Problem:
        """The same statement with these values added or replaced. It is not parsed again."""
        from qpdsl.resolve.given import data_key

        given = {data_key(name): _given(name, value) for name, value in data.items()}
        problem = replace(self, data={**self.data, **given})
        if self.matrices is None:
            # Mistakes show at once, but for those that more data may yet mend.
            with suppress(UndeclaredError):
                _ = problem.model
        return problem

    @cached_property
    def model(self) -> Model:
        return self.modelled(self.data)

    @cached_property
    def rewritten(self) -> Rewritten:
        from qpdsl.rewrites.pipeline import rewritten

        with self.placing_errors():
            return rewritten(self.model)

    def placing_errors(self) -> AbstractContextManager[None]:
        """Gives the errors that a stage raises their place in the statement."""
        source = None if self.matrices else self.model.source
        return source.placing_errors() if source else nullcontext()

    def require_numbers(self) -> None:
        """Raises if a value or a size is missing."""
        if self.matrices is None and self.model.lacking:
            raise self.model.lacking.with_traceback(None)

    def standard_form(self) -> StandardForm:
        """P, q, G, h, A and b, as cvxopt takes them."""
        return self._form

    @cached_property
    def _form(self) -> StandardForm:
        if self.matrices:
            return StandardForm.of(self.matrices)

        from qpdsl.lowering.assembly import standard_form

        self.require_numbers()
        with self.placing_errors():
            return StandardForm.of(standard_form(self.rewritten))

    def to_cvxpy(self) -> Any:
        """A `cvxpy.Problem` in the statement's own variables, made without our matrices."""
        from qpdsl.reference.cvxpy_problem import to_cvxpy

        self.require_numbers()
        with self.placing_errors():
            return to_cvxpy(self.model)

    def solve(self, solver: str | None = None, **options: Any) -> Result:
        """The optimum, or the reason why there is none. `time_limit` is in seconds."""
        from qpdsl.api.result import solve

        self.require_numbers()
        with self.placing_errors():
            return solve(self, solver, **options)

    def check(self) -> Check:
        """Holds the matrices against the statement itself, and the optimum against cvxpy's."""
        from qpdsl.api.check import check

        self.require_numbers()
        with self.placing_errors():
            return check(self)

    def verify(self, hand: Any = None, /, **keywords: Any) -> Verdict:
        """Whether hand-made matrices are this problem, and if not, what is wrong with them.

        Give a file, a script, a captured call, a function of the parameters, or P=…, q=… and so on.
        """
        from qpdsl.api.verdict import verify

        self.require_numbers()
        return verify(self, hand, **keywords)

    def dual(self, definite: bool = False) -> Dual:
        """The Lagrange dual, with the same optimal value. It needs no data.

        With `definite`, the P of x'Px is taken to be symmetric and positive definite, and x is
        solved for with P⁻¹. Otherwise x stays in the dual, which then holds for a singular P too.
        """
        from qpdsl.api.dual import Dual
        from qpdsl.duality.choices import Choices

        return Dual.of(self, Choices(definite))

    def verify_dual(self, hand: Any, /, seed: int = 0) -> Verdict:
        """Whether a hand-derived dual, in a file or a `Problem`, is this problem's.

        It is judged on this problem's data, and on random data, by `seed`, where that is lacking.
        """
        from qpdsl.api.dual_verdict import verify_dual

        return verify_dual(self, hand, seed)

    def export(self, language: str) -> str:
        """The standard form in symbols, as "python", "matlab" or "latex". It needs no data."""
        from qpdsl.api.export import export

        with self.placing_errors():
            return export(self, language)

    def to_latex(self) -> str:
        """LaTeX that `parse` reads back, with the same data, as the same problem."""
        from qpdsl.render.statement import statement_latex

        return statement_latex(self.model)

    def __str__(self) -> str:
        from qpdsl.render.statement import statement_text

        try:
            return statement_text(self.model)
        except UndeclaredError:
            assert self.source
            return self.source.text.strip()

    __repr__ = __str__

    def _repr_latex_(self) -> str | None:
        from qpdsl.render.display import displayed

        with suppress(UndeclaredError):
            return displayed(self.to_latex())
        return None


def _given(name: str, value: object) -> Given:
    if isinstance(value, str):
        return value
    try:
        return as_datum(name, value)
    except QpdslError as error:
        return error
