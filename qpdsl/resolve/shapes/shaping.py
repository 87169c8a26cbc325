"""A draft's expressions with their shapes: chains become products of the right kinds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.domains import joined
from qpdsl.ir.model import Constraint, Function
from qpdsl.ir.walk import children, free_indices, mapped, span_of
from qpdsl.resolve.drafts import OPEN, Chain, Draft, is_written_out
from qpdsl.resolve.shapes import linear_algebra
from qpdsl.resolve.shapes.axes import Dim, Kind, Use, join
from qpdsl.resolve.shapes.linear_algebra import Shaped, described
from qpdsl.wording import counted

LITERAL = "the list"
"""What messages call an array that has no name."""
SETS = "an index runs over a list of numbers or labels, and (i, j) over a list of pairs"


class Reading(NamedTuple):
    """Where a parameter is read: whole, or at an entry."""

    expr: e.Parameter | e.Entry
    domain: e.Domain


class Shaper:
    def __init__(self, draft: Draft, ranks: Mapping[str, int], values: Mapping[str, Any]) -> None:
        self.draft, self.ranks, self.values = draft, ranks, values
        self.dims: list[Dim] = []
        self.symbols: dict[str, Shaped] = {}
        self.definitions: dict[str, e.Expr] = {}
        self.functions: dict[str, tuple[Function, tuple[Dim, ...]]] = {}
        self.samples: dict[str, tuple[str, Dim]] = {}
        """For each feature map, the parameter at whose rows it is taken, and its own axis."""
        self.ranges: dict[str, e.Interval | e.Member] = {}
        self.tables: dict[str, Dim] = {}
        """The axis of a table that each of its indices runs along."""
        self.labels: dict[str, str] = {}
        """The text of each label, by the name of the parameter that stands for its position."""
        self.readings: list[Reading] = []
        self.domain = e.Domain()

    def dim(self, owner: str, kind: Kind, **known: Any) -> Dim:
        self.dims.append(Dim(f"#{len(self.dims)}", owner, kind, **known))
        return self.dims[-1]

    def symbol(self, symbol: e.Variable | e.Parameter) -> Shaped:
        name = symbol.name
        if name not in self.symbols:
            rank, span = self.ranks.get(name, 0), self.draft.places.get(name)
            if name in self.draft.definitions:
                body = self.under(e.Domain(), self.draft.definitions[name])
                self.definitions[name], dims = body.expr, body.dims
                for dim in (each for each in dims if each.owner == LITERAL):
                    dim.owner = name
            else:
                counts = getattr(self.values.get(name), "shape", None) or [None] * rank
                data = isinstance(symbol, e.Parameter)
                kind: Kind = "free" if "#" in name else "data" if data else "variable"
                owner = e.written(name)
                dims = tuple(
                    self.dim(owner, kind, position=k, rank=rank, count=counts[k], span=span)
                    for k in range(rank)
                )
            shape = tuple(dim.placeholder for dim in dims)
            self.symbols[name] = Shaped(type(symbol)(name, shape) if dims else symbol, dims)
        return self.symbols[name]

    def shaped(self, expr: e.Expr) -> Shaped:
        is_scalar = not self.ranks and (type(expr) is e.Variable or is_written_out(expr))
        if is_scalar or type(expr) is e.Number:
            return Shaped(expr)
        span = span_of(expr)
        match expr:
            case e.Variable() | e.Parameter() if expr is not OPEN:
                return self.read(self.symbol(expr), ())
            case Chain():
                factors = [self.shaped(factor) for factor in expr.factors]
                return linear_algebra.chained(self, factors, expr)
            case e.Add() | e.Call():
                parts = [self.shaped(part) for part in children(expr)]
                exprs = (part.expr for part in parts)
                row = any(part.row for part in parts)
                return Shaped(mapped(expr, lambda _: next(exprs)), self.alike(parts, span), row)
            case e.Power(base, exponent):
                return linear_algebra.power(self, self.shaped(base), self.shaped(exponent), span)
            case e.MatrixOp(kind, argument):
                return linear_algebra.operation(kind, self.shaped(argument), span)
            case e.Entry():
                return self.entry(expr)
            case e.Norm(e.Array(_, (_,)) as listed):
                return self.norm_of_list(expr, listed)
            case e.Norm() | e.Total():
                return self.over_entries(expr, self.shaped(expr.argument))
            case e.Reduce(_, domain, body):
                inner = self.entered(domain)
                value = self.under(joined(self.domain, inner), body)
                return value._replace(expr=replace(expr, domain=inner, body=value.expr))
            case e.Table():
                return self.table(expr)
            case e.Array(entries):
                return self.array(expr, [self.shaped(each) for each in entries])
            case e.Filled():
                return self.filled(expr)
            case e.Apply():
                return self.application(expr)
            case e.Feature():
                return self.feature(expr)
            case e.Label(text):
                self.labels[key := f"#label{len(self.labels)}"] = text
                return Shaped(e.Parameter(key))
        return Shaped(expr)

    def under(self, domain: e.Domain, expr: e.Expr) -> Shaped:
        """An expression that stands inside other ranges than those now in force."""
        outside, self.domain = self.domain, domain
        value, self.domain = self.shaped(expr), outside
        return value

    def array(self, expr: e.Array, entries: Sequence[Shaped]) -> Shaped:
        for entry, own in zip(entries, expr.entries, strict=True):
            if entry.dims:
                message = f"an entry of a list must be a number, not {described(entry)}"
                hint = "write each block as a constraint of its own"
                raise QpdslError(message, span_of(own) or expr.span, hint)
        dims = tuple(
            self.dim(LITERAL, "literal", position=k, rank=len(expr.sizes), count=n, span=expr.span)
            for k, n in enumerate(expr.sizes)
        )
        return Shaped(replace(expr, entries=tuple(each.expr for each in entries)), dims)

    def norm_of_list(self, norm: e.Norm, listed: e.Array) -> Shaped:
        blocks = [self.shaped(each) for each in listed.entries]
        if max(len(block.dims) for block in blocks) == 1:
            return linear_algebra.stacked_norm(norm, blocks)
        return self.over_entries(norm, self.array(listed, blocks))

    def filled(self, expr: e.Filled) -> Shaped:
        size = (
            e.Axis(e.ONE, self.scalar(expr.shape[0].last, "a size", None)) if expr.shape else None
        )
        owner, rank = ("I", 2) if expr.kind == "identity" else ("1", 1)
        dim = self.dim(owner, "free", fixed=size)
        return Shaped(e.Filled(expr.kind, (dim.placeholder,) * rank), (dim,) * rank)

    def scalar(self, expr: e.Expr, what: str, span: Span | None, hint: str | None = None) -> e.Expr:
        value = self.shaped(expr)
        if value.dims:
            place = span_of(expr) or span or self.draft.places.get(getattr(expr, "name", ""))
            raise QpdslError(f"{what} must be a number, not {described(value)}", place, hint)
        return value.expr

    def read(
        self, symbol: Shaped, subscripts: tuple[e.Expr, ...], span: Span | None = None
    ) -> Shaped:
        expr = e.Entry(symbol.expr, subscripts, span=span) if subscripts else symbol.expr
        for dim, subscript in zip(symbol.dims, subscripts, strict=False):
            dim.uses.append(Use(subscript, self.domain, span))
        for dim in symbol.dims[len(subscripts) :]:
            dim.whole = True
        if isinstance(symbol.expr, e.Parameter) and isinstance(expr, e.Parameter | e.Entry):
            self.readings.append(Reading(expr, self.domain))
        return Shaped(expr, symbol.dims[len(subscripts) :])

    def alike(self, parts: Sequence[Shaped], span: Span | None) -> tuple[Dim, ...]:
        """The axes of what is added or compared. A scalar goes with every entry."""
        arrays = [part for part in parts if part.dims]
        for part in arrays[1:]:
            if len(part.dims) != len(arrays[0].dims):
                kinds = f"{described(arrays[0])} does not match {described(part)}"
                raise QpdslError(f"shapes disagree: {kinds}", span)
            for a, b in zip(arrays[0].dims, part.dims, strict=True):
                join(a, b, span)
        if arrays and any(part.guessed for part in parts):
            known = arrays[0].dims[0].counted
            if not known or known.count != 1:
                raise linear_algebra.two_vectors(span)
        return arrays[0].dims if arrays else ()

    def entry(self, expr: e.Entry) -> Shaped:
        subscripts = tuple(self.scalar(each, "a subscript", expr.span) for each in expr.subscripts)
        whole = expr.base
        base = (
            self.symbol(whole)
            if isinstance(whole, e.Variable | e.Parameter)
            else self.shaped(whole)
        )
        if len(subscripts) > len(base.dims):
            name = e.written(getattr(expr.base, "name", "this"))
            count = counted(len(subscripts), "subscript")
            raise QpdslError(f"{name} is {described(base)}, and cannot take {count}", expr.span)
        return self.read(base, subscripts, expr.span)

    def over_entries(self, expr: e.Norm | e.Total, argument: Shaped) -> Shaped:
        if len(argument.dims) > 1 and expr.span in self.draft.vector_norms:
            hint = "write ‖M‖_F for the root of the sum of squares, or sum(abs(M))"
            raise QpdslError("this norm of a matrix has two readings", expr.span, hint)
        if argument.dims:
            return Shaped(replace(expr, argument=argument.expr))
        if argument.guessed and isinstance(expr, e.Total) and expr.reduction == "sum":
            return Shaped(argument.expr)
        if argument.guessed:
            raise linear_algebra.two_vectors(expr.span)
        if isinstance(expr, e.Norm):
            return Shaped(e.Call("abs", (argument.expr,), span=expr.span))
        hint = "write an index, as in Σ_i x_i, or give the size, as in x ∈ R^n"
        raise QpdslError(f"this {expr.reduction} is of one number", expr.span, hint)

    def entered(self, domain: e.Domain) -> e.Domain:
        """A domain with its shapes. Each part is read inside the parts before it."""
        if not domain.ranges:
            return domain
        outside, ranges = self.domain, []
        for part in domain.ranges:
            if isinstance(part, e.Member):
                among = self.shaped(part.among)
                if len(among.dims) != min(len(part.names), 2):
                    place = self.draft.places[part.names[0]]
                    raise QpdslError(f"this range is over {described(among)}", place, SETS)
                part = part._replace(among=among.expr)
            else:
                place = self.draft.places[part.name]
                first, last = (
                    self.scalar(end, "a limit", place) for end in (part.first, part.last)
                )
                part = part._replace(first=first, last=last)
            self.ranges.update(dict.fromkeys(part.names, part))
            ranges.append(part)
            self.domain = joined(outside, e.Domain(tuple(ranges)))
        conditions = []
        for left, operator, right in domain.conditions:
            listed = operator in ("in", "not in")
            other = self.shaped(right).expr if listed else self.scalar(right, "a condition", None)
            conditions.append(e.Condition(self.scalar(left, "a condition", None), operator, other))
            self.domain = joined(outside, e.Domain(tuple(ranges), tuple(conditions)))
        self.domain = outside
        return e.Domain(tuple(ranges), tuple(conditions))

    def table(self, expr: e.Table) -> Shaped:
        inner = self.entered(e.Domain(expr.ranges))
        domain = joined(self.domain, inner)
        ranges = tuple(part for part in inner.ranges if isinstance(part, e.Interval))
        for part in ranges:
            if part.step != 1:
                raise QpdslError("the subscripts of a vector must count by 1", expr.span)
            if any(map(free_indices, (Affine.of(part.last) - Affine.of(part.first)).weights)):
                hint = "write a sum over the entries, as in Σ_{k=1}^i x_k²"
                raise QpdslError("the length of this list depends on an index", expr.span, hint)
            fixed = None if OPEN in part[1:3] else e.Axis(part.first, part.last)
            dim = self.tables[part.name] = self.dim(
                LITERAL, "variable", fixed=fixed, span=expr.span
            )
            dim.uses.append(Use(e.Index(part.name), domain, expr.span))
        body = self.under(domain, expr.body)
        dims = tuple(self.tables[part.name] for part in ranges) + body.dims
        return Shaped(e.Table(ranges, body.expr, span=expr.span), dims)

    def function(self, function: Function) -> tuple[Function, tuple[Dim, ...]]:
        arguments: Any = tuple(self.symbol(each).expr for each in function.arguments)
        body = self.under(e.Domain(), function.body)
        return Function(arguments, body.expr), body.dims

    def bind(self, name: str, arguments: Sequence[Shaped], span: Span | None) -> tuple[Dim, ...]:
        """Matches a kept function's arguments with those of a call, and gives the result's axes."""
        if name not in self.functions:
            self.functions[name] = self.function(self.draft.functions[name])
        function, dims = self.functions[name]
        for symbol, argument in zip(function.arguments, arguments, strict=True):
            own = self.symbols[symbol.name]
            if len(own.dims) != len(argument.dims):
                kinds = f"{described(own)} as {e.written(symbol.name)}, not {described(argument)}"
                raise QpdslError(f"{name} takes {kinds}", span)
            self.alike((own, argument), span)
        return dims

    def application(self, expr: e.Apply) -> Shaped:
        arguments = [self.shaped(each) for each in expr.arguments]
        defined = expr.function in self.draft.functions
        dims = self.bind(expr.function, arguments, expr.span) if defined else ()
        shape = tuple(dim.placeholder for dim in dims)
        return Shaped(replace(expr, arguments=tuple(a.expr for a in arguments), shape=shape), dims)

    def feature(self, expr: e.Feature) -> Shaped:
        argument, kernel = self.shaped(expr.argument), self.draft.kernels[expr.name]
        if kernel in self.draft.functions and self.bind(kernel, [argument] * 2, expr.span):
            hint = "write it in ‖u − v‖² or u'v, even for samples of one feature"
            raise QpdslError(f"the kernel {kernel} must give one number", expr.span, hint)
        match argument.expr:
            case e.Entry(e.Parameter(name), (_,)) if "#" not in name:
                rows = self.symbols[name].dims[0]
                if kernel in self.draft.symbols:
                    for dim in self.shaped(e.Parameter(kernel)).dims:
                        join(dim, rows, expr.span)
                own = argument.dims[0] if self.is_linear(kernel) else rows
                if self.samples.setdefault(expr.name, (name, own))[0] != name:
                    other = self.samples[expr.name][0]
                    hint = "put all the samples in one array, and tell them apart by a condition"
                    raise QpdslError(
                        f"{expr.name} is taken at both {other} and {name}", expr.span, hint
                    )
            case _ if expr.name not in self.samples or not isinstance(argument.expr, e.Parameter):
                hint = f"write {expr.name}(x_i)"
                raise QpdslError(f"{expr.name} can be taken only at a sample", expr.span, hint)
        dim = self.dim(expr.name, "free")
        join(dim, self.samples[expr.name][1], expr.span)
        return Shaped(replace(expr, argument=argument.expr, shape=(dim.placeholder,)), (dim,))

    def is_linear(self, kernel: str) -> bool:
        match self.functions.get(kernel):
            case Function(arguments, e.Dot(left, right)), _:
                return {left, right} == set(arguments)
        return False

    def constraint(self, constraint: Constraint) -> Constraint:
        self.domain = self.entered(constraint.domain)
        left, right = self.shaped(constraint.left), self.shaped(constraint.right)
        dims = self.alike((left, right), constraint.span)
        if len(dims) > 1 and constraint.span in self.draft.vector_relations:
            hint = "write ≥ or ≤ to bound each entry"
            raise QpdslError(
                "a semidefinite constraint is not in the language", constraint.span, hint
            )
        domain, self.domain = self.domain, e.Domain()
        return Constraint(left.expr, constraint.relation, right.expr, domain, *constraint[4:])

    def declare(self) -> None:
        for subject, lengths, domain, span in self.draft.declarations:
            self.domain = self.entered(domain)
            dims = self.shaped(subject).dims if lengths else ()
            if len(dims) != len(lengths):
                raise QpdslError("this shape is not the one that the symbol has elsewhere", span)
            for dim, length in zip(dims, lengths, strict=True):
                size = self.scalar(length, "a size", span)
                count = int(size.value) if isinstance(size, e.Number) else None
                known = self.dim(
                    "the declared shape", "free", fixed=e.Axis(e.ONE, size), count=count, span=span
                )
                join(dim, known, span)
        self.domain = e.Domain()
