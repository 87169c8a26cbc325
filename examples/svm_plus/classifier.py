"""SVM+, from its primal to a cross-validated classifier.

A quick test of six readings should tell whether a part is sound. For the training parts alone, a
laboratory also measured how far each is from the limit, which says how hard it is to classify.
"""

from pathlib import Path

import numpy as np
from sklearn.model_selection import GridSearchCV

import qpdsl
from qpdsl import svm

PRIMAL = Path(__file__).with_name("primal.qp")
TRAINING, TEST, DRAWS = 40, 2000, 5


def parts(random, count):
    """The noisy readings, whether each part is sound, and its true distance from the limit."""
    truth = random.normal(size=(count, 6))
    quality = truth.sum(axis=1) / np.sqrt(6)
    readings = truth + 0.3 * random.normal(size=truth.shape)
    return readings, np.where(quality > 0, "sound", "faulty"), np.abs(quality)


print(qpdsl.load(PRIMAL).dual(), end="\n\n")

plus = svm.MachineClassifier(PRIMAL.read_text("utf-8"), params={"gamma": 0.02, "lambda": 0.1})
plain = svm.SVC(gamma=0.02)
accuracies = []
for seed in range(DRAWS):
    random = np.random.default_rng(seed)
    x, y, distance = parts(random, TRAINING)
    x_test, y_test, _ = parts(random, TEST)
    # The search splits x_star with the samples. Prediction does not need it.
    searches = [
        GridSearchCV(model, {"C": [1, 10, 100]}, cv=3, error_score="raise").fit(x, y, **extra)
        for model, extra in [(plus, {"x_star": distance[:, None]}), (plain, {})]
    ]
    accuracies.append([100 * search.score(x_test, y_test) for search in searches])

ours, theirs = np.transpose(accuracies)
error = np.std(ours - theirs, ddof=1) / np.sqrt(DRAWS)
print(f"Test accuracy from {TRAINING} training parts, the mean of {DRAWS} draws")
print(f"SVM+  {ours.mean():.1f}%\nSVM   {theirs.mean():.1f}%")
print(f"The difference is {np.mean(ours - theirs):+.1f} ± {error:.1f} points.")
