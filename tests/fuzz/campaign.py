"""Inputs by their seeds, and the faults that they show."""

import random
import signal
import traceback
import warnings
from contextlib import contextmanager
from pathlib import Path

from tests.fuzz import seeds
from tests.fuzz.derivations import derived_matrix_text, derived_statement
from tests.fuzz.formulas import meant_statement
from tests.fuzz.matrix_formulas import meant_matrix_text
from tests.fuzz.mutations import PIECE, mutant
from tests.fuzz.oracles import try_matrix_text, try_statement

CPU_SECONDS = 5

SOURCES = {
    "statement-derived": derived_statement,
    "statement-meant": meant_statement,
    "statement-mutated": lambda rng: mutant(rng, seeds.statements()),
    "statement-meant-mutated": lambda rng: mutant(rng, [meant_statement(rng)]),
    "matrices-derived": derived_matrix_text,
    "matrices-meant": meant_matrix_text,
    "matrices-mutated": lambda rng: mutant(rng, seeds.matrix_texts()),
    "matrices-meant-mutated": lambda rng: mutant(rng, [meant_matrix_text(rng)]),
}


class Hang(BaseException):
    """Not an Exception, so that nothing on its way takes it for an error of its own."""


@contextmanager
def cpu_limit(seconds):
    def stop(*_):
        raise Hang

    before = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def generated(source, seed):
    return SOURCES[source](random.Random(seed))


def is_accepted(source, given):
    oracle = try_statement if source.startswith("statement") else try_matrix_text
    with warnings.catch_warnings(action="error"), cpu_limit(CPU_SECONDS):
        return oracle(*given)


def kind_of(fault):
    """Faults of one kind are raised alike, at one place."""
    frames = traceback.extract_tb(fault.__traceback__)
    own = [f for f in frames if {"qpdsl", "oracles.py"} & set(Path(f.filename).parts)]
    detail = f" ({fault})" if isinstance(fault, AssertionError) else ""
    return f"{type(fault).__name__}{detail} in {Path(own[-1].filename).name}: {own[-1].name}"


def shrunk(source, given, kind):
    """The input without the pieces that its fault does not need."""

    def fails_alike(pieces):
        try:
            is_accepted(source, given._replace(text="".join(pieces)))
        except (Exception, Hang) as fault:
            return kind_of(fault) == kind
        return False

    pieces = PIECE.findall(given.text)
    for length in (32, 16, 8, 5, 4, 3, 2, 1):
        for start in range(len(pieces) - length, -1, -max(1, length // 4)):
            if fails_alike(fewer := pieces[:start] + pieces[start + length :]):
                pieces = fewer
    return "".join(pieces)
