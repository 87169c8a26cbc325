"""The ranks of the factors of a product, by where they stand in it."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from qpdsl.ir import expressions as e
from qpdsl.ir.walk import has_variables, walk
from qpdsl.resolve.drafts import Chain

if TYPE_CHECKING:
    from qpdsl.resolve.shapes.ranks import Ranks


class Evidence(IntEnum):
    CERTAIN = 0
    """The data's shape; an objective or a subscript is a scalar; a matrix acts on a vector."""
    USE = 1
    """What is transposed, or added to a vector, is a vector."""
    NORM = 2
    """What stands in a norm or in sum(…) is a vector."""
    THIN = 3
    """Data of one row or one column is a vector."""
    LEFT = 4
    """A parameter that multiplies a vector variable from the left is a matrix."""


class Seen(NamedTuple):
    """A factor, or the product of the factors so far."""

    expr: e.Expr
    joint: str
    rank: int | None
    row: bool


def product_rank(ranks: Ranks, chain: Chain, want: int | None) -> int | None:
    seen = [
        Seen(factor, joint, ranks.infer(factor), is_row(ranks, factor))
        for factor, joint in zip(chain.factors, chain.joints, strict=True)
    ]
    if chain.inner and {each.rank for each in seen} in ({2}, {2, None}) and want != 1:
        ranks.alike(chain.factors, None)
        return 0
    factors = [each for each in seen if each.joint != "/" or each.rank]
    left = Seen(e.ONE, " ", 0, False)
    for position, factor in enumerate(factors):
        later = [other for other in factors[position + 1 :] if other.rank != 0]
        rank = factor.rank
        # t𝟏 is t in every entry.
        if rank is None and factors[-1].expr == e.ONE and not factor.row and not later:
            rank = ranks.infer(factor.expr, 2 * is_capital(factor.expr), firm=True)
        if rank is None and (guessed := guess(ranks, left, factor, later, want)) is not None:
            rank = ranks.infer(factor.expr, guessed, firm=True)
        if rank is None:
            # Behind a factor of unknown rank, a transposed variable is still a vector.
            for other in (each for each in later if each.row and has_variables(each.expr)):
                ranks.infer(other.expr, 1)
            return None
        if rank == 0 and needs_vector(left, factor, later, want):
            rank = int(factor.expr == e.ONE or ranks.require_vector(factor.expr))
        left = times(left, factor._replace(rank=rank))
    return left.rank


def times(left: Seen, factor: Seen) -> Seen:
    if not factor.rank or (left.rank and factor.joint in ("∘", "/")):
        return left
    if not left.rank:
        return factor._replace(row=factor.row and factor.rank == 1)
    if left.rank == factor.rank == 1 and factor.row and not left.row and factor.joint != "·":
        return factor._replace(rank=2, row=False)
    rank = left.rank + factor.rank - 2
    return factor._replace(rank=rank, row=left.rank == 1 and factor.rank == 2)


def needs_vector(left: Seen, factor: Seen, later: Sequence[Seen], want: int | None) -> bool:
    """Whether a number stands as 1 does in `x'1` and `A1`, or as x_i in `w · x_i` and `x_i'w`."""
    match left, later:
        case Seen(rank=2), []:
            return factor.expr == e.ONE
        case Seen(rank=1), []:
            return left.row or (factor.joint == "·" and want != 1 and has_variables(left.expr))
        case _, [Seen(e.Variable(), joint, 1)]:
            return factor.row or (joint == "·" and want != 1)
    return False


def guess(
    ranks: Ranks, left: Seen, factor: Seen, later: Sequence[Seen], want: int | None
) -> int | None:
    """The rank of a factor, between the product so far and the later factors that may be arrays."""
    weak = ranks.evidence >= Evidence.USE
    if not later and not left.rank:
        return want if weak or (want == 0 and not factor.row) else None
    if factor.joint == "∘" and left.rank:
        return left.rank if weak else None
    if left.rank == 2 and not later and not factor.row:
        unsure = want is None and is_capital(factor.expr) and ranks.evidence < Evidence.LEFT
        return None if unsure else 2 if want == 2 else 1
    if not weak:
        return None
    if later and later[0].joint in ("∘", "/") and later[0].rank:
        return later[0].rank
    if factor.row and (left.row or left.rank == 2):
        return 2  # No row can follow a row or a matrix: x'A'Ax.
    if factor.row:
        return guess_transposed(ranks, factor, later, want)
    if left.rank == 2 or left.row or (left.rank == 1 and factor.joint == "·" and want != 1):
        column = bool(later) and is_column(later[0])
        between = (column and is_bare(factor)) or (bool(later) and is_capital(factor.expr))
        return 2 if between else int(not column)
    if left.rank == 1:
        return None if want is None else int(want == 0)
    return guess_leading(ranks, factor, later, want) if later else None


def guess_transposed(
    ranks: Ranks, factor: Seen, later: Sequence[Seen], want: int | None
) -> int | None:
    """c in c'x is a vector, and A in A'y a matrix."""
    if has_variables(factor.expr) or want == 0 or not later:
        return 1
    if want == 1:
        return 2
    return 1 + is_capital(factor.expr) if ranks.evidence >= Evidence.LEFT else None


def guess_leading(
    ranks: Ranks, factor: Seen, later: Sequence[Seen], want: int | None
) -> int | None:
    """The rank of a factor that has only numbers before it."""
    following, constant = later[0], not has_variables(factor.expr)
    capital, last_resort = is_capital(factor.expr), ranks.evidence >= Evidence.LEFT
    dotted = following.joint == "·"
    if is_column(following) and (want == 0 or (dotted and want != 1 and not capital)):
        return 1
    if is_column(following) and constant and has_variables(following.expr):
        thin = getattr(factor.expr, "name", None) in ranks.thin - ranks.single
        return 2 if thin or (last_resort and (is_bare(factor) or capital)) else None
    if constant and dotted and is_same_array(factor.expr, following.expr):
        return 1
    if following.rank == 2 and want == 0 and later[-1].expr == factor.expr:
        return 1
    if constant and following.rank == 2:
        return 2 if capital else 0
    # The A_i of A_i x is a row if a norm shows x to be a vector.
    may_be_row = constant and isinstance(factor.expr, e.Entry) and is_bare(following)
    waits = dotted or (may_be_row and ranks.evidence <= Evidence.NORM)
    if following.row or (want == 0 and following.rank is None and not waits):
        return 0
    if want == 2 and capital:
        return 2
    if not last_resort or want != 1:
        return None
    # In α_i y_i x_i the vector is the last constant.
    weights = all(isinstance(each.expr, e.Entry) and has_variables(each.expr) for each in later)
    return 2 if capital else int(weights and constant and not is_bare(factor))


def is_row(ranks: Ranks, expr: e.Expr) -> bool:
    match expr:
        case e.MatrixOp("transpose", argument):
            return not is_row(ranks, argument)
        case e.Add(terms):
            return any(is_row(ranks, term) and ranks.infer(term) != 0 for term in terms)
        case Chain(factors):
            vectors = [each for each in factors if ranks.infer(each) in (1, None)]
            return len(vectors) == 1 and is_row(ranks, vectors[0])
        case e.Reduce(_, _, body):
            return is_row(ranks, body)
    return False


def is_column(factor: Seen) -> bool:
    return factor.rank == 1 and not factor.row


def is_bare(factor: Seen) -> bool:
    return isinstance(factor.expr, e.Parameter | e.Variable)


def is_same_array(a: e.Expr, b: e.Expr) -> bool:
    """As in x_i · x_j."""
    return isinstance(a, e.Entry) and isinstance(b, e.Entry) and a.base == b.base


def is_capital(expr: e.Expr) -> bool:
    symbols = (node for node in walk(expr) if isinstance(node, e.Variable | e.Parameter))
    return next((symbol.name[0].isupper() for symbol in symbols), False)
