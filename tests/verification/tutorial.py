"""The tutorial's problem, and its right matrices as worked out on paper."""

from pathlib import Path

FOLDER = Path(__file__).parents[2] / "examples" / "tutorial"
STATEMENT = (FOLDER / "problem.qp").read_text("utf-8")
RIGHT = {
    "P": [[1, -1], [-1, 2]],
    "q": [-2, -6],
    "G": [[1, 1], [-1, 2], [2, 1], [-1, 0], [0, -1]],
    "h": [2, 2, 3, 0, 0],
}


def found(verdict):
    """Each mistake's kind and blocks, of a verdict that is a clear no."""
    assert verdict.equivalent is False, verdict
    return sorted((mistake.kind, "".join(mistake.blocks)) for mistake in verdict.mistakes)
