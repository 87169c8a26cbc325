"""Running someone's script as far as its call of the solver, in a process of its own."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import scipy  # Which imports `sparse` when it is first used: most scripts are spared that.

from qpdsl.diagnostics import QpdslError
from qpdsl.formats.files import FilePath, reading
from qpdsl.ir.standard_form import is_sparse
from qpdsl.verification.hand import Hand

TIME_LIMIT = 60.0
REPORT = "report.json"


def run_script(path: FilePath, call: int, time_limit: float) -> Hand:
    """The matrices of the script's call number `call`. Earlier calls are solved as usual."""
    if call < 1 or not 0 < time_limit < 1e6:
        raise QpdslError("calls count from 1, and the time limit is a positive number of seconds")
    with reading(path), tempfile.TemporaryDirectory() as folder:
        host = [sys.executable, "-P", "-m", "qpdsl.verification.script_host"]
        status = run([*host, os.fspath(path), str(call), folder], time_limit)
        if (Path(folder) / REPORT).exists():
            return collected(Path(folder), path)
    if status is None:
        message = f"{path} had not called the solver after {time_limit:g} seconds"
        raise QpdslError(message, hint="if it needs longer, raise the time limit")
    raise QpdslError(f"{path} died with status {status} before it called the solver")


def run(command: list[str], time_limit: float) -> int | None:
    """The exit status, or None if time ran out. Whatever the command started ends with it."""
    silent = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    # A plot window would wait for someone to close it.
    environment = os.environ | {"MPLBACKEND": "Agg"}
    with subprocess.Popen(command, env=environment, start_new_session=True, **silent) as process:  # type: ignore[call-overload]
        try:
            return process.wait(time_limit)
        except subprocess.TimeoutExpired:
            return None
        finally:
            process.kill()
            if sys.platform != "win32":
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)


def deliver(outcome: Hand | QpdslError, folder: Path) -> None:
    """Leaves the outcome in a folder, as arrays and JSON, for `collected`."""
    if isinstance(outcome, QpdslError):
        report = {"error": outcome.message, "hint": outcome.hint}
    else:
        for name, block in outcome.blocks.items():
            (scipy.sparse.save_npz if is_sparse(block) else np.save)(folder / name, block)
        fields = ("types", "cones", "single", "notes")
        report = {name: getattr(outcome, name) for name in fields}
    (folder / "draft").write_text(json.dumps(report), "utf-8")
    (folder / "draft").replace(folder / REPORT)


def collected(folder: Path, path: FilePath) -> Hand:
    report = json.loads((folder / REPORT).read_text("utf-8"))
    if "error" in report:
        raise QpdslError(f"{path}: {report['error']}", hint=report["hint"])
    blocks = {file.stem: np.load(file, allow_pickle=False) for file in folder.glob("*.npy")}
    for file in folder.glob("*.npz"):
        blocks[file.stem] = scipy.sparse.csr_array(scipy.sparse.load_npz(file))
    cones, notes = tuple(report["cones"]), tuple(report["notes"])
    return Hand(blocks, report["types"], cones=cones, single=report["single"], notes=notes)
