"""Fault detection on a pump by SVDD, from normal readings alone and with some known faults.

A worn bearing shakes a little more than its temperature warrants, so its readings lie in the bend
of the normal ones, where a ball around those takes them in. Negative examples push the ball back.
"""

import csv
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from qpdsl import svm

FEATURES = ["temperature", "vibration"]


def readings(name):
    with Path(__file__).with_name(name).open() as file:
        rows = list(csv.DictReader(file))
    x = np.array([[row[feature] for feature in FEATURES] for row in rows], float)
    return x, np.array([row["state"] for row in rows])


x, state = readings("history.csv")
x_today, state_today = readings("today.csv")

alone = make_pipeline(StandardScaler(), svm.SVDD(C=0.2, gamma=0.4))
# The second class in sorted order, "normal", is the one inside the ball.
informed = make_pipeline(StandardScaler(), svm.TwoClassSVDD(C1=0.2, C2=0.5, gamma=0.4))
models = {
    "normal readings alone": (alone, x[state == "normal"], None),
    "with negative examples": (informed, x, state),
}

figure, panels = plt.subplots(1, 2, figsize=(11, 4.6), layout="constrained")
print(f"{'SVDD':24}{'faults caught':>14}{'false alarms':>14}")
for axes, (name, (model, samples, labels)) in zip(panels, models.items(), strict=True):
    alarms = model.fit(samples, labels).decision_function(x_today) < 0
    caught, false = (alarms[state_today == kind] for kind in ("fault", "normal"))
    print(
        f"{name:24}{f'{caught.sum()} of {len(caught)}':>14}{f'{false.sum()} of {len(false)}':>14}"
    )
    svm.plot(model, samples, labels, names=FEATURES, axes=axes)
    axes.set_title(f"SVDD, {name}")
figure.savefig("faults.png")
