"""Hand-made matrices judged against a problem, and the verdict as users get it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from qpdsl.diagnostics import QpdslError, require_within
from qpdsl.ir.standard_form import stored
from qpdsl.render.display import displayed
from qpdsl.render.reports import verdict as report
from qpdsl.render.reports.verdict_mistakes import fix_text, mistake_lines
from qpdsl.render.reports.verdict_records import verdict_record
from qpdsl.verification.findings import Entry, Finding
from qpdsl.verification.hand import Hand, hand_from
from qpdsl.verification.hand_files import read_hand
from qpdsl.verification.interception import unheard
from qpdsl.verification.judgement import Judgement
from qpdsl.verification.judging import judge
from qpdsl.verification.scripts import TIME_LIMIT
from qpdsl.verification.witnesses import Witness

if TYPE_CHECKING:
    from qpdsl.api.problem import Problem

TRIALS = 20
MAX_EXPLAINED = 2_000_000
"""The variables, rows and non-zeros up to which matrices are written out as a statement."""


@dataclass(frozen=True, eq=False, repr=False)
class Mistake:
    """One slip, however many entries it has touched."""

    finding: Finding
    judgement: Judgement

    @property
    def kind(self) -> str:
        return str(self.finding.slip.kind)

    @property
    def blocks(self) -> tuple[str, ...]:
        """Those whose entries must change."""
        return self.finding.blocks

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        """At their places in the hand-made matrices. Of P, the lower triangle."""
        return tuple(self.finding.entries())

    @property
    def fix(self) -> str:
        return fix_text(self.finding, self.judgement)

    def __str__(self) -> str:
        return "\n".join(mistake_lines(self.finding, self.judgement))

    def __repr__(self) -> str:
        return f"<Mistake: {self.kind} in {', '.join(self.blocks)}>"


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """Whether two forms are the same problem, for the data given. It is true only if they are."""

    judgement: Judgement
    data: Mapping[str, Any] = field(default_factory=dict)
    """The random values on which a function went wrong, fit for `Problem.with_data`."""

    @property
    def equivalent(self) -> bool | None:
        """None if that could not be decided, and then `reason` says why."""
        return self.judgement.equivalent

    @property
    def reason(self) -> str | None:
        return self.judgement.reason

    @cached_property
    def mistakes(self) -> list[Mistake]:
        return [Mistake(finding, self.judgement) for finding in self.judgement.proven]

    @property
    def notes(self) -> list[str]:
        return report.notes(self.judgement)

    @property
    def variables(self) -> list[str] | None:
        """The statement's variable for each hand-made column."""
        return self.judgement.variables

    @property
    def witness(self) -> Witness | None:
        """A point that only one form allows, or two that they rank differently."""
        with unheard():
            return self.judgement.witness

    @property
    def optimum_moves(self) -> bool | None:
        """Whether solving would give a wrong answer, if that can be told. Both forms are solved."""
        with unheard():
            return self.judgement.optima.moves if self.judgement.optima else None

    def raise_if_wrong(self) -> None:
        """Raises an AssertionError that holds the report, unless the forms are equivalent."""
        __tracebackhide__ = True
        if not self:
            raise AssertionError(str(self))

    def to_dict(self, solve: bool = False) -> dict[str, Any]:
        """The report as plain values, fit for JSON."""
        with unheard():
            return verdict_record(self.judgement, solve)

    def to_text(self, solve: bool = False) -> str:
        """The report. `solve` makes it say whether the optimum moves even for a large problem."""
        with unheard():
            return report.verdict_text(self.judgement, solve)

    def __bool__(self) -> bool:
        return self.equivalent is True

    def __str__(self) -> str:
        return self.to_text()

    __repr__ = __str__

    def _repr_latex_(self) -> str:
        with unheard():
            return displayed(report.verdict_latex(self.judgement))


def verify(
    problem: Problem,
    hand: Any = None,
    *,
    variables: Sequence[str] | None = None,
    trials: int | None = None,
    seed: int = 0,
    call: int = 1,
    time_limit: float = TIME_LIMIT,
    **blocks: Any,
) -> Verdict:
    """`call` and `time_limit` are for a script; `trials` and `seed` for a function."""
    if hand is not None and blocks:
        raise QpdslError(
            f"{next(iter(blocks))} is given beside other matrices", hint="data go to with_data"
        )
    if trials is not None and not (callable(hand) and trials >= 0):
        raise QpdslError("trials is a count, for a function that builds the matrices from data")
    # Our own linear programs are none of the caller's calls.
    with unheard():
        if callable(hand):
            return tried(problem, hand, variables, TRIALS if trials is None else trials, seed)
        matrices = as_hand(blocks if hand is None else hand, call, time_limit)
        return Verdict(judge(problem.standard_form(), matrices, variables))


def as_hand(hand: Any, call: int, time_limit: float) -> Hand:
    if isinstance(hand, str | os.PathLike):
        return read_hand(hand, call, time_limit)
    if isinstance(hand, list) and all(isinstance(item, Hand | QpdslError) for item in hand):
        if not 1 <= call <= len(hand):
            raise QpdslError(f"there is no call {call} of cvxopt: {len(hand)} were captured")
        hand = hand[call - 1]
    return hand_from(hand)


def tried(
    problem: Problem,
    function: Callable[..., Any],
    variables: Sequence[str] | None,
    trials: int,
    seed: int,
) -> Verdict:
    """The verdict on the problem's own data, or on the first random data that go against it."""
    from qpdsl.verification.trials import built, drawn, gram_matrices

    # A template may have been given its K as `kernel`, and takes no second one.
    keys = {"K": "kernel"} if "kernel" in problem.data else {}
    if kernels := gram_matrices(function, problem.model):
        problem = problem.with_data(**{keys.get(name, name): K for name, K in kernels.items()})
    given = {**problem.data, **{name: problem.data[key] for name, key in keys.items()}}

    def judged(instance: Problem) -> Judgement:
        return judge(instance.standard_form(), built(function, instance.model), variables)

    own, random, passed = judged(problem), np.random.default_rng(seed), 0
    names: dict[str, None] = {}
    for _ in range(trials if own.equivalent else 0):
        instance, data = problem, {}
        for name, datum in drawn(function, problem.model, given, random).items():
            key = keys.get(name, name)
            # The statement may allow only some values, as a root does. Then the old one stays.
            with suppress(QpdslError):
                (changed := instance.with_data(**{key: datum})).standard_form()
                instance, data[key] = changed, datum.values
        if not data:
            continue
        passed, names = passed + 1, names | dict.fromkeys(data)
        if not (judgement := judged(instance)).equivalent:
            return Verdict(replace(judgement, trials=passed, varied=list(data)), data)
    return Verdict(replace(own, trials=passed, varied=list(names)))


def explain(hand: Any, call: int = 1, time_limit: float = TIME_LIMIT) -> tuple[Problem, list[str]]:
    """The problem that cvxopt would take hand-made matrices for, and remarks on how."""
    from qpdsl.api.problem import Problem
    from qpdsl.verification.understood import as_understood

    form, notes = as_understood(as_hand(hand, call, time_limit))
    nonzeros = sum(int(np.count_nonzero(stored(block))) for block in (form.P, form.G, form.A))
    size = len(form.q) + len(form.h) + len(form.b) + nonzeros
    require_within(MAX_EXPLAINED, size, "these matrices have {} variables, rows and non-zeros")
    return Problem.from_form(form), notes
