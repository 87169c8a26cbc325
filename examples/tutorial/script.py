"""A cvxopt script for problem.qp, with the slip that a much-copied tutorial's code has.

It runs without complaint and prints (1.5, 0). To find the slip:

    qpdsl verify problem.qp script.py
"""

import numpy as np
from cvxopt import matrix, solvers

P = matrix(np.array([[1.0, -1.0], [-1.0, 2.0]]))
q = matrix([-2.0, 6.0])
G = matrix(np.array([[1.0, 1.0], [-1.0, 2.0], [2.0, 1.0], [-1.0, 0.0], [0.0, -1.0]]))
h = matrix([2.0, 2.0, 3.0, 0.0, 0.0])

answer = solvers.qp(P, q, G, h, options={"show_progress": False})
print(np.ravel(answer["x"]).round(4))
