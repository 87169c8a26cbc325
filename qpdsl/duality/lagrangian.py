"""One multiplier for each family of constraints, and the Lagrangian that they make.

L = f + Σ α·g for g ≤ 0, with α ≥ 0. An equality enters so that its constant has a plus sign in
the dual, as in the b'α of `min c'x, Ax = b`; or else as its right side less its left.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, product
from string import ascii_lowercase, digits
from typing import NamedTuple

from qpdsl.algebra.indices import names_of, parts_of, reindexed
from qpdsl.algebra.polynomials import negated, summed, term_product, variable_of
from qpdsl.diagnostics import QpdslError
from qpdsl.duality.preparation import ONLY_LINEAR
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import UNIT
from qpdsl.ir.building import entry_over
from qpdsl.ir.domains import OPPOSITES, box_around, counted
from qpdsl.ir.model import EVERYWHERE, Constraint
from qpdsl.ir.normal_form import Family, NormalForm, Polynomial, Term
from qpdsl.ir.shapes import shape_of
from qpdsl.rewrites.names import Names

LETTERS = ("alpha", "beta", "mu", "eta", "lambda", "nu", "theta", "kappa", "tau", "omega", "zeta")
"""Not γ, which a kernel that is given later may need."""


class Multiplier(NamedTuple):
    """Its term of the Lagrangian is Σ over the domain of entry · polynomial."""

    variable: e.Variable
    domain: e.Domain
    polynomial: Polynomial
    constraint: Constraint

    @property
    def signed(self) -> bool:
        return self.constraint.relation != "="

    @property
    def position(self) -> tuple[int, int, str]:
        """α2 comes before α10, and that before β."""
        name = self.variable.name
        stem = name.rstrip(digits)
        return LETTERS.index(stem) if stem in LETTERS else len(LETTERS), len(name), name

    @property
    def entry(self) -> e.Variable | e.Entry:
        return entry_over(self.variable, self.domain)

    @property
    def terms(self) -> list[Term]:
        own = lone(self.entry)
        return summed(self.domain, (term_product(term, own) for term in self.polynomial))


def lone(unknown: e.Variable | e.Entry) -> Term:
    return Term(UNIT, EVERYWHERE, (), (unknown,), None)


def is_sign_constraint(polynomial: Polynomial) -> bool:
    """Whether it is a number times one entry of a variable, as in ξ_i ≥ 0."""
    match polynomial:
        case (Term(_, domain, (), (_,)),):
            return domain == EVERYWHERE
    return False


def multipliers_of(form: NormalForm) -> tuple[Multiplier, ...]:
    for family in form.families:
        if family.is_quadratic:
            message = "this constraint is quadratic, so the dual is not a quadratic problem"
            raise QpdslError(message, family.constraint.span, ONLY_LINEAR)
    names = Names(form.model)
    for family in form.families:
        # An index that counts the members of a set must not be one that a term sums over.
        names.taken.update(family.domain.indices, *map(names_of, family.polynomial))
    families = [with_axes(family, names) for family in form.families]
    return tuple(
        Multiplier(
            e.Variable(name, axes),
            family.domain,
            oriented(family, form.model.sign),
            family.constraint,
        )
        for (family, axes), name in zip(
            families, named(families, form.objective, names), strict=True
        )
    )


def oriented(family: Family, sign: int) -> Polynomial:
    constant = next((term for term in family.polynomial if not term.unknowns), None)
    stays = family.relation == "<=" or (constant and sign * constant.coefficient > 0)
    return family.polynomial if stays else tuple(negated(family.polynomial))


def with_axes(family: Family, names: Names) -> tuple[Family, e.Shape]:
    """The family, and the shape of an array with an entry for each of its points."""
    entries = [x for term in family.polynomial for x in parts_of(term) if isinstance(x, e.Entry)]
    axes = {
        subscript.name: axis
        for entry in reversed(entries)
        for subscript, axis in zip(entry.subscripts, shape_of(entry.base), strict=False)
        if isinstance(subscript, e.Index)
    }

    def around(part: e.Interval | e.Member) -> e.Interval | e.Member:
        if isinstance(part, e.Member) and len(part.names) == 1 and part.names[0] in axes:
            return e.Interval(part.names[0], *axes[part.names[0]])
        return part

    hull = e.Domain(tuple(map(around, family.domain.ranges)))
    if any(isinstance(part, e.Member) for part in hull.ranges):
        hull, indices = counted(family.domain, names.new_index)
        moved = {index.name: at for index, at in indices.items() if isinstance(index, e.Index)}
        polynomial = tuple(reindexed(term, moved) for term in family.polynomial)
        family = family._replace(domain=hull, polynomial=polynomial)
    return family, box_around(hull).axes


def named(
    families: Sequence[tuple[Family, e.Shape]], objective: Polynomial, names: Names
) -> list[str]:
    """A letter for each array, and a numbered one for several scalars of a kind.

    The signs of variables that are not squared are named last, since their multipliers drop out.
    """
    squared = {variable_of(term.unknowns[0]) for term in objective if len(term.unknowns) == 2}

    def rank(position: int) -> int:
        polynomial = families[position][0].polynomial
        if not is_sign_constraint(polynomial):
            return 0
        return 1 if variable_of(polynomial[0].unknowns[0]) in squared else 2

    taken = {name.partition("_")[0].rstrip(digits) for name in names.taken}
    letters = (name for name in spare_names() if name not in taken)
    scalars = Counter(family.relation for family, axes in families if not axes)
    stems: dict[str, str] = {}
    numbers, found = Counter[str](), dict[int, str]()
    for k in sorted(range(len(families)), key=rank):
        (_, relation, _, _), axes = families[k]
        others = [j for j in found if are_complements(families[j], families[k])] if axes else []
        sharing = [j for j in others if all(x in others for x in found if found[x] == found[j])]
        if sharing and not rank(k):
            found[k] = found[sharing[0]]
        elif axes or scalars[relation] == 1:
            found[k] = next(letters)
        else:
            stems[relation] = stems.get(relation) or next(letters)
            numbers[relation] += 1
            found[k] = f"{stems[relation]}{numbers[relation]}"
    return [found[k] for k in range(len(families))]


def are_complements(one: tuple[Family, e.Shape], other: tuple[Family, e.Shape]) -> bool:
    """Whether two families pick different points of one range, and so can share a multiplier."""
    (first, axes), (second, other_axes) = one, other
    if (first.relation, first.domain.ranges, axes) != (
        second.relation,
        second.domain.ranges,
        other_axes,
    ):
        return False
    return any(
        a.left == b.left
        and (
            (a.right, OPPOSITES[a.operator]) == (b.right, b.operator)
            or (a.operator == b.operator == "=" and differ(a.right, b.right))
        )
        for a, b in product(first.domain.conditions, second.domain.conditions)
    )


def differ(one: e.Expr, other: e.Expr) -> bool:
    return isinstance(one, e.Number) and isinstance(other, e.Number) and one != other


def spare_names() -> Iterator[str]:
    yield from LETTERS
    for size in count(1):
        yield from ("dual" + "".join(word) for word in product(ascii_lowercase, repeat=size))
