"""Random problems, rewrites that keep them, and mistakes to plant in them.

    python -m tests.verification.mutations 2000

runs that many of each. Which rows matter is decided here by SciPy's LP solver, not by qpdsl.
"""

import sys
from collections import Counter
from dataclasses import dataclass, replace

import cvxopt
import numpy as np
from scipy.optimize import linprog

from qpdsl.api.problem import Problem
from qpdsl.verification.regions import bare_form


@dataclass(frozen=True)
class Form:
    P: np.ndarray
    q: np.ndarray
    G: np.ndarray
    h: np.ndarray
    A: np.ndarray
    b: np.ndarray

    def problem(self, sign=1):
        return Problem.from_form(replace(bare_form(**vars(self)), sign=sign))

    def with_rows(self, G, h):
        return replace(self, G=np.vstack([self.G, G]), h=np.append(self.h, h))


def coefficients(random, *shape):
    return random.integers(1, 40, shape) * random.choice([-0.5, 0.5], shape)


def random_form(random, alike=False):
    """Strictly feasible, with at least two free directions. `alike` leaves variables to confuse."""
    n = int(random.choice([2, 3, 3, 4, 5, 6, 8, 11]))
    inside = random.integers(1, 4, n).astype(float)
    root = random.integers(-4, 5, (n, n)) * (random.random((n, n)) < 0.8)
    P = root @ root.T + np.diag(random.integers(1, 9, n)) + 1.0
    P[P == 0] = 0.5
    q, rows = coefficients(random, n), coefficients(random, int(random.integers(1, 5)), n)
    A = coefficients(random, int(random.integers(0, min(n - 2, 3) + 1)), n)
    if alike:
        P, q, inside = random.integers(0, 3) * np.eye(n), np.full(n, -1.0), np.ones(n)
        rows, A = (random.random(rows.shape) < 0.5) * 1.0, np.ones((min(len(A), 1), n))
    lower, upper = (np.eye(n)[random.random(n) < share] for share in (0.7, 0.4))
    G = np.vstack([rows, -lower, upper])
    slack = np.concatenate([random.integers(1, 9, len(rows)), lower @ inside, 3 + upper @ inside])
    return Form(P, q, G, G @ inside + slack, A, A @ inside)


def reach(form, normal, without=()):
    """The greatest value of normal · x on the feasible set, with some rows left out."""
    kept = np.setdiff1d(np.arange(len(form.h)), without)
    found = linprog(-normal, form.G[kept], form.h[kept], form.A, form.b, bounds=(None, None))
    return -found.fun if found.status == 0 else np.inf


def facet(form, random, suits=lambda k: True):
    for k in filter(suits, random.permutation(len(form.h))):
        if reach(form, form.G[k], [k]) > form.h[k] + 1e-3:
            return k
    raise LookupError


def equality(form, random):
    if not len(form.b):
        raise LookupError
    return random.integers(len(form.b))


# Rewrites that keep the problem.


def permute_variables(form, random):
    at = random.permutation(len(form.q))
    return Form(form.P[np.ix_(at, at)], form.q[at], form.G[:, at], form.h, form.A[:, at], form.b)


def shuffle_rows(form, random):
    at, among = random.permutation(len(form.h)), random.permutation(len(form.b))
    return replace(form, G=form.G[at], h=form.h[at], A=form.A[among], b=form.b[among])


def scale_rows(form, random):
    c = random.choice([1, 2, 0.5, 3, 1 / 7, 1000, 1e-4, np.pi], len(form.h))
    d = random.choice([1, -1, 4, -1 / 3], len(form.b))
    return replace(form, G=c[:, None] * form.G, h=c * form.h, A=d[:, None] * form.A, b=d * form.b)


def scale_objective(form, random):
    c = random.choice([2, 0.5, 10, 1 / 3, 1e-6, 1e5, np.e])
    return replace(form, P=c * form.P, q=c * form.q)


def repeat_row(form, random):
    k = random.integers(len(form.h))
    return form.with_rows(2 * form.G[k], 2 * form.h[k])


def add_implied_row(form, random):
    weights = random.integers(0, 3, len(form.h))
    return form.with_rows(weights @ form.G, weights @ form.h + random.choice([0, 0, 5]))


def drop_implied_row(form, random):
    for k in random.permutation(len(form.h))[: len(form.h) - 1]:
        if reach(form, form.G[k], [k]) <= form.h[k] + 1e-12 * np.abs(form.G[k]).max():
            return replace(form, G=np.delete(form.G, k, 0), h=np.delete(form.h, k))
    return form


def recombine_equalities(form, random):
    p = len(form.b)
    mix = (np.eye(p) + np.tril(random.integers(-2, 3, (p, p)), -1))[::-1]
    mix = np.vstack([mix, np.ones((min(p, random.integers(2)), p))])
    return replace(form, A=mix @ form.A, b=mix @ form.b)


def add_equalities_to_rows(form, random):
    mix = random.integers(-1, 2, (len(form.h), len(form.b)))
    return replace(form, G=form.G + mix @ form.A, h=form.h + mix @ form.b)


def split_equality(form, random):
    a, b = form.A[:1], form.b[:1]
    return replace(form.with_rows(np.vstack([a, -3 * a]), [b, -3 * b]), A=form.A[1:], b=form.b[1:])


def add_vanishing_term(form, random):
    """(Ax − b)'(Wx + w)."""
    W, w = random.integers(-2, 3, form.A.shape), random.integers(-2, 3, len(form.b))
    P = form.P + form.A.T @ W + W.T @ form.A
    return replace(form, P=P, q=form.q + form.A.T @ w - W.T @ form.b)


def keep_lower_triangle(form, random):
    return replace(form, P=np.tril(form.P))


REWRITES = (
    *(drop_implied_row, add_implied_row, repeat_row, add_vanishing_term, add_equalities_to_rows),
    *(recombine_equalities, split_equality, scale_rows, scale_objective, shuffle_rows),
    *(permute_variables, keep_lower_triangle),
)
DISGUISES = (scale_rows, scale_objective, shuffle_rows, permute_variables)


# Mistakes. Each raises LookupError on a form that has no room for it.


def changed(form, block, at, change):
    values = getattr(form, block).copy()
    values[at] = change(values[at])
    if block == "P":
        values[at[::-1]] = values[at]
    return replace(form, **{block: values})


def typo(random):
    """The small ones are irrational, since (12.5 + 0.001) / 3 is just 12.5 / 3 rounded."""
    return lambda value: value + random.choice([0.37, -1.13, 7.31, np.e / 2e3, np.e / 2e5])


def halve_or_double(form, random):
    diagonal = np.eye(len(form.q), dtype=bool)
    part = [diagonal, ~diagonal, diagonal | True][random.integers(3)]
    return replace(form, P=np.where(part, random.choice([0.5, 2]) * form.P, form.P))


def negate_in_q(form, random):
    return changed(form, "q", random.integers(len(form.q)), np.negative)


def leave_labels_out(form, random):
    y = np.append([1, -1], random.choice([1, -1], len(form.q) - 2))
    return replace(form, P=form.P * np.outer(y, y))


def negate_in_h(form, random):
    return changed(form, "h", facet(form, random, lambda k: form.h[k]), np.negative)


def negate_in_G(form, random):
    k = facet(form, random, lambda k: form.G[k].all())
    return changed(form, "G", (k, random.integers(len(form.q))), np.negative)


def negate_objective(form, random):
    return replace(form, P=-form.P, q=-form.q)


def flip_row(form, random):
    k = facet(form, random)
    return changed(changed(form, "G", k, np.negative), "h", k, np.negative)


def drop_row(form, random):
    k = facet(form, random)
    return replace(form, G=np.delete(form.G, k, 0), h=np.delete(form.h, k))


def drop_equality(form, random):
    k = equality(form, random)
    return replace(form, A=np.delete(form.A, k, 0), b=np.delete(form.b, k))


def add_cutting_row(form, random):
    normal = coefficients(random, len(form.q))
    return form.with_rows(normal, min(reach(form, normal), 50) - 0.77)


def loosen_equality(form, random):
    k, side = equality(form, random), random.choice([1, -1])
    loose = form.with_rows(side * form.A[k], side * form.b[k])
    return replace(loose, A=np.delete(form.A, k, 0), b=np.delete(form.b, k))


def add_ridge(form, random):
    return replace(form, P=form.P + random.choice([0.01, 0.3]) * np.eye(len(form.q)))


def mistype_objective(form, random):
    i, j = random.integers(len(form.q), size=2)
    return changed(form, *[("P", (i, j)), ("q", i)][random.integers(2)], typo(random))


def mistype_row(form, random):
    k, j = facet(form, random, lambda k: form.G[k].all()), random.integers(len(form.q))
    return changed(form, *[("G", (k, j)), ("h", k)][random.integers(2)], typo(random))


def mistype_equality(form, random):
    k, j = equality(form, random), random.integers(len(form.q))
    return changed(form, *[("A", (k, j)), ("b", k)][random.integers(2)], typo(random))


def transpose(form, random):
    facet(form, random, lambda k: form.G[k].all())
    if np.array_equal(form.G, form.G.T):
        raise LookupError
    return replace(form, G=form.G.T)


def keep_upper_triangle(form, random):
    return replace(form, P=np.triu(form.P))


def lay_q_flat(form, random):
    return replace(form, q=cvxopt.matrix(form.q[None]))


def make_integer(form, random):
    return replace(form, P=2 * form.P, q=cvxopt.matrix((2 * form.q).astype(int).tolist()))


IN_OBJECTIVE = {
    halve_or_double: "factor-two",
    negate_in_q: "sign",
    leave_labels_out: "sign",
    negate_objective: "not-negated",
    add_ridge: "ridge",
    mistype_objective: "wrong-entry",
}
IN_CONSTRAINTS = {
    negate_in_h: "sign",
    negate_in_G: "sign",
    flip_row: "flipped-inequality",
    drop_row: "missing-constraint",
    drop_equality: "missing-constraint",
    add_cutting_row: "extra-constraint",
    loosen_equality: "equality-as-inequality",
    mistype_row: "wrong-entry",
    mistype_equality: "wrong-entry",
}
IN_LAYOUT = {
    transpose: "transposed",
    keep_upper_triangle: "asymmetric",
    lay_q_flat: "shape",
    make_integer: "integer-type",
}
KINDS = IN_OBJECTIVE | IN_CONSTRAINTS | IN_LAYOUT


def some(options, random):
    return [option for option in options if random.random() < 0.4]


def rewritten(seed):
    """A problem, the matrices of the same problem, and the rewrites between them."""
    random = np.random.default_rng([1, seed])
    hand = form = random_form(random, alike=seed % 4 == 0)
    for rewrite in (steps := some(REWRITES, random)):
        hand = rewrite(hand, random)
    return form.problem(), hand, steps


def mistaken(seed):
    """A problem, disguised matrices with one or two mistakes, and all that was done to them."""
    random, first = np.random.default_rng([2, seed]), list(KINDS)[seed % len(KINDS)]
    others = list(IN_CONSTRAINTS if first in IN_OBJECTIVE else IN_OBJECTIVE)
    while True:
        planted = [first]
        if random.random() < 0.3 and first not in IN_LAYOUT:
            planted.append(others[random.integers(len(others))])
        disguises = some(DISGUISES[2:] if first is make_integer else DISGUISES, random)
        steps = disguises + planted if first in IN_LAYOUT else planted + disguises
        hand = form = random_form(random)
        try:
            for step in steps:
                hand = step(hand, random)
        except LookupError:
            continue
        return form.problem(-1 if negate_objective in steps else 1), hand, steps


def named_kinds(verdict):
    return sorted(mistake.kind for mistake in verdict.mistakes)


def planted_kinds(steps):
    return sorted(KINDS[step] for step in steps if step in KINDS)


def main(count):
    tally = Counter()
    for seed in range(count):
        for make in (rewritten, mistaken):
            problem, hand, steps = make(seed)
            verdict = problem.verify(**vars(hand))
            right = verdict.equivalent is (make is rewritten)
            named = named_kinds(verdict) == planted_kinds(steps)
            tally[make.__name__, "rightly judged"] += right
            tally[make.__name__, "rightly named"] += right and named
            if not (right and named):
                done = ", ".join(step.__name__ for step in steps)
                print(f"{make.__name__}({seed}): {verdict.equivalent} {verdict.mistakes}: {done}")
    for (group, outcome), number in tally.items():
        print(f"{group}: {number} of {count} {outcome}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
