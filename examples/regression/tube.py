"""Support vector regression on a damped spring: a wider tube needs fewer support vectors."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from qpdsl import svm

table = np.loadtxt(Path(__file__).with_name("spring.csv"), delimiter=",", skiprows=1)
time, position = table[:, :1], table[:, 1]
# The curve to which noise of deviation 0.06 was added.
instants = np.linspace(0.2, 9.8, 200)
truth = np.exp(-instants / 5) * np.cos(1.6 * instants)

figure, panels = plt.subplots(1, 3, figsize=(13, 4), sharey=True, layout="constrained")
print("epsilon  support vectors  error from the true curve")
for axes, epsilon in zip(panels, (0.02, 0.1, 0.3), strict=True):
    model = svm.SVR(C=10, gamma=0.5, epsilon=epsilon).fit(time, position)
    error = np.sqrt(np.mean((model.predict(instants[:, None]) - truth) ** 2))
    print(f"{epsilon:7}  {len(model.support_):15}  {error:25.3f}")
    svm.plot(model, time, position, names=["time", "position"], axes=axes)
    axes.set_title(f"SVR, ε = {epsilon}")
figure.savefig("tube.png")
