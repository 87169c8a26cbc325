"""Statements inside whole documents."""

import pytest

from qpdsl.diagnostics import QpdslError
from tests.syntax.sketch import statement

PAPER = r"""\documentclass{article}
\usepackage{amsmath}
\newcommand{\size}[1]{\left\|#1\right\|}
\def\w{\mathbf{w}}
\begin{document}
\section{The model}
Given samples $x_i \in \mathbb{R}^d$, we minimize the norm by solving
\begin{equation}
  \min \size{\w}  % as in the survey. Note that w >= 5 fails
  \quad \text{s.t.} \quad \w \ge C,
\end{equation}
where $C = 1$ is the lower bound. The next section has the proof.
\end{document}
"""
NOTES = r"""# Maximum margin
We want to minimize the length of a vector.

$$
\min \|w\| \\
w \ge C
$$

where $C = 1$ and $w$ is the vector of weights.

```python
problem = load("notes.md")
```
"""
FORUM = "Here is my model:\n```text\nmin ||w||\nw >= C\nwhere C = 1\n```\nThanks for any help!"
ENCYCLOPEDIA = r"""minimize ‖ w ‖ 2 {\displaystyle \|\mathbf {w} \|^{2}}
subject to A w ⪯ b , {\displaystyle A\mathbf {w} \preceq \mathbf {b} ,}"""


@pytest.mark.parametrize("text", [PAPER, NOTES, FORUM], ids=["paper", "notes", "forum"])
def test_prose_around_the_formula_is_dropped(text):
    assert statement(text) == "min norm<w> | w >= C | where C = 1"


def test_a_formula_that_was_pasted_twice_is_read_once():
    assert statement(ENCYCLOPEDIA) == "min norm<w>^{2} | ‹A⁀w› <= b"


def test_sentences_in_a_comment_stay_in_the_comment():
    assert statement("# A remark. So x >= 5 is wrong.\nmin x # Here too. So x >= 6") == "min x"


def test_a_title_and_emphasis_are_dropped():
    assert statement("Example 2\n\n**Minimize** x\n\n**subject to** x >= 1") == "min x | x >= 1"


@pytest.mark.parametrize(
    "text",
    [
        "$$\\min x^2$$\nThe solution is\n$$x = 0$$",
        "$$\\min x^2$$\nAll the unknowns are non-negative.",
        "With $x \\ge 1$ we solve this problem:\n$$\\min x^2$$",
        "min x^2\nAll of the weights are at least one.",
        "$$\\min x^2$$\n$$\\max -x^2$$",
    ],
)
def test_prose_that_may_change_the_problem_is_never_dropped(text):
    with pytest.raises(QpdslError):
        statement(text)
