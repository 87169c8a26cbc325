"""Random sentences of `grammars/statement.lark`, spelled from the tables. Most mean nothing."""

from collections import defaultdict
from functools import cache

import lark

from qpdsl.syntax.spellings import PHRASES, SIGNS, grammar_text
from tests.fuzz.inputs import Input

DATA = {"c": [1, 2, 3], "A": [[1, 2, 0], [0, 3, 4], [1, 0, 1]], "p": 2, "S": [1, 3]}

PAIRS = {
    "GROUP": ["( )", "( )", "( )", "[ ]", "{ }", r"\left( \right)"],
    "FENCE": ["| |", "‖ ‖", "⟨ ⟩", "√( )", "⌊ ⌋", r"\frac{1}{ }"],
    "MATRIX": ["[ ]", r"\begin{bmatrix} \end{bmatrix}"],
    "ARGUMENT": [r"\hat{ }", r"\bar{ }"],
    "SUB": ["_{ }", "_{ }", "[ ]"],
    "POWER": ["^{ }", "^( )"],
}
USUAL = {
    "NUMBER": ["0", "1", "1", "2", "2", "3", "0.5"],
    "NAME": [*DATA, *"xxxxyyziijnf", "x1", "x2", "sum", "max", "diag", "R", "e", "I"],
    "TEXT": ['"a"'],
    "LABEL": ["cap:"],
    "SENSE": ["min", "max"],
    "RELATION": ["<=", ">=", "=", "=", "∈"],
    "JOINT": [" ", " ", " ", "*", "/"],
    "_CONSTRAINTS": ["\ns.t."],
    "_DEFINITIONS": ["\nwhere"],
    "_NEWLINE": ["\n"],
    "_ROW": [";"],
}
SHORTEST = 0.72
"""The chance that a rule takes one of its shortest forms. Any less, and sentences seldom end."""


@cache
def rules():
    found = defaultdict(list)
    for rule in lark.Lark(grammar_text("statement.lark"), start="statement", parser="lalr").rules:
        found[str(rule.origin.name)].append([str(symbol.name) for symbol in rule.expansion])
    return dict(found)


@cache
def spellings(terminal):
    signs = [sign for sign, (kind, _) in SIGNS.items() if kind == terminal]
    return signs + [" ".join(words) for words, (kind, _) in PHRASES.items() if kind == terminal]


def terminals(rng, symbol, depth=0):
    if symbol not in rules():
        return [symbol]
    forms = rules()[symbol]
    if depth > 24 or (depth > 1 and rng.random() < SHORTEST):
        forms = [form for form in forms if len(form) == min(map(len, forms))]
        forms = [form for form in forms if form in (["NAME"], ["NUMBER"], ["claim"])] or forms[:1]
    return [each for part in rng.choice(forms) for each in terminals(rng, part, depth + 1)]


def spelled(rng, kinds):
    closers, text = [], ""
    for kind in kinds:
        if kind in PAIRS:
            word, closer = rng.choice(PAIRS[kind]).split()
            closers.append(closer)
        elif kind == "CLOSE":
            word = closers.pop()
        else:
            usual, all_of_them = USUAL.get(kind), spellings(kind)
            is_usual = usual and (rng.random() < 0.95 or not all_of_them)
            word = rng.choice(usual if is_usual else all_of_them)
        text += word if kind in ("SUB", "POWER", "TRANSPOSE", "MARK") else " " + word
    return text


def derived_statement(rng):
    """Whole derivations seldom get far, so half put one derived part into a sound statement."""
    if rng.random() < 0.5:
        kinds = terminals(rng, "statement")
        kinds = kinds[kinds.index("SENSE") :]
        return Input(spelled(rng, kinds).removesuffix("\nwhere").removesuffix("\ns.t. "), DATA)
    frame, rule = rng.choice(FRAMES)
    return Input(frame.replace("?", spelled(rng, terminals(rng, rule))), DATA)


FRAMES = [
    ("min ?", "sum"),
    ("min x'x + ? s.t. A x <= c", "product"),
    ("min sum_i c_i x_i s.t. ? <= 1", "sum"),
    ("min x + y s.t. ?", "items"),
    ("min c'x s.t. x_i >= 0, ?", "items"),
    ("min sum_{?} x_i", "items"),
    ("min f x + y where f = ?", "range"),
    ("min f(x) + y where ?", "items"),
]


MATRIX_FRAMES = ["q = ?", "P = [1 ?; 0 1]; q = c", "q = [?; 1]", "q = c; G = A; h = c * (?)"]


def derived_matrix_text(rng):
    frame = "A = [1 2; 3 4]; c = [1; 2]; b = c; p = 2; n = 2; x = 3; y = c; z = A;\n"
    frame += rng.choice(MATRIX_FRAMES)
    return Input(frame.replace("?", spelled(rng, terminals(rng, "range"))))
