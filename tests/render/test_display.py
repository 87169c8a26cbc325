import re

import pandas as pd

import qpdsl
from qpdsl.render.display import displayed
from qpdsl.render.notation import LATEX


def test_special_characters_stand_outside_text():
    assert displayed(LATEX.words("a_b α")) == r"$${\text{a}{\_}\text{b }{{\alpha}}}$$"
    assert displayed(LATEX.words("plain words")) == r"$$\text{plain words}$$"


def test_labels_are_neither_commands_nor_tags():
    label = r"\href{a}{b} <i> $$ 5% ~^| β"
    form = qpdsl.parse("min ‖w - c‖²", c=pd.Series([1, 2], [label, "z"])).standard_form()
    formula = form._repr_latex_()[2:-2]
    assert r"\text{href}" in formula
    assert not re.search(r"\\href|<|\$\$|\\ensuremath|\\text[a-z]|\\text\{[^}]*\\", formula)
