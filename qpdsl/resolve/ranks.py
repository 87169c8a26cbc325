"""Which symbols are scalars, vectors and matrices.

The evidence is taken in order of its strength. Whenever one kind settles something, all the
stronger kinds are tried again.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from qpdsl.ir import expressions as e
from qpdsl.ir.data import Datum
from qpdsl.ir.walk import children, has_variables, walk
from qpdsl.resolve.drafts import Chain, Draft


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
    """A factor of a chain."""

    expr: e.Expr
    joint: str
    rank: int | None
    row: bool


def ranks_of(draft: Draft, data: Mapping[str, Datum]) -> dict[str, int]:
    ranks = Ranks(draft, data)
    evidence = Evidence.CERTAIN
    while ranks.least.keys() - ranks.known.keys():
        ranks.evidence, before = evidence, dict(ranks.known)
        if evidence == Evidence.THIN:
            ranks.known = {name: ranks.least[name] for name in ranks.thin} | ranks.known
        ranks.sweep()
        if ranks.known == before and evidence == Evidence.LEFT:
            # The rest are as plain as their subscripts allow. A definition follows its body.
            free = [name for name in ranks.least if name not in ranks.known]
            plain = [name for name in free if name not in draft.definitions] or free
            ranks.known.update({name: ranks.least[name] for name in plain})
        evidence = Evidence(evidence + 1) if ranks.known == before else Evidence.CERTAIN
    # One-feature samples show only where they meet a vector.
    ranks.evidence = Evidence.LEFT
    ranks.sweep()
    return ranks.known


class Ranks:
    def __init__(self, draft: Draft, data: Mapping[str, Datum]) -> None:
        self.draft, self.data, self.evidence = draft, data, Evidence.CERTAIN
        functions = (*draft.functions.values(), *draft.outputs.values())
        arguments = [each.name for function in functions for each in function.arguments]
        self.least = dict.fromkeys([*draft.symbols, *arguments], 0)
        self.known: dict[str, int] = {}
        self.thin: set[str] = set()
        self.single: set[str] = set()
        """The data that are one number, in however many brackets."""
        for name in draft.symbols.keys() & data.keys():
            shape = getattr(data[name].values, "shape", ())
            self.least[name] = sum(length != 1 for length in shape)
            if 1 in shape:
                (self.thin if self.least[name] else self.single).add(name)
            else:
                self.known[name] = len(shape)
        self.thin |= self.single
        nodes = list(walk(*draft.expressions(), *(each.subject for each in draft.declarations)))
        for node in nodes:
            if isinstance(node, e.Entry) and isinstance(node.base, e.Variable | e.Parameter):
                name = node.base.name
                self.least[name] = max(self.least.get(name, 0), len(node.subscripts))
        for node in nodes:
            if isinstance(node, e.Feature):
                self.require_vector(node.argument)

    def sweep(self) -> None:
        draft = self.draft
        for each in draft.declarations:
            whole = isinstance(each.subject, e.Variable | e.Parameter)
            if each.lengths or not whole or not self.least.get(each.subject.name):  # type: ignore[union-attr]
                self.infer(each.subject, len(each.lengths), firm=True)
        for name, body in draft.definitions.items():
            if name in self.least and (rank := self.infer(body)) is not None:
                self.known.setdefault(name, rank)
        self.infer(draft.objective, 0)
        for each in draft.constraints:
            self.alike((each.left, each.right), None)
            self.scalars(each.domain)
        for function in (*draft.functions.values(), *draft.outputs.values()):
            self.infer(function.body)

    def infer(self, expr: e.Expr, want: int | None = None, *, firm: bool = False) -> int | None:
        """An expression's rank if it is known yet. `want` is what its place suggests."""
        firm = firm or want == 0
        match expr:
            case e.Variable(name) | e.Parameter(name):
                if name not in self.least:
                    return 0
                if name not in self.known and want is not None:
                    self.suggest(name, want, firm)
                return self.known.get(name)
            case Chain():
                return self.product(expr, want)
            case e.Add() | e.Call():
                return self.alike(children(expr), want)
            case e.Power(base, exponent):
                self.infer(exponent, 0 if self.evidence >= Evidence.NORM else None)
                ranks = self.infer(base, want), self.infer(exponent)
                return ranks[0] or (None if None in ranks else ranks[1])
            case e.Entry(base, subscripts):
                for each in subscripts:
                    self.infer(each, 0)
                count = len(subscripts)
                rank = self.infer(base, None if want is None else want + count, firm=firm)
                return None if rank is None else max(rank - count, 0)
            case e.MatrixOp(kind, argument):
                return self.operation(kind, argument, want, firm)
            case e.Norm(argument) | e.Total(_, argument):
                if self.infer(argument) != 1 and self.evidence >= Evidence.NORM:
                    self.vector_inside(argument)
                return 0
            case e.Reduce(_, domain, body):
                self.scalars(domain)
                return self.infer(body, want)
            case e.Table(ranges, body):
                self.scalars(e.Domain(ranges))
                rank = self.infer(body, want and max(want - len(ranges), 0))
                return None if rank is None else rank + len(ranges)
            case e.Array(entries, sizes):
                self.alike(entries, 0)
                return len(sizes)
            case e.Apply():
                return self.application(expr, want)
            case e.Feature(name, argument):
                kernel = self.draft.functions.get(self.draft.kernels[name])
                for each in kernel.arguments if kernel else ():
                    self.infer(each, 1, firm=True)
                self.infer(argument, 1, firm=True)
                self.infer(e.Parameter(self.draft.kernels[name]), 2, firm=True)
                return 1
            case e.Filled(kind):
                return 1 if kind == "ones" else 2
        return 0

    def suggest(self, name: str, rank: int, firm: bool) -> None:
        weak = self.evidence >= Evidence.USE and name not in self.single
        if (firm or weak) and name not in self.draft.definitions:
            self.known[name] = max(rank, self.least[name])

    def alike(self, terms: Sequence[e.Expr], want: int | None) -> int | None:
        """Terms that are added or compared: each is a scalar, or of the rank of all the others."""
        ranks = [self.infer(term, want) for term in terms]
        greatest = max(filter(None, ranks), default=0)
        if greatest and not want:
            for term, rank in zip(terms, ranks, strict=True):
                if rank is None:
                    self.infer(term, greatest)
        return greatest or (None if None in ranks else 0)

    def scalars(self, domain: e.Domain) -> None:
        for part in domain.ranges:
            if isinstance(part, e.Member):
                self.infer(part.among, min(len(part.names), 2), firm=True)
            else:
                self.alike((part.first, part.last), 0)
        for left, operator, right in domain.conditions:
            self.infer(left, 0)
            self.infer(right, int(operator in ("in", "not in")), firm=True)

    def operation(self, kind: str, argument: e.Expr, want: int | None, firm: bool) -> int | None:
        if kind == "diag":
            rank = self.infer(argument, 3 - want if want in (1, 2) else None)
            if rank is None and self.evidence >= Evidence.NORM:
                rank = self.infer(argument, 2 if is_capital(argument) else 1)
            return rank and 3 - rank
        return self.infer(argument, 2 if kind == "inverse" else want, firm=firm)

    def vector_inside(self, argument: e.Expr) -> None:
        terms = argument.terms if isinstance(argument, e.Add) else (argument,)
        samples = (term for term in terms if isinstance(term, e.Entry) and not has_variables(term))
        if self.infer(argument) is None:
            self.infer(argument, 0 if any(self.infer(term) == 0 for term in samples) else 1)

    def application(self, expr: e.Apply, want: int | None) -> int | None:
        function = self.draft.functions.get(expr.function)
        for position, argument in enumerate(expr.arguments):
            rank = self.infer(argument)
            if function:
                symbol = function.arguments[position]
                if self.infer(symbol, rank, firm=True) == 1:
                    self.require_vector(argument)
                rank = self.infer(argument, self.infer(symbol), firm=True)
            if rank is None and len(expr.arguments) == 2 and self.evidence >= Evidence.NORM:
                self.infer(argument, 1)
        return self.infer(function.body, want) if function else 0

    def require_vector(self, expr: e.Expr) -> bool:
        """Samples given as a list of numbers have one feature each."""
        match expr:
            case e.MatrixOp("transpose", argument):
                return self.require_vector(argument)
            case e.Entry(e.Parameter(name), (_,)) if name in self.data and self.least[name] == 1:
                self.known[name] = 2
                return True
        return False

    def is_row(self, expr: e.Expr) -> bool:
        match expr:
            case e.MatrixOp("transpose", argument):
                return not self.is_row(argument)
            case e.Add(terms):
                return any(self.is_row(term) and self.infer(term) != 0 for term in terms)
            case Chain(factors):
                vectors = [each for each in factors if self.infer(each) in (1, None)]
                return len(vectors) == 1 and self.is_row(vectors[0])
            case e.Reduce(_, _, body):
                return self.is_row(body)
        return False

    def product(self, chain: Chain, want: int | None) -> int | None:
        seen = [
            Seen(factor, joint, self.infer(factor), self.is_row(factor))
            for factor, joint in zip(chain.factors, chain.joints, strict=True)
        ]
        factors = [each for each in seen if each.joint != "/" or each.rank]
        rank, row = 0, False
        for position, each in enumerate(factors):
            later = [other for other in factors[position + 1 :] if other.rank != 0]
            dotted = each.joint == "·" and want != 1 and has_variables(factors[position - 1].expr)
            if each.rank is None:
                guess = self.guess(each, rank, row, later, want)
                if guess is None or self.infer(each.expr, guess, firm=True) is None:
                    self.guess_later(later, want)
                    return None
                each = each._replace(rank=self.infer(each.expr))
            elif each.rank == 0 and rank == 1 and not later and (row or dotted):
                ones = each.expr == e.ONE or self.require_vector(each.expr)
                each = each._replace(rank=int(ones))
            elif (
                each.expr == e.ONE
                and rank == 2
                or (
                    each.rank == 0
                    and meets_weights(each, later, want)
                    and self.require_vector(each.expr)
                )
            ):
                each = each._replace(rank=1)
            rank, row = times(rank, row, each)
        return rank

    def guess_later(self, later: Sequence[Seen], want: int | None) -> None:
        """Behind a factor of unknown rank, a transposed variable is still a vector."""
        for each in later if self.evidence >= Evidence.USE else ():
            if each.row and has_variables(each.expr):
                self.infer(each.expr, 1)

    def guess(
        self, factor: Seen, rank: int, row: bool, later: Sequence[Seen], want: int | None
    ) -> int | None:
        """The rank of a factor, after a product of some rank and before other factors."""
        evidence, varies = self.evidence, has_variables(factor.expr)
        column = bool(later) and later[0].rank == 1 and not later[0].row
        bare = isinstance(factor.expr, e.Parameter | e.Variable)
        if not later and not rank:
            sure = want == 0 and not factor.row
            return want if sure or evidence >= Evidence.USE else None
        if rank == 2 and not later and not factor.row:
            return 2 if want == 2 else 1
        if evidence < Evidence.USE:
            return None
        if factor.row:
            if varies or want == 0 or not later:
                return 1
            unsure = 1 + is_capital(factor.expr) if evidence >= Evidence.LEFT else None
            return 2 if want == 1 else unsure
        if rank == 2 or row or (rank == 1 and factor.joint == "·" and want != 1):
            between = column and (bare or is_capital(factor.expr))
            return 2 if between or (later and is_capital(factor.expr)) else int(not column)
        if rank == 1:
            return None if want is None else int(want == 0)
        if column and (want == 0 or (later[0].joint == "·" and want != 1)):
            return 1
        if column and not varies and has_variables(later[0].expr):
            thin = bare and factor.expr.name in self.thin - self.single  # type: ignore[union-attr]
            left = evidence >= Evidence.LEFT and (bare or is_capital(factor.expr))
            return 2 if thin or left else None
        if later[0].joint == "·" and not varies and is_same_array(factor.expr, later[0].expr):
            return 1
        if later[0].rank == 2 and not varies:
            return 2 if is_capital(factor.expr) else 0
        if later[0].row or (want == 0 and later[0].rank is None and later[0].joint != "·"):
            return 0
        if evidence < Evidence.LEFT or want != 1:
            return None
        if is_capital(factor.expr):
            return 2
        # In α_i y_i x_i the vector is the last constant.
        weights = all(isinstance(o.expr, e.Entry) and has_variables(o.expr) for o in later)
        return int(weights and not varies and not bare)


def meets_weights(factor: Seen, later: Sequence[Seen], want: int | None) -> bool:
    """Whether a factor stands as x_i does in `x_i'w` and `x_i · w`."""
    match later:
        case [Seen(e.Variable(), joint, 1)]:
            return factor.row or (joint == "·" and want != 1)
    return False


def times(rank: int, row: bool, factor: Seen) -> tuple[int, bool]:
    """The rank of a product, and whether it is a row, after one more factor."""
    if not factor.rank or (rank and factor.joint in "∘/" and factor.joint):
        return rank, row
    if not rank:
        return factor.rank, factor.row and factor.rank == 1
    if rank == factor.rank == 1 and factor.row and not row and factor.joint != "·":
        return 2, False
    return rank + factor.rank - 2, rank == 1 and factor.rank == 2


def is_same_array(a: e.Expr, b: e.Expr) -> bool:
    """As in x_i · x_j."""
    return isinstance(a, e.Entry) and isinstance(b, e.Entry) and a.base == b.base


def is_capital(expr: e.Expr) -> bool:
    symbols = (node for node in walk(expr) if isinstance(node, e.Variable | e.Parameter))
    return any(symbol.name[0].isupper() for symbol in list(symbols)[:1])
