"""The definition of equivalence, tried in every order, on tiny problems full of coincidences.

python -m tests.verification.brute_force 1000
"""

import sys
from collections import Counter
from dataclasses import replace
from itertools import permutations

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import linprog

from tests.verification.mutations import Form, permute_variables, shuffle_rows


def tiny_pair(seed):
    """Entries of −1, 0 and 1 make for ties, empty sets, single points and hidden equalities."""
    random = np.random.default_rng([3, seed])
    n, m, p = random.integers(1, 4), random.integers(0, 6), random.integers(0, 2)
    root, q, G, h, A, b = (
        random.integers(-1, 2, shape) * 1.0 for shape in ((n, n), n, (m, n), m, (p, n), p)
    )
    form = Form(root @ root.T * random.integers(2), q, G, h + random.integers(2), A, b)
    blocks = {name: block.copy() for name, block in vars(form).items()}
    for name in random.choice(list(blocks), random.integers(1, 3)):
        if blocks[name].size:
            blocks[name].flat[random.integers(blocks[name].size)] = random.integers(-1, 3)
    hand = replace(Form(**blocks), P=np.tril(blocks["P"]) + np.tril(blocks["P"], -1).T)
    return form, permute_variables(shuffle_rows(hand, random), random)


def sides(form):
    return np.vstack([form.G, form.A, -form.A]), np.concatenate([form.h, form.b, -form.b])


def is_empty(C, d):
    return linprog(np.zeros(C.shape[1]), C, d, bounds=(None, None)).status == 2


def within(inner, outer):
    """No point of the inner set breaks a row of the outer by a margin."""
    C, d = sides(inner)
    breaches = zip(*sides(outer), strict=True)
    return all(is_empty(np.vstack([C, -g]), np.append(d, -h - 1e-4)) for g, h in breaches)


def same_objective(form, hand):
    C, d = sides(form)
    rows = np.column_stack([C, d])
    rows /= np.maximum(np.abs(C).max(axis=1, keepdims=True), 1)
    paired = [np.isclose(rows, -row).all(axis=1).any() for row in rows]
    basis, start = null_space(C[paired]), np.linalg.lstsq(C[paired], d[paired])[0]
    ours, theirs = (
        (basis.T @ np.column_stack([f.P @ basis, f.P @ start + f.q])).round(12)
        for f in (form, hand)
    )
    return np.allclose(ours / (np.linalg.norm(ours) or 1), theirs / (np.linalg.norm(theirs) or 1))


def equivalent(form, hand):
    for at in map(list, permutations(range(len(form.q)))):
        it = Form(hand.P[np.ix_(at, at)], hand.q[at], hand.G[:, at], hand.h, hand.A[:, at], hand.b)
        if same_objective(form, it) and within(form, it) and within(it, form):
            return True
    return False


def main(count):
    tally = Counter()
    for seed in range(count):
        form, hand = tiny_pair(seed)
        verdict, truth = form.problem().verify(**vars(hand)), equivalent(form, hand)
        tally[truth, verdict.equivalent] += 1
        if verdict.equivalent is not truth:
            print(f"tiny_pair({seed}) is {truth}, and the verdict is:\n{verdict}")
    for (truth, answer), number in tally.items():
        print(f"{number} of {count} are {truth} and judged {answer}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
