"""The dual's objective: the least of the Lagrangian, with each square in its most telling form."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial

from qpdsl.algebra.polynomials import (
    likeness,
    negated,
    product,
    scaled,
    square,
    subscripts_of,
    variable_of,
)
from qpdsl.duality.elimination import Minimum, Solved, without_number
from qpdsl.duality.simplification import Simplifier
from qpdsl.duality.stationarity import outer_conditions
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import MINUS, UNIT
from qpdsl.ir.model import EVERYWHERE
from qpdsl.ir.normal_form import Term
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import free_indices, has_variables, walk
from qpdsl.raising.arrays import Written
from qpdsl.raising.polynomials import factored, grouped, raised
from qpdsl.raising.relations import positive_first, raised_together
from qpdsl.rewrites.structure import is_nonlinear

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


def objective_of(least: Minimum, simplify: Simplifier) -> e.Expr:
    """As the primal's sense has it. With Hx + g = 0, the terms ½x'Hx + g'x come to −½x'Hx."""
    tally = Tally([*least.remainder, *negated(least.quadratic)])
    for solved in least.solved:
        tally.add(square_of(solved, tally, simplify))
    terms = [term for term in tally.terms.values() if term.coefficient]
    terms = list(
        with_shared_sums(
            terms if simplify.model.sense == "min" else negated(terms), simplify.written
        )
    )
    terms.sort(key=lambda term: (degree(term) or 3, term.coefficient < 0 and degree(term) == 1))
    if terms and terms[0].coefficient < 0:
        terms.sort(key=lambda term: degree(term) != 2)
    return raised(terms, simplify.written)


def degree(term: Term) -> int:
    brackets = [x for x in term.factors if has_variables(x)]
    return len(term.unknowns) + sum(1 + is_nonlinear(x) for x in brackets)


def with_shared_sums(terms: Sequence[Term], written: Written) -> Iterator[Term]:
    """Σ α_i y_i − Σ α_i y_{i+1} as one sum, unless a term goes better with another variable's."""
    alike = Counter((term.domain, term.factors) for term in terms if degree(term) == 1)

    def key(term: Term) -> Hashable:
        indexed = all(written.get(variable_of(each).name) for each in term.unknowns)
        if degree(term) != 1 or not indexed or alike[term.domain, term.factors] > 1:
            return None
        return term.domain, term.unknowns, *filter(has_variables, term.factors)

    for group in grouped(terms, key):
        if len(group) > 1:
            coefficient, factors = factored([t._replace(unknowns=()) for t in group], written)
            yield group[0]._replace(coefficient=coefficient, factors=factors)
        else:
            yield group[0]


def square_of(solved: Solved, tally: Tally, simplify: Simplifier) -> list[Term]:
    """−g²/(2h): whole, unless it holds inner products of samples or its parts meet like terms."""
    rest, domain = solved.rest, solved.derivative.domain
    if not rest:
        return []
    if solved.by_inverse:
        return [through_inverse(solved)]
    if domain.ranges and has_inner_products(solved, simplify.written):
        key = partial(same_vector, along=domain.indices[-1])
        return list(solved.expanded(square([*bracketed(rest, key, simplify)]), simplify))
    if any(map(outer_conditions, rest)):
        return list(solved.expanded(square([*bracketed(rest, same_place, simplify)]), simplify))
    if len(rest) <= MAX_EXPANDED and not any(term.domain.ranges for term in rest):
        expanded = solved.expanded(square(rest), simplify)
        if tally.growth(expanded) <= (len(expanded) - 2) // 2:
            return list(expanded)
    constant, linear = ([t for t in rest if bool(t.unknowns) == side] for side in (False, True))
    alone = solved.expanded(square(constant), simplify) if len(constant) <= MAX_EXPANDED else ()
    if alone and tally.growth(alone) == -len(alone):
        cross = solved.expanded(scaled(product(constant, linear), Fraction(2)), simplify)
        return [*alone, *cross, *whole_square(solved, linear, simplify)]
    return whole_square(solved, rest, simplify)


def has_inner_products(solved: Solved, written: Written) -> bool:
    """Whether g is a sum of vectors over samples, as Σ_i α_i y_i φ(x_i) is."""
    domain = solved.derivative.domain
    (vector,), left = raised_together([solved.rest], domain, written)
    return left != domain and any(isinstance(x, e.Reduce | e.Feature) for x in walk(vector))


def same_vector(term: Term, along: str) -> Hashable:
    """What Σ α_i φ(x_i) and Σ β_i φ(x_i) have in common."""
    return term.domain, *(x for x in (*term.unknowns, *term.factors) if along in free_indices(x))


def same_place(term: Term) -> Hashable:
    """What α_{i−1} and β_{i−1} have in common."""
    return term.unknowns and (term.domain, term.factors, subscripts_of(term.unknowns[0]))


def bracketed(
    rest: Sequence[Term], key: Callable[[Term], Hashable], simplify: Simplifier
) -> Iterator[Term]:
    """Terms of one key as one term, with a bracket such as (α_i − β_i) for a factor."""
    for group in grouped(rest, key):
        coefficient, factors = factored(group, simplify.written)
        yield Term(coefficient, group[0].domain, factors, (), None) if len(group) > 1 else group[0]


def whole_square(solved: Solved, terms: Sequence[Term], simplify: Simplifier) -> list[Term]:
    domain, weight = solved.derivative.domain, solved.over_pivot(Fraction(-1, 2))
    if len(terms) < 2 and not any(term.domain.ranges for term in terms):
        return list(solved.expanded(square(terms), simplify))
    terms, number = unit_led(terms)
    if set(domain.indices[-1:]) & free_indices(solved.pivot).keys():
        base = raised(terms, simplify.written)
    else:
        (base,), domain = raised_together([terms], domain, simplify.written)
    if isinstance(base, e.Add) and base.weights == (MINUS,):
        (base,) = base.terms
    power = e.Power(e.Norm(base, "2") if shape_of(base) else base, e.TWO)
    term = Term(weight.coefficient * number**2, domain, (*weight.factors, power), (), None)
    return list(simplify([term])) if weight.factors or domain.ranges else [term]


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
