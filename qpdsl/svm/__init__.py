"""Kernel machines as scikit-learn estimators, trained from the templates' duals."""

from importlib.util import find_spec

if missing := [name for name in ("sklearn", "numba", "threadpoolctl") if not find_spec(name)]:
    raise ModuleNotFoundError(
        "qpdsl.svm needs scikit-learn and numba: install them with pip install 'qpdsl[svm]'",
        name=missing[0],
    )

from qpdsl.svm.classifiers import SVC, L2NuSVC, NuSVC
from qpdsl.svm.novelty import SVDD, OneClassSVM, TwoClassSVDD
from qpdsl.svm.regressors import SVR, NuSVR
from qpdsl.svm.storage import load, save

__all__ = [
    "SVC",
    "SVDD",
    "SVR",
    "L2NuSVC",
    "NuSVC",
    "NuSVR",
    "OneClassSVM",
    "TwoClassSVDD",
    "load",
    "save",
]
