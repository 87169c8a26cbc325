"""Kernel machines as scikit-learn estimators, trained from the templates' duals."""

from qpdsl.extras import require

require("svm")

# ruff: noqa: E402
from qpdsl.svm.classifiers import SVC, L2NuSVC, NuSVC
from qpdsl.svm.machines import MachineClassifier, MachineRegressor
from qpdsl.svm.novelty import SVDD, OneClassSVM, TwoClassSVDD
from qpdsl.svm.portraits import plot
from qpdsl.svm.regressors import SVR, NuSVR
from qpdsl.svm.storage import load, save
from qpdsl.svm.written_kernels import WrittenKernel

__all__ = [
    "SVC",
    "SVDD",
    "SVR",
    "L2NuSVC",
    "MachineClassifier",
    "MachineRegressor",
    "NuSVC",
    "NuSVR",
    "OneClassSVM",
    "TwoClassSVDD",
    "WrittenKernel",
    "load",
    "plot",
    "save",
]
