"""The ν-SVM with squared slacks of Wang, Li and Feng (2013), beside LIBSVM's ν-SVM.

The design is the paper's: two classes in the plane, one set linear and one not, 100 samples to
train on and 50 to test on, and three kernels. The data and the tuning are ours. Each machine has
one parameter that matters, C or ν, which is chosen by cross-validation on the training samples.
One draw of 50 test points cannot tell two good classifiers apart, so there are many draws.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.svm import NuSVC

from qpdsl import svm

TRAINING, TEST, DRAWS = 100, 50, 10
KERNELS = {
    "x'z": {"kernel": "linear"},
    "(x'z + 1)²": {"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 1},
    "exp(−‖x − z‖²/2)": {"kernel": "rbf", "gamma": 0.5},
}
MACHINES = [(svm.L2NuSVC, {"C": [0.1, 1, 10]}), (NuSVC, {"nu": [0.3, 0.5, 0.7]})]


def linear(random, y):
    return random.normal(size=(len(y), 2)) + np.outer(y, [1.1, 0.9])


def nonlinear(random, y):
    """A disc inside a ring."""
    angle = random.uniform(0, 2 * np.pi, len(y))
    radius = random.normal(np.where(y > 0, 0.9, 2.1), 0.45)
    return radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])


def trial(data, kernel, seed):
    """Both machines' accuracies on one draw, and ours with its training samples."""
    y = np.resize([1, -1], TRAINING + TEST)
    x = data(np.random.default_rng(seed), y)
    training = x[:TRAINING], y[:TRAINING]
    searches = [GridSearchCV(kind(**kernel), grid, cv=3).fit(*training) for kind, grid in MACHINES]
    accuracies = [100 * search.score(x[TRAINING:], y[TRAINING:]) for search in searches]
    return accuracies, (searches[0].best_estimator_, *training)


figure, panels = plt.subplots(2, 3, figsize=(13, 8), layout="constrained")
print(f"Test accuracy in percent: the mean of {DRAWS} draws, ± the standard error")
print(f"{'data':11}{'kernel':18}{'squared slacks':>14}{'LIBSVM':>8}{'difference':>13}")
for row, data in zip(panels, (linear, nonlinear), strict=True):
    for axes, (name, kernel) in zip(row, KERNELS.items(), strict=True):
        accuracies, fits = zip(*(trial(data, kernel, seed) for seed in range(DRAWS)), strict=True)
        ours, theirs = np.transpose(accuracies)
        error = np.std(ours - theirs, ddof=1) / np.sqrt(DRAWS)
        difference = f"{np.mean(ours - theirs):+.1f} ± {error:.1f}"
        print(f"{data.__name__:11}{name:18}{ours.mean():14.1f}{theirs.mean():8.1f}{difference:>13}")
        svm.plot(*fits[0], names=["x₁", "x₂"], axes=axes)
        axes.set_title(f"{data.__name__} data, K = {name}")
figure.savefig("squared_slack.png")
