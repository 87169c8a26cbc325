"""A problem from its text to its matrices, its optimum, and cvxpy's confirmation."""

from pathlib import Path

import qpdsl

problem = qpdsl.load(Path(__file__).with_name("problem.qp"))
print(problem.standard_form(), problem.solve(), problem.check(), sep="\n\n")
