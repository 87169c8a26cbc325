"""Random MATLAB and LaTeX definitions of matrices, with the values that MATLAB gives them."""

import operator

import numpy as np

from tests.fuzz.formulas import ATOM, POWER, PRODUCT, SUM, Form, applied, constant
from tests.fuzz.inputs import Input

NUMBERS = {"1": 1, "2": 2, "3": 3, "0": 0, ".5": 0.5, "2.25": 2.25, "1e-2": 0.01, "pi": np.pi}
NAMED = {"M": np.array([[1.0, 2], [-3, 4]]), "v": np.array([[2.0], [-1]]), "k": np.array([[3.0]])}
PREAMBLE = "M = [1 2; -3 4]; v = [2; -1]; k = 3;\n"


def forms(m, n):
    """The ways to make m rows and n columns. A part's kind is its two lengths."""
    own = f"{m}{n}"
    found = [
        Form(["{} + {}", "{}+{}"], SUM, operator.add, f"{own}s {own}p"),
        Form(["{} - {}", "{}-{}"], SUM, operator.sub, f"{own}s {own}p"),
        Form(["{} + {}"], SUM, operator.add, f"{own}s 11p"),
        Form(["-{}"], SUM, operator.neg, f"{own}p"),
        Form(["{}*{}", "{} * {}"], PRODUCT, operator.mul, f"11p {own}w"),
        Form(["{}*{}"], PRODUCT, operator.mul, f"{own}p 11w"),
        Form(["{} .* {}"], PRODUCT, operator.mul, f"{own}p {own}w"),
        Form(["{}/4", "{} ./ 4"], PRODUCT, lambda a: a / 4, f"{own}p"),
        Form(["{}'", "{}.'"], POWER, np.transpose, f"{n}{m}a"),
        Form(["{} .^2", "({}).^2"], POWER, np.square, f"{own}a"),
        Form(["abs({})"], ATOM, abs, f"{own}s"),
        *(Form(["{}*{}"], PRODUCT, operator.matmul, f"{m}{k}p {k}{n}w") for k in (1, 2, 3)),
    ]
    if m == n:
        found += [
            Form(["{}^2"], POWER, lambda a: a @ a, f"{own}a"),
            Form(["diag({})"], ATOM, np.diagflat, f"{m}1s"),
        ]
    if n == 1 and m > 1:
        found.append(Form(["diag({})"], ATOM, lambda a: np.diag(a)[:, None], f"{m}{m}s"))
    if n > 1:
        # Without its round brackets, [[1], [2]] would be Python's list of rows.
        beside = ["[{}, ({})]", "[{} {}]", "[ ({}) , {} ]"]
        found += 3 * [Form(beside, ATOM, lambda *a: np.hstack(a), f"{m}1w {m}{n - 1}w")]
    if m > 1:
        above = ["[{}; {}]", "[{};\n {}]"]
        found += 3 * [Form(above, ATOM, lambda *a: np.vstack(a), f"1{n}w {m - 1}{n}w")]
    return found


def literal(rng, m, n, latex):
    rows = [[rng.choice(list(NUMBERS)) for _ in range(n)] for _ in range(m)]
    signs = np.array([[rng.choice([1, 1, -1]) for _ in range(n)] for _ in range(m)])
    value = signs * [[NUMBERS[entry] for entry in row] for row in rows]
    frame, beside, above = (
        (r"\begin{{bmatrix}} {} \end{{bmatrix}}", " & ", r" \\ ")
        if latex
        else ("[{}]", rng.choice([" ", ", ", ",", "  "]), rng.choice(["; ", ";", "\n", ";\n"]))
    )
    texts = [["-" * int(signs[i, j] < 0) + rows[i][j] for j in range(n)] for i in range(m)]
    return constant(frame.format(above.join(map(beside.join, texts))), value)


def leaf(rng, m, n, latex):
    made = {f"ones({m},{n})": np.ones((m, n)), f"zeros({m}, {n})": np.zeros((m, n))}
    made |= {f"eye({m},{n})": np.eye(m, n)}
    made |= {name: value for name, value in NAMED.items() if value.shape == (m, n)}
    if m == n:
        made |= {f"eye({m})": np.eye(m), f"ones({m})": np.ones((m, m))}
    if m == 1:
        made |= {f"(1:{n})": np.arange(1.0, n + 1)[None], f"[{n}:-1:1]": np.arange(n, 0, -1)[None]}
    if m == n == 1:
        made |= {text: np.array([[value]]) for text, value in NUMBERS.items()}
    return (
        constant(*rng.choice(list(made.items())))
        if rng.random() < 0.6
        else literal(rng, m, n, latex)
    )


def matrix(rng, m, n, depth, latex):
    if depth <= 0:
        return leaf(rng, m, n, latex)
    return applied(
        rng,
        rng.choice(forms(m, n)),
        lambda kind: matrix(rng, *map(int, kind), rng.randrange(depth), latex),
    )


def meant_matrix_text(rng):
    n, rows, latex = rng.randint(1, 3), rng.randint(1, 3), rng.random() < 0.2
    shapes = {"P": (n, n), "q": (n, 1), "G": (rows, n), "h": (rows, 1)}
    blocks = {name: matrix(rng, *shape, rng.randint(0, 3), latex) for name, shape in shapes.items()}
    text = PREAMBLE + "".join(f"{name} = {block.text};\n" for name, block in blocks.items())
    return Input(text, {}, {name: block.at({}) for name, block in blocks.items()})
