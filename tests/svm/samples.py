"""Seeded data for the estimators' tests."""

from sklearn.datasets import make_classification, make_friedman1
from sklearn.preprocessing import scale

KERNELS = {
    "linear": {"kernel": "linear"},
    "poly": {"kernel": "poly", "degree": 3, "gamma": 0.1, "coef0": 1.0},
    "rbf": {"kernel": "rbf", "gamma": 0.2},
}


def classes(count=120, kinds=2, features=6):
    x, y = make_classification(
        count, features, n_informative=4, n_redundant=0, n_classes=kinds, flip_y=0.1, random_state=0
    )
    return scale(x), y


def targets(count=120, features=6):
    x, y = make_friedman1(count, features, noise=1.0, random_state=0)
    return scale(x), scale(y)


def data_for(name, count=120, features=6):
    if name.endswith("SVR"):
        return targets(count, features)
    x, y = classes(count, features=features)
    # Around the origin, the one-class machine with a linear kernel has only w = 0.
    return (x + 1 if name == "OneClassSVM" else x), y


def scores(model, x):
    return getattr(model, "decision_function", model.predict)(x)
