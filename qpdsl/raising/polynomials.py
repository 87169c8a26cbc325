"""A sum of terms as the expression that a person would write for it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

from qpdsl.algebra.indices import fresh_names, names_of
from qpdsl.algebra.polynomials import subscripts_of, variable_of
from qpdsl.ir import expressions as e
from qpdsl.ir.building import product, summed, weighted_sum
from qpdsl.ir.model import EVERYWHERE
from qpdsl.ir.normal_form import Term
from qpdsl.ir.walk import free_indices, has_variables, replaced, walk
from qpdsl.raising.arrays import NeedsIndicesError, Network, Written, as_array, hideable

Weighted = tuple[e.Expr, Fraction]
Item = TypeVar("Item")


def raised(terms: Iterable[Term], written: Written, along: e.Interval | None = None) -> e.Expr:
    """The sum, or with `along`, the vector of its values as that free index runs."""
    found: list[Weighted] = []
    for group in grouped(terms, lambda term: but_for_the_variable(term, written)):
        if len(group) > 1:
            found.append(with_common_coefficient(group, written, along))
        else:
            found.append(monomial(group[0], written, along))
    return weighted_sum(found)


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> Iterator[list[Item]]:
    """Those that have a key in common, in the order of the first. None is no key."""
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item) or object(), []).append(item)
    return iter(groups.values())


def but_for_the_variable(term: Term, written: Written) -> Hashable:
    """What Σ y_i α_i and −Σ y_i β_i have in common."""
    if len(term.unknowns) != 1 or not (term.factors or term.domain.ranges):
        return None
    variable, subscripts = variable_of(term.unknowns[0]), subscripts_of(term.unknowns[0])
    own = subscripts, variable.shape, written.get(variable.name, 0)
    return term.domain, term.factors, abs(term.coefficient), own


def with_common_coefficient(
    group: Sequence[Term], written: Written, along: e.Interval | None
) -> Weighted:
    """Σ y_i (α_i − β_i): the first term, with the bracket in the place of its variable."""
    group = sorted(group, key=lambda term: variable_of(term.unknowns[0]).name)
    first = group[0]
    variables = [variable_of(term.unknowns[0]) for term in group]
    weights = tuple(term.coefficient / first.coefficient for term in group)

    def bracket(node: e.Expr) -> e.Expr | None:
        if node == variables[0]:
            return e.Add(tuple(variables), weights)
        if isinstance(node, e.Entry) and node.base == variables[0]:
            return e.Add(tuple(e.Entry(each, node.subscripts) for each in variables), weights)
        return None

    expr, weight = monomial(first, written, along, bracketed=True)
    return replaced(expr, bracket), weight


def factored(terms: Sequence[Term], written: Written) -> tuple[Fraction, tuple[e.Expr, ...]]:
    """The terms without their sums, as a number, a bracket and the factors that they share."""
    first = min(terms, key=lambda t: (not t.unknowns, repr(t.unknowns), abs(t.coefficient)))
    each_has = [Counter((*term.unknowns, *term.factors)) for term in terms]
    shared = Counter({x: min(has[x] for has in each_has) for x in each_has[0]})
    rests = [
        Term(
            term.coefficient / first.coefficient,
            EVERYWHERE,
            (*(has - shared).elements(),),
            (),
            None,
        )
        for term, has in zip(terms, each_has, strict=True)
    ]
    rests.sort(key=lambda term: (not any(map(has_variables, term.factors)), term.coefficient != 1))
    bracket = [raised(rests, written)] * (len(terms) > 1)
    return first.coefficient, (*bracket, *shared.elements())


def monomial(
    term: Term, written: Written, along: e.Interval | None = None, bracketed: bool = False
) -> Weighted:
    factors = [*term.factors, *term.unknowns]
    if len(term.unknowns) == 2:
        factors = [*term.unknowns, *term.factors]
    outer, vector = [along] if along else [], list[e.Expr]()
    hidden = hideable([*outer, *term.domain.ranges], term.domain, factors, written)
    if along and along.name not in hidden:
        if along.name in names_of(term):
            raise NeedsIndicesError
        hidden[along.name] = along
    arrays = [as_array(factor, hidden, written) for factor in factors]
    network = Network(arrays, hidden)
    try:
        vector = [network.vector(along.name)] if along else []
        products = [*network.scalars(), *vector]
        factors = [each.expr for each in arrays if not each.indices]
    except NeedsIndicesError:
        if along:
            raise
        products, hidden = [], {}

    ranges = tuple(part for part in term.domain.ranges if part not in hidden.values())
    domain = carrying(e.Domain(ranges, term.domain.conditions), names_of(term))
    ranges = domain.ranges
    unknowns_first = bool(ranges) and not (bracketed and not products)
    factors.sort(key=lambda factor: has_variables(factor) != unknowns_first)
    factors += products
    inside = [x for x in factors if free_indices(x) or x in vector]
    if not ranges:
        inside = []
    outside = [factor for factor in factors if factor not in inside]
    body = [summed(domain, quotient(inside, Fraction(1))[0])] if ranges else []
    return quotient([*outside, *body], term.coefficient)


def carrying(domain: e.Domain, taken: set[str]) -> e.Domain:
    """Only an index can carry a condition. So `y_n = 1` becomes `i = n..n with y_i = 1`."""
    ranges, conditions, names = list(domain.ranges), [], fresh_names(taken)
    for test in domain.conditions:
        nodes = list(walk(test.left, test.right))
        if not any(isinstance(node, e.Index) and node.name in domain.indices for node in nodes):
            entry = next((node for node in nodes if isinstance(node, e.Entry)), None)
            point, index = entry.subscripts[0] if entry else test.left, e.Index(next(names))
            ranges.append(e.Interval(index.name, point, point))
            if entry:
                moved: dict[e.Expr, e.Expr] = {
                    entry: replace(entry, subscripts=(index, *entry.subscripts[1:]))
                }
                left, right = (replaced(x, moved.get) for x in (test.left, test.right))
                test = e.Condition(left, test.operator, right)
            else:
                test = test._replace(left=index)
        conditions.append(test)
    return e.Domain(tuple(ranges), tuple(conditions))


def quotient(factors: Sequence[e.Expr], coefficient: Fraction) -> Weighted:
    """The product, with powers for repeats and one fraction for what divides: (1/(2C)) α²."""
    below = [x.denominator for x in factors if isinstance(x, e.Divide) and x.numerator == e.ONE]
    above = [x for x in factors if not (isinstance(x, e.Divide) and x.numerator == e.ONE)]
    if not below:
        return powers(above), coefficient
    top, bottom = (e.Number(Fraction(abs(x))) for x in coefficient.as_integer_ratio())
    sign, denominator = Fraction(1 if coefficient > 0 else -1), powers([bottom, *below])
    if any(isinstance(x, e.Reduce | e.Dot | e.Filled) for x in above):
        return product([e.Divide(top, denominator), powers(above)]), sign
    return e.Divide(powers([top, *above]), denominator), sign


def powers(factors: Iterable[e.Expr]) -> e.Expr:
    counts = Counter(factor for factor in factors if factor != e.ONE)
    return product(x if k == 1 else e.Power(x, e.Number(Fraction(k))) for x, k in counts.items())
