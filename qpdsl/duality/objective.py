"""The dual's objective: the least of the Lagrangian, with each square in its most telling form."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction

from qpdsl.algebra.polynomials import UNIT, likeness, negated, product, scaled, square
from qpdsl.duality.elimination import Minimum, Solved, without_number
from qpdsl.duality.simplification import Simplifier
from qpdsl.duality.stationarity import outer_conditions
from qpdsl.ir import expressions as e
from qpdsl.ir.model import EVERYWHERE
from qpdsl.ir.normal_form import Term
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import free_indices, has_variables, walk
from qpdsl.raising.arrays import Written
from qpdsl.raising.polynomials import factored, grouped, raised
from qpdsl.raising.relations import positive_first, raised_together

MAX_EXPANDED = 60
"""A square of more terms than this is multiplied out only if it must be."""


class Tally:
    """A sum that collects its like terms as they come."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self.terms: dict[Hashable, Term] = {}
        self.add(terms)

    def add(self, terms: Iterable[Term]) -> None:
        for term in terms:
            if first := self.terms.get(key := likeness(term)):
                term = first._replace(coefficient=first.coefficient + term.coefficient)
            self.terms[key] = term

    def growth(self, terms: Iterable[Term]) -> int:
        """How many more terms it would have with these."""
        pairs = ((self.terms.get(likeness(term)), term.coefficient) for term in terms)
        return sum(-(old.coefficient == -new) if old else 1 for old, new in pairs)


def objective_of(least: Minimum, simplify: Simplifier, written: Written) -> e.Expr:
    """As the primal's sense has it. With Hx + g = 0, the terms ½x'Hx + g'x come to −½x'Hx."""
    tally = Tally([*least.remainder, *negated(least.quadratic)])
    for solved in least.solved:
        tally.add(square_of(solved, tally, simplify, written))
    terms = [term for term in tally.terms.values() if term.coefficient]
    terms = list(
        with_shared_sums(terms if simplify.model.sense == "min" else negated(terms), written)
    )
    terms.sort(key=lambda term: (degree(term) or 3, term.coefficient < 0 and degree(term) == 1))
    if terms and terms[0].coefficient < 0:
        terms.sort(key=lambda term: degree(term) != 2)
    return raised(terms, written)


def degree(term: Term) -> int:
    brackets = [x for x in term.factors if has_variables(x)]
    return 2 if brackets else len(term.unknowns)


def with_shared_sums(terms: Sequence[Term], written: Written) -> Iterator[Term]:
    """Σ α_i y_i − Σ α_i y_{i+1} as one sum, unless it does better with another variable's."""

    def key(term: Term) -> Hashable:
        mates = len(by_factors[term.domain, term.factors]) > 1
        shown = all(written.get(x.name) for x in walk(*term.unknowns) if isinstance(x, e.Variable))
        return None if mates or not shown or degree(term) != 1 else (term.domain, term.unknowns)

    def but_for_unknowns(term: Term) -> Hashable:
        return term.domain, term.factors

    linear = (term for term in terms if degree(term) == 1)
    by_factors = {but_for_unknowns(g[0]): g for g in grouped(linear, but_for_unknowns)}
    for group in grouped(terms, lambda term: key(term) if degree(term) == 1 else None):
        if len(group) > 1:
            coefficient, factors = factored([t._replace(unknowns=()) for t in group], written)
            yield group[0]._replace(coefficient=coefficient, factors=factors)
        else:
            yield group[0]


def square_of(solved: Solved, tally: Tally, simplify: Simplifier, written: Written) -> list[Term]:
    """−g²/(2h): whole, unless it holds inner products of samples or its parts meet like terms."""
    rest, domain = solved.rest, solved.derivative.domain
    if not rest:
        return []
    if solved.by_inverse:
        return [through_inverse(solved)]
    if has_inner_products(solved, written):
        return list(solved.expanded(square(bracketed(rest, domain, written)), simplify))
    if any(map(outer_conditions, rest)):
        return list(solved.expanded(square(rest), simplify))
    if len(rest) <= MAX_EXPANDED and not any(term.domain.ranges for term in rest):
        expanded = solved.expanded(square(rest), simplify)
        if tally.growth(expanded) <= max(1, len(expanded) // 2) and len(rest) != 2:
            return list(expanded)
    constant, linear = ([t for t in rest if bool(t.unknowns) == side] for side in (False, True))
    alone = solved.expanded(square(constant), simplify) if len(constant) <= MAX_EXPANDED else ()
    if not linear:
        return list(alone) or [whole_square(solved, rest, simplify, written)]
    if alone and tally.growth(alone) == -len(alone):
        cross = solved.expanded(scaled(product(constant, linear), Fraction(2)), simplify)
        return [*alone, *cross, whole_square(solved, linear, simplify, written)]
    return [whole_square(solved, rest, simplify, written)]


def has_inner_products(solved: Solved, written: Written) -> bool:
    """Whether g is a sum of vectors over samples, as Σ_i α_i y_i φ(x_i) is."""
    domain = solved.derivative.domain
    (vector,), left = raised_together([solved.rest], domain, written)
    nodes = list(walk(vector))
    over_samples = left != domain and any(isinstance(node, e.Reduce) for node in nodes)
    return over_samples or any(isinstance(node, e.Feature) for node in nodes)


def bracketed(rest: Sequence[Term], domain: e.Domain, written: Written) -> list[Term]:
    """Σ α_i φ(x_i) − Σ β_i φ(x_i) as one term, with (α_i − β_i) for a factor."""
    along = set(domain.indices[-1:])

    def vectors(term: Term) -> tuple[e.Expr, ...]:
        return tuple(x for x in (*term.unknowns, *term.factors) if along & free_indices(x).keys())

    found = []
    for group in grouped(rest, lambda term: (term.domain, vectors(term))):
        coefficient, factors = factored(group, written)
        whole = Term(coefficient, group[0].domain, factors, (), None)
        found.append(whole if len(group) > 1 else group[0])
    return found


def whole_square(
    solved: Solved, terms: Sequence[Term], simplify: Simplifier, written: Written
) -> Term:
    domain, weight = solved.derivative.domain, solved.over_pivot(Fraction(-1, 2))
    terms, number = unit_led(terms)
    if set(domain.indices[-1:]) & free_indices(solved.pivot).keys():
        base = raised(terms, written)
    else:
        (base,), domain = raised_together([terms], domain, written)
    power = e.Power(e.Norm(base, "2") if shape_of(base) else base, e.TWO)
    term = Term(weight.coefficient * number**2, domain, (*weight.factors, power), (), None)
    return (*simplify([term]), term._replace(coefficient=Fraction(0)))[0]


def through_inverse(solved: Solved) -> Term:
    """−½ g'H⁻¹g."""
    terms, number = unit_led(solved.rest)
    (*ranges, along), conditions = solved.derivative.domain
    assert isinstance(along, e.Interval)
    vector, (inverse, weight) = raised(terms, {}, along), inverse_of(solved.pivot)
    form = e.Dot(vector, e.Dot(inverse, vector))
    domain = e.Domain(tuple(ranges), conditions) if ranges else EVERYWHERE
    return Term(-weight * number**2 / 2, domain, (form,), (), None)


def inverse_of(matrix: e.Expr) -> tuple[e.Expr, Fraction]:
    """(2P)⁻¹ as P⁻¹ and ½."""
    inner = without_number(matrix)
    weight = matrix.weights[0] if isinstance(matrix, e.Add) and inner is not matrix else UNIT
    return e.MatrixOp("inverse", inner), 1 / weight


def unit_led(terms: Sequence[Term]) -> tuple[list[Term], Fraction]:
    """The terms over the number that they share, with a plus sign in front, and that number."""
    sizes = {abs(term.coefficient) for term in terms}
    number = sizes.pop() if len(sizes) == 1 else UNIT
    if all(term.coefficient < 0 for term in terms):
        number = -number
    return positive_first(scaled(terms, 1 / number)), number
