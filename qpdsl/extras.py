"""The optional parts of an install, and what to say when one is missing."""

from __future__ import annotations

from importlib.util import find_spec

from qpdsl.diagnostics import QpdslError

EXTRAS = {
    "svm": ("kernel machines need scikit-learn and numba", ("sklearn", "numba", "threadpoolctl")),
    "plot": ("pictures need matplotlib", ("matplotlib",)),
}


class MissingExtraError(QpdslError, ModuleNotFoundError):
    """A message on the command line, and what `except ImportError` expects in Python."""


def require(extra: str) -> None:
    """Raises unless the extra is installed. A package that needs one calls this on import."""
    needs, modules = EXTRAS[extra]
    for module in modules:
        if not find_spec(module):
            # qpdsl is not on PyPI, where its bare name would be looked up.
            hint = (
                f'in qpdsl\'s folder run pip install ".[{extra}]",'
                f' or give its git URL: pip install "qpdsl[{extra}] @ git+URL"'
            )
            error = MissingExtraError(f"{needs}, and {module} is not installed", hint=hint)
            error.name = module
            raise error
