"""From a statement and its data to matrices, beside cvxpy and hand-written NumPy and SciPy."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import qpdsl
from benchmarks.timing import Comparison
from benchmarks.workloads import INDEXED, Workload, flat_text

BACK_ENDS = ("CPP", "SCIPY", "COO")


def in_qpdsl(workload: Workload) -> object:
    return qpdsl.parse(workload.text, **workload.data).standard_form()


def in_cvxpy(workload: Workload, back_end: str) -> object:
    return workload.in_cvxpy().get_problem_data("OSQP", canon_backend=back_end)


def comparisons(scale: int = 1) -> Iterator[Comparison]:
    for make in INDEXED:
        workload = make(scale)
        peers = {f"cvxpy {each}": partial(in_cvxpy, workload, each) for each in BACK_ENDS}
        name = make.__name__.replace("_", " ")
        yield Comparison(name, partial(in_qpdsl, workload), {**peers, "by hand": workload.by_hand})
    flat = flat_text(scale)
    peer = {"cvxpy CPP": partial(in_cvxpy, flat, "CPP")}
    yield Comparison("flat text", partial(in_qpdsl, flat), peer, repeats=1)
