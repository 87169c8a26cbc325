"""Products, powers and transposes, by the shapes of what they act on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING, Literal, NamedTuple

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import UNIT
from qpdsl.ir.building import product
from qpdsl.ir.walk import has_variables, walk
from qpdsl.resolve.drafts import Chain
from qpdsl.resolve.shapes.axes import Dim, join

if TYPE_CHECKING:
    from qpdsl.resolve.shapes.shaping import Shaper

MAX_MATRIX_POWER = 16
PRIMES = "a prime transposes: move it, or write a second variable as x^*"


class Shaped(NamedTuple):
    expr: e.Expr
    dims: tuple[Dim, ...] = ()
    row: bool = False
    """Whether it is a transposed vector. The model forgets that, but a product must know."""
    guessed: bool = False
    """Whether it is `c x` of two vectors, which is one number only where its place needs one."""


def described(value: Shaped) -> str:
    kinds = ("a number", "a vector", "a matrix")
    rank = len(value.dims)
    return kinds[rank] if rank < len(kinds) else f"an array with {rank} axes"


def two_vectors(span: Span | None) -> QpdslError:
    hint = "write u'v for their inner product, or u ∘ v to multiply them entry by entry"
    return QpdslError("two vectors cannot be multiplied as they stand", span, hint)


def chained(shaper: Shaper, factors: Sequence[Shaped], chain: Chain) -> Shaped:
    span, guessed = chain.span, False
    if chain.inner and all(len(factor.dims) == 2 for factor in factors):
        return inner_product_of_matrices(shaper, factors[0], factors[1], span)
    refuse_mixed_products(factors, chain)
    scalars: list[e.Expr] = []
    divisors: list[e.Expr] = []
    array: Shaped | None = None
    dotted = False
    for position, (factor, joint) in enumerate(zip(factors, chain.joints, strict=True)):
        last = not any(later.dims for later in factors[position + 1 :])
        if factor.expr == e.ONE and array and last and (array.row or len(array.dims) == 2):
            factor = shaper.shaped(e.Filled("ones", ()))
        dotted = array is not None and (dotted or joint == "·")
        if not factor.dims:
            (divisors if joint == "/" else scalars).append(factor.expr)
        elif joint == "/" or (array and joint == "∘"):
            array = entry_by_entry(shaper, array or Shaped(e.ONE), factor, joint, span)
        elif array:
            array, dotted = contracted(array, factor, dotted, span), False
            if not array.dims:
                scalars.append(array.expr)
                guessed, array = guessed or array.guessed, None
        else:
            array = factor
    value = product([*scalars, array.expr] if array else scalars, span)
    if divisors:
        value = e.Divide(value, product(divisors, span), span=span)
    return array._replace(expr=value) if array else Shaped(value, guessed=guessed)


def inner_product_of_matrices(shaper: Shaper, a: Shaped, b: Shaped, span: Span | None) -> Shaped:
    """⟨A, B⟩ comes as A' beside B, and is the sum of the entries of A ∘ B."""
    plain = operation("transpose", a, span)
    plain = plain._replace(expr=getattr(a.expr, "argument", plain.expr))
    return Shaped(e.Total("sum", entry_by_entry(shaper, plain, b, "∘", span).expr, span=span))


def refuse_mixed_products(factors: Sequence[Shaped], chain: Chain) -> None:
    """A u ∘ v is (A u) ∘ v or A (u ∘ v)."""
    joints = [joint for each, joint in zip(factors, chain.joints, strict=True) if each.dims]
    by_entry = sum(joint in ("∘", "/") for joint in joints)
    if by_entry and len(joints) > by_entry + 1:
        hint = "put brackets around what is multiplied or divided entry by entry"
        raise QpdslError("the order of these products is not clear", chain.span, hint)


def entry_by_entry(shaper: Shaper, a: Shaped, b: Shaped, joint: str, span: Span | None) -> Shaped:
    if joint == "/" and len(b.dims) > 1:
        raise QpdslError(
            "nothing can be divided by a matrix", span, "multiply by its inverse, M^-1"
        )
    expr = e.Divide(a.expr, b.expr, span=span) if joint == "/" else product((a.expr, b.expr), span)
    return Shaped(expr, shaper.alike((a, b), span), a.row)


def contracted(a: Shaped, b: Shaped, dotted: bool, span: Span | None) -> Shaped:
    """A value of one row or one column is a row or a column as its place needs."""
    if max(len(a.dims), len(b.dims)) > 2:
        raise QpdslError("an array with more than two axes needs subscripts here", span)
    column, guessed = len(a.dims) == 1 and not a.row and not dotted, False
    if column and b.row:
        return Shaped(e.Outer(a.expr, b.expr, span=span), a.dims + b.dims)
    if column:
        guessed = isinstance(a.expr, e.Parameter | e.Array | e.Entry) and not has_variables(a.expr)
        guessed = guessed and not isinstance(b.expr, e.Add)
        if not guessed and len(b.dims) == 2:
            raise QpdslError("a vector cannot multiply a matrix as it stands", span, "write v'M")
        if not guessed:
            raise two_vectors(span)
    if b.row and not dotted and has_variables(b.expr):
        raise QpdslError("this product ends in a row, where it needs a column", span, PRIMES)
    join(a.dims[-1], b.dims[0], span)
    dims = a.dims[:-1] + b.dims[1:]
    row = len(a.dims) == 1 and len(b.dims) == 2
    return Shaped(e.Dot(a.expr, b.expr, span=span), dims, row, guessed or a.guessed)


def stacked_norm(norm: e.Norm, blocks: Sequence[Shaped]) -> Shaped:
    """‖(u, t)‖ by the norms of the vectors and numbers that are stacked in it."""
    span = norm.span
    parts: list[e.Expr] = [
        replace(norm, argument=expr) if dims else e.Call("abs", (expr,), span=span)
        for expr, dims, *_ in blocks
    ]
    if norm.order == "inf":
        return Shaped(e.Call("max", tuple(parts), span=span))
    if norm.order == "2":
        bases = (
            part if block.dims else block.expr for part, block in zip(parts, blocks, strict=True)
        )
        parts = [e.Power(base, e.TWO, span=span) for base in bases]
    total = e.Add(tuple(parts), (UNIT,) * len(parts), span=span)
    return Shaped(e.Call("sqrt", (total,), span=span) if norm.order == "2" else total)


def power(shaper: Shaper, base: Shaped, exponent: Shaped, span: Span | None) -> Shaped:
    if len(base.dims) < 2:
        dims = shaper.alike((base, exponent), span)
        return Shaped(e.Power(base.expr, exponent.expr, span=span), dims, base.row)
    times = exponent.expr.value if isinstance(exponent.expr, e.Number) else Fraction(0)
    if has_variables(base.expr) or times.denominator > 1 or not 0 < abs(times) <= MAX_MATRIX_POWER:
        hint = "a constant matrix has whole powers and M^-1; write entries as M_ij^2"
        raise QpdslError("this power of a matrix is not in the language", span, hint)
    join(base.dims[0], base.dims[1], span)
    factor = operation("inverse", base, span) if times < 0 else base
    return reduce(lambda a, b: contracted(a, b, False, span), [factor] * abs(int(times)))


def operation(
    kind: Literal["transpose", "inverse", "diag"], argument: Shaped, span: Span | None
) -> Shaped:
    expr, dims = e.MatrixOp(kind, argument.expr, span=span), argument.dims
    match kind, len(dims):
        case "transpose", 0 | 1:
            return argument._replace(row=bool(dims) and not argument.row)
        case "transpose", 2:
            return Shaped(expr, dims[::-1])
        case "diag", 1:
            return Shaped(expr, dims * 2)
        case "inverse", 0:
            return Shaped(e.Divide(e.ONE, argument.expr, span=span))
        case _, 2:
            join(dims[0], dims[1], span)
            return Shaped(expr, dims[:1] if kind == "diag" else dims[::-1])
    raise QpdslError(f"{described(argument)} has no {kind}", span)


def refuse_primed_scalars(roots: Sequence[e.Expr], shaper: Shaper) -> None:
    """x' beside a scalar x is more likely a second variable than x again."""
    for node in walk(*roots):
        inner = node.factors[-1:] if isinstance(node, Chain) else ()
        for part in inner or getattr(node, "terms", ()) or (getattr(node, "base", None),):
            refuse_prime(part, shaper)
    for root in roots:
        refuse_prime(root, shaper)


def refuse_prime(expr: e.Expr | None, shaper: Shaper) -> None:
    match expr:
        case e.MatrixOp("transpose", (e.Variable(name) | e.Entry(e.Variable(name))) as primed):
            if shaper.ranks[name] == len(getattr(primed, "subscripts", ())):
                hint = f"a prime transposes; for a second variable write {name}^* or another letter"
                raise QpdslError(
                    f"this {name} is one number, and has no transpose", expr.span, hint
                )
