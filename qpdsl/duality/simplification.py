"""Terms in one simplest form, so that like terms meet: δs worked out, φ(u)'φ(v) as K(u, v)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from qpdsl.algebra.indices import apart, fresh_names, parts_of, reindexed, simplest
from qpdsl.algebra.polynomials import collected, subscripts_of, variable_of
from qpdsl.duality.assumptions import Assumption, Assumptions
from qpdsl.duality.lagrangian import Multiplier
from qpdsl.duality.regions import Regions
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine, length
from qpdsl.ir.model import EVERYWHERE
from qpdsl.ir.normal_form import NormalForm, Polynomial, Term
from qpdsl.ir.walk import binders_in, children, free_indices, has_variables, replaced
from qpdsl.raising.arrays import written_in

MAX_POWER = 8
"""A higher power of a constant is left as it is."""


class Simplifier:
    """The algebra of one problem: it knows its names, its kernels and what it assumes."""

    def __init__(self, form: NormalForm, multipliers: Sequence[Multiplier], definite: bool) -> None:
        self.model, self.definite = form.model, definite
        self.assumptions = Assumptions(form.model)
        self.regions = Regions(form, self.assumptions)
        self.symbols = form.model.names | {each.variable.name for each in multipliers}
        self.written = written_in(form.model) | {
            each.variable.name: len(each.constraint.domain.ranges) for each in multipliers
        }
        self.symmetric = {feature.kernel for feature in form.model.features.values()} | {
            matrix.name
            for matrix in quadratic_forms(form.objective)
            if self.assumptions.grant(Assumption(matrix, "symmetric"), unseen=definite)
        }

    def __call__(self, terms: Iterable[Term], outer: e.Domain = EVERYWHERE) -> Polynomial:
        """`outer` binds the terms' free indices."""
        return collected(filter(None, (self.term(term, outer) for term in terms)))

    def term(self, term: Term, outer: e.Domain) -> Term | None:
        if not term.factors and term.domain == EVERYWHERE:
            return term._replace(unknowns=tuple(sorted(term.unknowns, key=rank_of_unknown)))
        term = with_plain_factors(apart(term, outer.indices, self.symbols))
        settled = self.regions.settled(term.domain, outer)
        if settled is None:
            return None
        term = reindexed(term._replace(domain=settled.domain), settled.pinned)
        term = with_plain_factors(self.counted(self.with_kernels(term)))
        return self.renamed(unshifted(term), outer)

    def with_kernels(self, term: Term) -> Term:
        """Σ_k φ(u)_k φ(v)_k, φ(u)'φ(v) and ‖φ(u)‖², as K."""
        factors = [replaced(factor, self.inner_product) for factor in term.factors]
        ranges, others = list(term.domain.ranges), (*term.unknowns, *children(term.domain))
        for part in term.domain.ranges:
            if not isinstance(part, e.Interval) or any(
                part.name in free_indices(x) for x in others
            ):
                continue
            match using := [factor for factor in factors if part.name in free_indices(factor)]:
                case [e.Entry(e.Feature() as u, (e.Index(),)), e.Entry(v, (e.Index(),))]:
                    kernel = self.inner_product(e.Dot(u, v))
                    whole = part == e.Interval(part.name, *u.shape[0])
                    if kernel and whole and part.name not in free_indices(kernel):
                        factors = [*(x for x in factors if x not in using), kernel]
                        ranges.remove(part)
        return term._replace(factors=tuple(factors), domain=term.domain._replace(ranges=(*ranges,)))

    def inner_product(self, node: e.Expr) -> e.Expr | None:
        match node:
            case e.Power(e.Norm(e.Feature() as u, "2"), e.TWO):
                return self.inner_product(e.Dot(u, u))
            case e.Dot(e.Feature(name, u), e.Feature(other, v)) if name == other:
                kernel = self.model.features[name].kernel
                gram = next((x for x in self.model.parameters if x.name == kernel), None)
                if gram and isinstance(u, e.Entry) and isinstance(v, e.Entry):
                    return e.Entry(gram, u.subscripts + v.subscripts)
                return e.Apply(kernel, (u, v))
        return None

    def counted(self, term: Term) -> Term:
        """Σ_{i=1}^n C as nC."""
        used = {name for part in parts_of(term) for name in free_indices(part)}
        for part in term.domain.ranges:
            if isinstance(part, e.Interval) and part.step == 1 and part.name not in used:
                count = length(part.axis)
                if not free_indices(count) and self.regions.sure(Affine.of(count), EVERYWHERE):
                    ranges = tuple(each for each in term.domain.ranges if each is not part)
                    domain = term.domain._replace(ranges=ranges)
                    term = term._replace(domain=domain, factors=(*term.factors, count))
        return term

    def renamed(self, term: Term, outer: e.Domain) -> Term:
        """The term with its indices called i, j, k… as they come, and its parts in one order."""
        bound, parts = term.domain.indices, parts_of(term)
        leading = [*term.unknowns, *sorted(term.factors, key=lambda x: not has_variables(x))]
        used = (name for part in leading for name in free_indices(part) if name in bound)
        order = list(dict.fromkeys([*used, *bound]))
        fresh = fresh_names({*self.symbols, *outer.indices, *binders_in(*parts)})
        ranges = term.domain.ranges
        if not any(set(free_indices(x)) & set(bound) for x in children(e.Domain(ranges))):
            ranges = tuple(sorted(ranges, key=lambda r: order.index(r.names[0])))
        term = term._replace(domain=term.domain._replace(ranges=ranges))
        term = reindexed(term, {name: e.Index(next(fresh)) for name in order})
        factors = sorted((self.oriented(x, outer) for x in term.factors), key=rank_of_factor)
        return term._replace(factors=tuple(factors))

    def oriented(self, factor: e.Expr, outer: e.Domain) -> e.Expr:
        """K(x_j, x_i) as K(x_i, x_j), and Σ_i P_ik x_i as Σ_i P_ki x_i, which is (Px)_k."""

        def rank(side: e.Expr) -> tuple[bool, str]:
            return free_indices(side).keys().isdisjoint(outer.indices), repr(side)

        match factor:
            case e.Apply(name, (_, _) as pair) if name in self.symmetric:
                return replace(factor, arguments=tuple(sorted(pair, key=rank)))
            case e.Entry(e.Parameter(name), (_, _) as pair) if name in self.symmetric:
                return replace(factor, subscripts=tuple(sorted(pair, key=rank)))
        return factor


def quadratic_forms(objective: Polynomial) -> Iterator[e.Parameter]:
    """The square matrices that stand between a variable and itself, as P does in x'Px."""
    for term in objective:
        if len(term.unknowns) == 2 and len(set(map(variable_of, term.unknowns))) == 1:
            ends = {subscript for each in term.unknowns for subscript in subscripts_of(each)[-1:]}
            for factor in term.factors:
                match factor:
                    case e.Entry(e.Parameter(_, (rows, columns)) as matrix, subscripts):
                        if rows == columns and len(ends) == 2 and set(subscripts) == ends:
                            yield matrix


def with_plain_factors(term: Term) -> Term:
    """Each factor a symbol or its reciprocal, C/C cancelled, and δ_ij as the condition i = j."""
    coefficient, exponents = term.coefficient, Counter[e.Expr]()
    conditions = list(term.domain.conditions)
    waiting = [(factor, 1) for factor in reversed(term.factors)]
    while waiting:
        factor, power = waiting.pop()
        match factor:
            case e.Number(value) if value or power > 0:
                coefficient *= value**power
            case e.Add((inner,), (weight,)):
                waiting += [(inner, power), (e.Number(weight), power)]
            case e.Multiply(factors):
                waiting += [(each, power) for each in reversed(factors)]
            case e.Divide(top, bottom):
                waiting += [(bottom, -power), (top, power)]
            case e.Power(base, e.Number(k)) if is_plain_power(base, k):
                waiting.append((base, power * int(k)))
            case e.Call("max", (e.Number(one), e.Number(other))):
                waiting.append((e.Number(max(one, other)), power))
            case e.Call("delta", (left, right)) if power > 0:
                conditions.append(e.Condition(simplest(left), "=", simplest(right)))
            case _:
                exponents[factor] += power
    factors = tuple(
        base if power > 0 else e.Divide(e.ONE, base)
        for base, power in exponents.items()
        for _ in range(abs(power))
    )
    domain = term.domain._replace(conditions=tuple(conditions))
    return term._replace(coefficient=coefficient, domain=domain, factors=factors)


def is_plain_power(base: e.Expr, exponent: Fraction) -> bool:
    return exponent.denominator == 1 and abs(exponent) <= MAX_POWER and type(base) is not e.Norm


def unshifted(term: Term) -> Term:
    """Σ_{i=2}^n x_{i−1} as Σ_{i=1}^{n−1} x_i."""
    term = term._replace(unknowns=tuple(sorted(term.unknowns, key=rank_of_unknown)))
    for k, part in enumerate(term.domain.ranges):
        if not isinstance(part, e.Interval):
            continue
        index = e.Index(part.name)
        subscripts = (Affine.of(x) for each in term.unknowns for x in subscripts_of(each))
        if shift := next((x.constant for x in subscripts if x.weights == {index: 1}), None):
            term = reindexed(term, {part.name: Affine({index: Fraction(1)}, -shift).expr()})
            ranges = list(term.domain.ranges)
            first, last = (
                Affine.of(x) + Affine({}, shift) for x in children(e.Domain((ranges[k],)))
            )
            ranges[k] = e.Interval(part.name, first.expr(), last.expr(), part.step)
            term = term._replace(domain=term.domain._replace(ranges=tuple(ranges)))
    return term


def rank_of_unknown(unknown: e.Variable | e.Entry) -> tuple[object, ...]:
    name = variable_of(unknown).name
    stem = name.rstrip("0123456789")
    return stem, len(name), name, [Affine.of(x).constant for x in subscripts_of(unknown)]


def rank_of_factor(factor: e.Expr) -> tuple[object, ...]:
    """Brackets, then scalars, then y_i y_j, and a kernel last."""
    indices = list(free_indices(factor))
    return (
        not has_variables(factor),
        isinstance(factor, e.Apply),
        len(indices),
        indices,
        repr(factor),
    )
