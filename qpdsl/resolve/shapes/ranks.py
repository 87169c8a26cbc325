"""Which symbols are scalars, vectors and matrices.

The evidence is taken in order of its strength. Whenever one kind settles something, all the
stronger kinds are tried again.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from qpdsl.ir import expressions as e
from qpdsl.ir.data import Datum
from qpdsl.ir.walk import PARTS, children, has_variables, walk
from qpdsl.resolve.drafts import Chain, Draft
from qpdsl.resolve.shapes.factor_ranks import Evidence, is_capital, product_rank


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
        self.promotions = 0
        self.memo: dict[tuple[int, int | None, bool], tuple[object, int | None]] = {}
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
        for subject, lengths, _, _ in draft.declarations:
            # Beside x_i, x ∈ R speaks of the entries.
            if lengths or not self.least.get(getattr(subject, "name", "")):
                self.infer(subject, len(lengths), firm=True)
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
        if type(expr) not in PARTS:
            return self.worked_out(expr, want, firm or want == 0)
        # A product looks at its factors many times, which would double with each bracket.
        state = len(self.known), self.promotions, self.evidence
        key = id(expr), want, firm
        if key not in self.memo or self.memo[key][0] != state:
            self.memo[key] = state, self.worked_out(expr, want, firm or want == 0)
        return self.memo[key][1]

    def worked_out(self, expr: e.Expr, want: int | None, firm: bool) -> int | None:
        match expr:
            case e.Variable(name) | e.Parameter(name):
                if name not in self.least:
                    return 0
                if name not in self.known and want is not None:
                    self.suggest(name, want, firm)
                return self.known.get(name)
            case Chain():
                return product_rank(self, expr, want)
            case e.Add() | e.Call():
                return self.alike(children(expr), want)
            case e.Power(base, exponent):
                self.infer(exponent, 0 if self.evidence >= Evidence.NORM else None)
                ranks = self.infer(base, want), self.infer(exponent)
                return ranks[0] or (None if None in ranks else ranks[1])
            case e.Entry():
                return self.entry(expr, want, firm)
            case e.MatrixOp(kind, argument):
                return self.operation(kind, argument, want, firm)
            case e.Norm(e.Array(blocks, (_,))):
                for block in blocks:
                    self.infer(block)
            case e.Norm() | e.Total():
                self.over_entries(expr)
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
                return self.feature(self.draft.kernels[name], argument)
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

    def entry(self, expr: e.Entry, want: int | None, firm: bool) -> int | None:
        for each in expr.subscripts:
            self.infer(each, 0)
        count = len(expr.subscripts)
        rank = self.infer(expr.base, None if want is None else want + count, firm=firm)
        return None if rank is None else max(rank - count, 0)

    def feature(self, kernel: str, sample: e.Expr) -> int:
        """φ(x), x and the arguments of the kernel are vectors. A given kernel is a matrix."""
        function = self.draft.functions.get(kernel)
        for each in (*(function.arguments if function else ()), sample):
            self.infer(each, 1, firm=True)
        self.infer(e.Parameter(kernel), 2, firm=True)
        return 1

    def operation(self, kind: str, argument: e.Expr, want: int | None, firm: bool) -> int | None:
        if kind == "diag":
            rank = self.infer(argument, 3 - want if want in (1, 2) else None)
            if rank is None and self.evidence >= Evidence.NORM:
                rank = self.infer(argument, 2 if is_capital(argument) else 1)
            return rank and 3 - rank
        return self.infer(argument, 2 if kind == "inverse" else want, firm=firm)

    def over_entries(self, expr: e.Norm | e.Total) -> None:
        """What stands in a norm or in sum(…) is a vector, and in ‖·‖_F a matrix."""
        argument = expr.argument
        rank = self.infer(argument)
        if self.evidence < Evidence.NORM:
            return
        match expr:
            case e.Total("sum", Chain((left, e.Variable() as right), (_, " " | "*" | ""))) if (
                self.infer(left) == 1
            ):
                # sum(c * x) is c'x, whether the product is taken as NumPy's or as a row's.
                self.infer(right, 1)
            case _ if rank is None:
                terms = argument.terms if isinstance(argument, e.Add) else (argument,)
                samples = (t for t in terms if isinstance(t, e.Entry) and not has_variables(t))
                is_scalar = any(self.infer(sample) == 0 for sample in samples)
                is_matrix = expr.span in self.draft.matrix_norms
                self.infer(argument, 0 if is_scalar else 2 if is_matrix else 1)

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
                self.promotions += self.known.get(name) != 2
                self.known[name] = 2
                return True
        return False
