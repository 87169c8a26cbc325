"""The program that runs a script for `scripts.run_script`: SCRIPT CALL FOLDER."""

from __future__ import annotations

import os
import runpy
import sys
import traceback
from pathlib import Path
from typing import NoReturn

from qpdsl.diagnostics import QpdslError
from qpdsl.verification.interception import Call, listening
from qpdsl.verification.scripts import deliver


def main(script: str, wanted: int, folder: Path) -> None:
    calls = 0

    def finish(outcome: Call) -> NoReturn:
        deliver(outcome, folder)
        # An exception could be caught by the script, and its threads could outlive an exit.
        os._exit(0)

    def listen(call: Call) -> None:
        nonlocal calls
        if (calls := calls + 1) == wanted:
            finish(call)

    sys.argv = [script]
    sys.path.insert(0, str(Path(script).resolve().parent))
    try:
        with listening(listen):
            runpy.run_path(script, run_name="__main__")
    except SystemExit as stop:
        if stop.code:
            finish(QpdslError(f"it exited before it called the solver: {stop.code}"))
    except Exception as error:
        elsewhere = isinstance(error, OSError) and Path(script).resolve().parent != Path.cwd()
        hint = "it is run from the current folder, which is not its own" if elsewhere else None
        finish(QpdslError(crash(error, script), hint=hint))
    if calls:
        finish(
            QpdslError(f"its last call of the solver is number {calls}, so there is no {wanted}")
        )
    hint = "end it with a call such as solvers.qp(P, q, G, h), or of the function that makes one"
    finish(QpdslError("it never called cvxopt.solvers.qp, lp, coneqp or conelp", hint=hint))


def crash(error: Exception, script: str) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == script]
    where = f" at line {lines[-1]}" if lines else ""
    return f"it stopped{where}, before the solver was called: {type(error).__name__}: {error}"


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
