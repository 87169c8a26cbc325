"""Recognising, in a dual's normal form, the shape that the kernel solver takes.

The shape is a kernel matrix with signs and perhaps a diagonal, a linear term, a box, and one or two
constraints on sums. Each variable has an entry a sample. Reading needs no data.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement
from typing import NamedTuple

from qpdsl.algebra.expansion import normal_form
from qpdsl.algebra.polynomials import subscripts_of, variable_of
from qpdsl.api.templates import template
from qpdsl.ir import expressions as e
from qpdsl.ir.building import product, summed
from qpdsl.ir.model import Model
from qpdsl.ir.normal_form import Family, NormalForm, Term
from qpdsl.ir.walk import free_indices, substituted

SAMPLE = e.Index("#sample")
DIAGONAL = "#diagonal"
"""The parameter that stands for K(x_i, x_i), so that the solver's own kernel can supply it."""


class Piece(NamedTuple):
    """coefficient · Π factors at the samples that meet the conditions, and 0 at the others."""

    coefficient: Fraction
    factors: tuple[e.Expr, ...] = ()
    conditions: tuple[e.Condition, ...] = ()


Pieces = tuple[Piece, ...]
"""A sum, with a value for each `SAMPLE`."""


class Bound(NamedTuple):
    """slope · variable + constant ≤ 0, at the samples that meet the conditions."""

    variable: str
    slope: Pieces
    constant: Pieces
    conditions: tuple[e.Condition, ...]


class Row(NamedTuple):
    """Σ coefficients · variables + constant ≤ 0, or = 0."""

    name: str | int
    """The constraint's label, or else its position among the model's."""
    coefficients: dict[str, Pieces]
    constant: Pieces
    equality: bool


class DualShape(NamedTuple):
    """Minimise ½ scale · c'Kc + Σ (squares · α² + linear · α), where c = Σ signs · α."""

    model: Model
    size: e.Expr
    kernel: str
    """The name of the kernel: a function of the model, or a Gram matrix."""
    scale: Piece
    signs: dict[str, Piece]
    squares: dict[str, Pieces]
    linear: dict[str, Pieces]
    bounds: tuple[Bound, ...]
    rows: tuple[Row, ...]
    uses_diagonal: bool


class _OtherShapeError(Exception):
    pass


@cache
def template_shape(name: str) -> DualShape:
    shape = read_shape(normal_form(template(name).model))
    assert shape is not None, f"{name} is not a kernel machine's dual"
    return shape


def read_shape(form: NormalForm) -> DualShape | None:
    """The dual's parts, or None if it has another shape."""
    try:
        return _Reader(form).shape()
    except _OtherShapeError:
        return None


def _require(holds: object) -> None:
    if not holds:
        raise _OtherShapeError


class _Reader:
    def __init__(self, form: NormalForm) -> None:
        self.form = form
        self.names = [variable.name for variable in form.model.variables]
        shapes = {variable.shape for variable in form.model.variables}
        _require(len(shapes) == 1 and len(shape := shapes.pop()) == 1 and shape[0].first == e.ONE)
        self.size = shape[0].last
        self.uses_diagonal, self.kernel_name = False, ""
        self.kernels: set[e.Expr] = set()
        """K(x_i, x_i), as each quadratic term has it."""

    def shape(self) -> DualShape:
        terms = [term for term in self.form.objective if term.unknowns]
        coupled = [term for term in terms if len(set(map(subscripts_of, term.unknowns))) == 2]
        scale, signs = self._kernel_part(coupled)
        separate = [term for term in terms if term not in coupled]
        _require(all(len(set(term.unknowns)) == 1 for term in separate))
        squares = self._by_variable(term for term in separate if len(term.unknowns) == 2)
        linear = self._by_variable(term for term in separate if len(term.unknowns) == 1)

        families = self.form.families
        _require(all(len(term.unknowns) < 2 for each in families for term in each.polynomial))
        bounds = tuple(self._bound(each) for each in families if each.domain.ranges)
        rows = tuple(self._row(k, f) for k, f in enumerate(families) if not f.domain.ranges)
        _require(len(rows) <= 2 and any(row.equality for row in rows))
        parts = scale, signs, squares, linear, bounds, rows
        return DualShape(self.form.model, self.size, self.kernel_name, *parts, self.uses_diagonal)

    def _kernel_part(self, terms: list[Term]) -> tuple[Piece, dict[str, Piece]]:
        """The scale and the signs with which the terms add up to ½ scale · c'Kc."""
        weights: dict[frozenset[str], Fraction] = defaultdict(Fraction)
        factors: dict[str | None, tuple[e.Expr, ...]] = {}
        for term in terms:
            names = [variable_of(unknown).name for unknown in term.unknowns]
            indices = [self._index(unknown, term.domain) for unknown in term.unknowns]
            _require(len(term.domain.ranges) == 2 and not term.domain.conditions)
            using: dict[frozenset[str], list[e.Expr]] = defaultdict(list)
            for factor in term.factors:
                using[frozenset(free_indices(factor))].append(factor)
            both = using[frozenset(indices)]
            _require(len(both) == 1)
            self.kernel_name = _kernel_name(both[0])
            renamed = {e.Index(index): SAMPLE for index in indices}
            self.kernels.add(substituted(both[0], renamed))
            owners = [(None, ()), *zip(names, ([index] for index in indices), strict=True)]
            for owner, used in owners:
                own = sorted((substituted(f, renamed) for f in using[frozenset(used)]), key=repr)
                _require(factors.setdefault(owner, tuple(own)) == tuple(own))
            weights[frozenset(names)] += term.coefficient

        first = self.names[0]
        half = weights[frozenset([first])]
        _require(half and len(self.kernels) == 1 and set(self.names) <= set(factors))
        signs = {name: weights[frozenset([first, name])] / (2 * half) for name in self.names}
        signs[first] = Fraction(1)
        for u, v in combinations_with_replacement(self.names, 2):
            _require(weights[frozenset([u, v])] == half * signs[u] * signs[v] * len({u, v}))
        pieces = {name: Piece(signs[name], factors[name]) for name in self.names}
        return Piece(2 * half, factors[None]), pieces

    def _by_variable(self, terms: Iterable[Term]) -> dict[str, Pieces]:
        """The coefficients of terms that are each a sum over the samples."""
        found: dict[str, Pieces] = dict.fromkeys(self.names, ())
        for term in terms:
            index = self._index(term.unknowns[0], term.domain)
            found[variable_of(term.unknowns[0]).name] += (self._piece(term, index),)
        return found

    def _bound(self, family: Family) -> Bound:
        slope = [term for term in family.polynomial if term.unknowns]
        unknowns = {term.unknowns[0] for term in slope}
        _require(family.relation == "<=" and len(family.domain.ranges) == len(unknowns) == 1)
        (unknown,) = unknowns
        index = self._index(unknown, family.domain)
        return Bound(
            variable_of(unknown).name,
            tuple(self._piece(term, index) for term in slope),
            tuple(self._piece(term, index) for term in family.polynomial if not term.unknowns),
            substituted(family.domain, {e.Index(index): SAMPLE}).conditions,
        )

    def _row(self, position: int, family: Family) -> Row:
        return Row(
            family.constraint.label or position,
            self._by_variable(term for term in family.polynomial if term.unknowns),
            tuple(
                self._piece(term, SAMPLE.name) for term in family.polynomial if not term.unknowns
            ),
            family.relation == "=",
        )

    def _index(self, unknown: e.Variable | e.Entry, domain: e.Domain) -> str:
        """The unknown's subscript, which must be an index that runs over all the samples."""
        (index,) = subscripts_of(unknown)
        if isinstance(index, e.Index) and e.Interval(index.name, e.ONE, self.size) in domain.ranges:
            return index.name
        raise _OtherShapeError

    def _piece(self, term: Term, index: str) -> Piece:
        """The term's coefficient at one value of the index. Its other sums stay in a factor."""
        renamed = {e.Index(index): SAMPLE}
        own = e.Interval(index, e.ONE, self.size)
        others = tuple(part for part in term.domain.ranges if part != own)
        domain = substituted(e.Domain(others, term.domain.conditions), renamed)
        factors = tuple(substituted(factor, renamed) for factor in term.factors)
        if others:
            return Piece(term.coefficient, (summed(domain, product(factors)),))
        self.uses_diagonal |= not self.kernels.isdisjoint(factors)
        diagonal = e.Entry(e.Parameter(DIAGONAL, (e.Axis(e.ONE, self.size),)), (SAMPLE,))
        factors = tuple(diagonal if factor in self.kernels else factor for factor in factors)
        return Piece(term.coefficient, factors, domain.conditions)


def _kernel_name(factor: e.Expr) -> str:
    """The K of a factor, which must be K(x_i, x_j) or K_ij."""
    match factor:
        case e.Apply(name, (e.Entry(u, (e.Index(),)), e.Entry(e.Parameter() as v, (e.Index(),)))):
            _require(u == v)
            return name
        case e.Entry(e.Parameter(name), (e.Index(), e.Index())):
            return name
    raise _OtherShapeError
