"""The `qpdsl` program, and `python -m qpdsl`."""

import gc
import sys
from importlib import import_module

YOUNG_OBJECTS = 200_000
"""How many are made between two searches for cycles. Python's default is 700."""


def import_lark_alone() -> None:
    """Lark imports regex wherever that is installed, for an option that we do not use."""
    if "regex" not in sys.modules:
        sys.modules["regex"] = None  # type: ignore[assignment]
        import_module("lark")
        del sys.modules["regex"]


def run() -> None:
    # Searching the objects that imports make, at the start and again at exit, would be a sixth
    # of a small command's time.
    gc.set_threshold(YOUNG_OBJECTS)

    import_lark_alone()

    from qpdsl.cli import main

    try:
        main(prog_name="qpdsl")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
