"""Hand-made blocks put into their proper shapes, in each way that may have been meant."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from qpdsl.diagnostics import QpdslError
from qpdsl.ir.standard_form import BLOCKS, Mask, Matrix, StandardForm, dense, largest
from qpdsl.verification.findings import Cells, Finding, Slip, blocks_of, changed_cells
from qpdsl.verification.hand import Hand, size_text
from qpdsl.verification.regions import bare_form
from qpdsl.verification.tolerance import DOUBLE, SINGLE

MAX_REFILLED = 250_000
"""The entries up to which a block is tried in another order of filling."""

LAYOUT_COST = 0.9
SIDES = {"G": "h", "A": "b"}
SETTLED = ("d", "i")


class Reading(NamedTuple):
    """One way to take the objective's P, its q, G with h, or A with b."""

    blocks: Mapping[str, Matrix]
    findings: tuple[Finding, ...] = ()
    made_up: Mapping[str, Mask] = {}
    """For a block that was too short, which places along it were filled in with zeros."""


def width_of(hand: Hand, expected: int = 0) -> int:
    """The number of variables: the one expected, if the objective or most blocks allow for it."""
    sizes = {name: block.shape for name, block in hand.blocks.items()}
    zero = sizes.get("q") == () and len(sizes) > 1 and not hand.blocks["q"]
    votes = [int(np.prod(sizes["q"]))] if "q" in sizes and not zero else []
    votes += [max(sizes["P"], default=1)] if "P" in sizes else []
    widths = [sizes[name][-1] if sizes[name] else 1 for name in SIDES if name in sizes]
    if expected in votes or (expected in widths and len(votes) < 2):
        return expected
    if not votes + widths:
        raise QpdslError("there is neither an objective nor a constraint matrix")
    return Counter(votes + widths).most_common(1)[0][0]


def readings(hand: Hand, n: int) -> list[list[Reading]]:
    """The choices for each part of the form. The first of each is what cvxopt would see."""
    parts = curvatures(hand, n), slopes(hand, n), rows(hand, "G", n), rows(hand, "A", n)
    return [list(part) for part in parts]


def first_choice(options: list[list[Reading]]) -> list[Reading]:
    return [part[0] for part in options]


def assembled(hand: Hand, choice: list[Reading]) -> StandardForm:
    blocks = {name: block for reading in choice for name, block in reading.blocks.items()}
    P, q, G, h, A, b = (blocks[name] for name in BLOCKS)
    if np.isinf(b).any():
        raise QpdslError("an equality has an infinite right side")
    for name, sign, limits in (("lb", -1, hand.lower), ("ub", 1, hand.upper)):
        if limits is not None:
            if (limits := dense(limits).ravel()).size not in (1, len(q)):
                raise QpdslError(f"{name} has {limits.size} entries, for {len(q)} variables")
            finite = np.flatnonzero(np.isfinite(limits := np.broadcast_to(limits, q.shape)))
            bounds = sign * sp.eye_array(len(q), format="csr")[finite]
            G = sp.vstack([sp.csr_array(G), bounds], format="csr")
            h = np.append(h, sign * limits[finite])
    if sum(hand.cones) > len(h) or (hand.cones and len(h) > len(blocks["h"])):
        raise QpdslError("the cones in dims must be the last rows of G and h")
    return replace(bare_form(P, q, G, h, A, b, hand.cones), single=hand.single)


def as_cvxopt_sees(hand: Hand, n: int) -> StandardForm:
    return assembled(hand, first_choice(readings(hand, n)))


def type_findings(hand: Hand) -> Iterator[Finding]:
    types = {name: hand.types[name] for name in BLOCKS if name in hand.types}
    unfit = defaultdict(list)
    for name, kind in types.items():
        if kind != "d" and (kind != "spmatrix" or name in "qhb"):
            unfit[kind].append(name)
    for kind, names in unfit.items():
        *others, last = names
        subject = f"{', '.join(others)} and {last} are" if others else f"{last} is"
        if kind == "i":
            detail = f"{subject} {'matrices' if others else 'a matrix'} of integers, not doubles"
            yield Finding(Slip.INTEGER, tuple(names), detail=detail)
        else:
            yield Finding(Slip.NOT_A_MATRIX, tuple(names), detail=f"{subject} of type {kind}")


def misshapen(
    name: str, block: Matrix | None, shape: tuple[int, ...], slip: Slip = Slip.SHAPE
) -> Finding:
    found = "missing" if block is None else size_text(block.shape)
    detail = f"{name} is {found}, and should be {size_text(shape)}"
    return Finding(slip, (name,), LAYOUT_COST, detail=detail)


def curvatures(hand: Hand, n: int) -> Iterator[Reading]:
    given = hand.blocks.get("P", sp.csr_array((n, n)))
    P, made_up = as_matrix(given), {}
    findings: tuple[Finding, ...] = ()
    if P.shape != (n, n):
        findings = (misshapen("P", given, (n, n)),)
        if sorted(P.shape) in ([1, n], [1, n * n]):
            flat = dense(P).ravel()
            P = np.diag(flat) if len(flat) == n else flat.reshape(n, n)
        else:
            P, made_up = fitted(P, (n, n)), {"P": np.arange(n) >= min(P.shape)}
    precision = SINGLE if hand.single else DOUBLE
    if largest(P - P.T) <= precision.noise * largest(P):
        yield Reading({"P": P}, findings, made_up)
        return
    seen = mirrored(P)
    yield Reading({"P": seen}, findings, made_up)
    for meant in ((P + P.T) / 2, mirrored(P.T)):
        cells = changed_cells("P", *(sp.tril(sp.coo_array(M), -1) for M in (meant, seen)))
        finding = Finding(Slip.ASYMMETRIC, ("P",), LAYOUT_COST, (cells,))
        yield Reading({"P": meant}, (*findings, finding), made_up)


def mirrored(P: Matrix) -> Matrix:
    """The symmetric matrix with this lower triangle."""
    if sp.issparse(P):
        return sp.csr_array(sp.tril(P) + sp.tril(P, -1).T)
    return np.tril(P) + np.tril(P, -1).T


def slopes(hand: Hand, n: int) -> Iterator[Reading]:
    yield from column(hand, "q", n) if "q" in hand.blocks else [Reading({"q": np.zeros(n)})]


def column(hand: Hand, name: str, length: int) -> Iterator[Reading]:
    """A vector of this length. What it lacks, or has too much, may be at either end."""
    given = hand.blocks.get(name)
    values = np.zeros(0) if given is None else dense(given).ravel()
    shape = (length, 1) if hand.types.get(name) in SETTLED else (length,)
    if given is not None and not given.ndim and name not in hand.types and not values[0]:
        yield Reading({name: np.zeros(length)})  # On paper, 0 is a vector of any length.
        return
    lies_flat = given is None or given.ndim < 2 or 1 in given.shape
    if len(values) == length:
        fine = given is None or (given.shape == shape if len(shape) == 2 else lies_flat)
        yield Reading({name: values}, () if fine else (misshapen(name, given, shape),))
        return
    finding, places = misshapen(name, given, shape), np.arange(length)
    for shift in (0, len(values) - length):
        absent = (places + shift < 0) | (places + shift >= len(values))
        filled = np.append(values, 0)[np.where(absent, -1, places + shift)]
        yield Reading({name: filled}, (finding,), {name: absent})


def rows(hand: Hand, name: str, n: int) -> Iterator[Reading]:
    side = SIDES[name]
    count = int(np.prod(hand.blocks[side].shape)) if side in hand.blocks else 0
    for matrix in layouts(name, hand.blocks.get(name), count, n):
        for vector in column(hand, side, matrix.blocks[name].shape[0]):
            yield Reading(
                {**matrix.blocks, **vector.blocks},
                matrix.findings + vector.findings,
                {**matrix.made_up, **vector.made_up},
            )


def layouts(name: str, given: Matrix | None, count: int, n: int) -> Iterator[Reading]:
    """A matrix with n columns. Its right side has `count` entries."""
    if given is None:
        yield Reading({name: np.zeros((0, n))})
        return
    M = as_matrix(given).T if given.ndim < 2 and n == 1 else as_matrix(given)
    (height, width), small = M.shape, M.shape[0] * M.shape[1] <= MAX_REFILLED
    if width == n:
        yield Reading({name: M})
        others = [dense(M).T.reshape(M.shape), dense(M).reshape(n, height).T] if small else []
        for meant in [M.T] if height == n else others:
            if len((cells := changed_cells(name, meant, M)).found):
                how = "transposed" if height == n else "filled in the wrong order"
                finding = Finding(
                    Slip.TRANSPOSED, (name,), LAYOUT_COST, (cells,), detail=f"{name} is {how}"
                )
                yield Reading({name: meant}, (finding,))
    elif height == n:
        finding = misshapen(name, given, (width, n), Slip.TRANSPOSED)
        for meant in (M.T, *([dense(M).reshape(width, n)] if small else [])):
            yield Reading({name: meant}, (finding,))
    elif 1 in M.shape and height * width == count * n:
        for meant in (dense(M).reshape(count, n), dense(M).reshape(n, count).T):
            yield Reading({name: meant}, (misshapen(name, given, (count, n)),))
    else:
        finding = misshapen(name, given, (height, n))
        yield Reading({name: fitted(M, (height, n))}, (finding,), {name: np.arange(n) >= width})


def as_matrix(block: Matrix) -> Matrix:
    return block if sp.issparse(block) else np.atleast_2d(block)


def fitted(block: Matrix, shape: tuple[int, int]) -> Matrix:
    """Cut, or filled up with zeros."""
    copy = sp.csr_array(block, copy=True)
    copy.resize(shape)
    return copy


def with_short_matrices(findings: list[Finding], hand: Hand) -> list[Finding]:
    """Where h is longer than G by just the rows that are missing, the one mistake is in G."""
    for name, side in SIDES.items():
        shape = [f for f in findings if f.slip is Slip.SHAPE and f.blocks == (side,)]
        missing = [f for f in findings if f.slip is Slip.MISSING and side in f.blocks]
        if shape and missing:
            matrix, rows = hand.blocks.get(name), tuple(row for f in missing for row in f.stated)
            height = 0 if matrix is None else matrix.shape[0] if matrix.ndim == 2 else 1
            if side in hand.blocks and height + len(rows) == np.prod(hand.blocks[side].shape):
                short = misshapen(name, matrix, (height + len(rows), width_of(hand)))
                gone = {id(finding) for finding in shape + missing}
                findings = [
                    short._replace(stated=rows),
                    *(f for f in findings if id(f) not in gone),
                ]
    return findings


def without_made_up(findings: list[Finding], choice: list[Reading]) -> list[Finding]:
    """Entries that were never written are part of the wrong shape, and no mistakes besides."""
    made_up = {name: places for reading in choice for name, places in reading.made_up.items()}

    def written(cells: Cells) -> Cells:
        if cells.block not in made_up:
            return cells
        places = cells.positions[:, 0 if cells.block == "P" else -1]
        kept = ~np.isin(places, np.flatnonzero(made_up[cells.block]))
        return Cells(cells.block, cells.positions[kept], cells.expected[kept], cells.found[kept])

    kept = []
    for finding in findings:
        if finding.slip is not Slip.MISSING and made_up.keys() & finding.blocks:
            cells = tuple(group for group in map(written, finding.cells) if len(group.found))
            finding = finding._replace(cells=cells, blocks=blocks_of(cells))
        kept += [finding] if finding.blocks else []
    return kept
