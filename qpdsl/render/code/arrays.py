"""A scalar expression in indices as code for the array of all its values, with no loop."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial, reduce

from qpdsl.algebra.deltas import is_nonnegative
from qpdsl.algebra.indices import expr_at
from qpdsl.diagnostics import QpdslError
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine, length, running_index
from qpdsl.ir.shapes import shape_of
from qpdsl.ir.walk import free_indices
from qpdsl.render.code.arithmetic import Arithmetic, number
from qpdsl.render.code.dialect import Code, Dialect, Level, Names, Run
from qpdsl.symbolic.contraction import summed_out
from qpdsl.symbolic.parts import ends_of, runs_along
from qpdsl.symbolic.scalars import Scalars

POINT = "#point"
"""The one axis along which all listed indices run."""


@dataclass(frozen=True)
class Arrays:
    dialect: Dialect
    names: Names
    scalars: Scalars
    counts: Set[str]
    """The scalars that the code holds as integers."""
    axes: Mapping[str, e.Interval] = field(default_factory=dict)
    """The indices that each have an axis of their own."""
    listed: e.Domain = field(default_factory=e.Domain)
    """The indices that the code has in variables, with an entry for each point of this domain."""
    masked: bool = False
    """Whether some values will be discarded, so that their subscripts may be out of range."""

    @cached_property
    def math(self) -> Arithmetic:
        return Arithmetic(self.dialect, [POINT, *self.axes])

    def over(self, intervals: Iterable[e.Interval]) -> Arrays:
        return replace(self, axes={**self.axes, **{each.name: each for each in intervals}})

    def value(self, expr: e.Expr) -> Code:
        """The value of a scalar of the model."""
        return self(self.scalars.entry(expr))

    def whole_array(self, expr: e.Expr) -> Code:
        """The value of a constant of any shape."""
        match expr:
            case e.Parameter(name):
                return Code(self.names(name))
            case e.Array(entries, sizes) if len(sizes) <= 2:
                texts = [self.value(each).text for each in entries]
                rows = [texts[k : k + sizes[-1]] for k in range(0, len(texts), sizes[-1])]
                return Code(self.dialect.literal(rows, is_vector=len(sizes) == 1))
            case e.MatrixOp("inverse", argument) if not free_indices(argument):
                return Code(self.dialect.spell("inverse", self.whole_array(argument).text))
            case e.MatrixOp("inverse"):
                raise QpdslError("cannot export an inverse that depends on an index", expr.span)
            case e.Feature(name):
                raise QpdslError(
                    f"{name} has no matrix of its own: only its inner products are known",
                    expr.span,
                    "export the dual, which needs only the kernel",
                )
        ranges, at = self.scalars.intervals(shape_of(expr))
        inner, indices = self.over(ranges), tuple(each.name for each in ranges)
        return self.dialect.aligned(
            inner.filled(inner(self.scalars.entry(expr, at)), indices), indices
        )

    def filled(self, code: Code, indices: Iterable[str]) -> Code:
        """The value with an axis for each index, though it may not depend on them all."""
        missing = (name for name in indices if name not in code.indices)
        ones = (
            Code(self.dialect.spell("ones", self.count(name).text), (name,)) for name in missing
        )
        return self.math.product([code, *ones])

    def count(self, index: str) -> Code:
        return self.integer(length(self.axes[index].axis))

    def integer(self, expr: e.Expr) -> Code:
        code = self.value(expr)
        return code if self.is_integer(expr) else self.math.call("whole", code)

    def is_integer(self, expr: e.Expr) -> bool:
        """Whether the code for it has an integer type, as a position or a size needs."""
        match expr:
            case e.Number(value):
                return value.denominator == 1
            case e.Parameter(name):
                return name in self.counts
            case e.Index(name):
                return name in self.axes or any(each[0] == name for each in self.listed.ranges)
            case e.Add(terms, weights):
                return all(w.denominator == 1 for w in weights) and all(map(self.is_integer, terms))
            case e.Multiply(parts) | e.Call("mod", parts):
                return all(map(self.is_integer, parts))
        return isinstance(expr, e.Call) and expr.function == "position"

    def __call__(self, expr: e.Expr) -> Code:
        math = self.math
        match expr:
            case e.Number(value):
                return number(value)
            case e.Parameter(name):
                return Code(self.names(name))
            case e.Index(name) if name in self.axes:
                return Code(self.span(self.axes[name]), (name,))
            case e.Index(name):
                return Code(self.names(name, "index"), (POINT,))
            case e.Entry(base, subscripts):
                return self.entry(base, subscripts)
            case e.Add(terms, weights):
                return math.total(list(zip(map(self, terms), weights, strict=True)))
            case e.Multiply() | e.Reduce("sum"):
                return math.product(self.factors(expr))
            case e.Divide(top, bottom):
                return math.infix("over", self(top), self(bottom), Level.PRODUCT)
            case e.Power(base, e.TWO):
                return math.infix("square", self(base), number(Fraction(2)), Level.POWER)
            case e.Power(base, exponent):
                return math.call("power", self(base), self(exponent))
            case e.Call("max" | "min" as function, arguments):
                return reduce(partial(math.call, function), map(self, arguments))
            case e.Call(function, arguments):
                return math.call(function, *map(self, arguments))
            case e.Reduce(reduction, domain, body):
                inner, code, indices = self.within(reduction, domain, body)
                code = inner.filled(code, indices)
                return reduce(partial(inner.math.reduced, reduction), indices[::-1], code)
        raise AssertionError(expr)

    def span(self, interval: e.Interval) -> str:
        """The code for the vector of an index's values."""
        _, first, last, step = interval
        past = 0 if self.dialect.origin else 1 if step > 0 else -1
        ends = (self.integer(end).text for end in (first, (Affine.of(last) + past).expr()))
        return self.dialect.spell("range" if step == 1 else "stepped range", *ends, step)

    def test(self, condition: e.Condition) -> Code:
        left, operator, right = condition
        return self.math.infix(operator, self(left), self(right), Level.TEST)

    def within(
        self, reduction: str, domain: e.Domain, body: e.Expr
    ) -> tuple[Arrays, Code, tuple[str, ...]]:
        """The body over a box that holds the domain, with no effect outside the domain itself."""
        (box, conditions), members = self.scalars.boxed(domain, self.ranges)
        inner = replace(self.over(box), masked=self.masked or bool(conditions))
        code = inner(expr_at(body, members))
        neutral = Code(self.dialect.spell(f"no {reduction}"))
        for condition in conditions:
            code = inner.math.call("where", inner.test(condition), code, neutral)
        return inner, code, tuple(each.name for each in box)

    @property
    def ranges(self) -> tuple[e.Range, ...]:
        return (*self.listed.ranges, *self.axes.values())

    def factors(self, expr: e.Expr) -> list[Code]:
        """A product's factors, with its sums worked out."""
        if isinstance(expr, e.Multiply):
            return [factor for part in expr.factors for factor in self.factors(part)]
        if not isinstance(expr, e.Reduce) or expr.reduction != "sum":
            return [self(expr)]
        (box, conditions), members = self.scalars.boxed(expr.domain, self.ranges)
        if conditions or members:
            inner, code, indices = self.within("sum", expr.domain, expr.body)
            factors = [code]
        else:
            inner, indices = self.over(box), tuple(each.name for each in box)
            if distances := inner.squared_distances(expr.body, indices):
                return [distances]
            factors = inner.factors(expr.body)
        return summed_out(indices, factors, inner.contracted)

    def contracted(self, factors: Sequence[Code], index: str) -> Code:
        return self.math.contracted(factors, index) if factors else self.count(index)

    def squared_distances(self, body: e.Expr, summed: tuple[str, ...]) -> Code | None:
        """Σ_k (u_ik − v_jk)², without the array over all of i, j and k."""
        match body, summed:
            case e.Power(e.Add((u, v), (1, -1) | (-1, 1)), e.TWO), (k,):
                sides = self(u), self(v)
                rows = tuple(name for side in sides for name in side.indices if name != k)
                if len(set(rows)) == 2 and all(
                    len(s.indices) == 2 and k in s.indices for s in sides
                ):
                    pairs = zip(sides, rows, strict=True)
                    texts = (self.dialect.aligned(side, (row, k)).text for side, row in pairs)
                    return Code(self.dialect.spell("squared distances", *texts), rows)
        return None

    def entry(self, base: e.Expr, subscripts: Sequence[e.Expr]) -> Code:
        """The array itself or a slice of it where the subscripts allow, and else a look-up."""
        array, pairs = self.whole_array(base), list(zip(subscripts, shape_of(base), strict=True))
        moving = tuple(running_index(each) or "" for each in subscripts if free_indices(each))
        whole = [runs_along(subscript, axis, dict(self.axes)) for subscript, axis in pairs]
        if all(whole) and len(moving) == 2 and moving[0] == moving[1]:
            return Code(self.dialect.spell("diagonal of", array.text), moving[:1])
        if len(set(moving)) == len(moving) and all(name in self.axes for name in moving):
            if all(whole):
                return array._replace(indices=moving)
            if not self.masked and all(self.is_safe(*pair) for pair in pairs):
                key = [
                    None if full else self.run(*pair)
                    for pair, full in zip(pairs, whole, strict=True)
                ]
                if text := self.dialect.sliced(array, key):
                    return Code(text, moving)
        places, indices = self.math.together([self(self.position(*pair)) for pair in pairs])
        return Code(self.dialect.gathered(array, places), indices)

    def is_safe(self, subscript: e.Expr, axis: e.Axis) -> bool:
        """Whether it is an integer that is not below its axis, where Python would wrap round."""
        room = Affine.of(subscript) - Affine.of(axis.first)
        proved = subscript == axis.last or is_nonnegative(room, self.ranges)
        return self.is_integer(subscript) and proved

    def position(self, subscript: e.Expr, axis: e.Axis) -> e.Expr:
        """Where on its axis a subscript is, in the language's counting."""
        place = (Affine.of(subscript) - Affine.of(axis.first) + self.dialect.origin).expr()
        size = length(axis)
        if self.masked:
            last = (Affine.of(size) + (self.dialect.origin - 1)).expr()
            first = e.Number(Fraction(self.dialect.origin))
            place = e.Call("min", (e.Call("max", (place, first)), last))
        elif self.is_safe(subscript, axis):
            return place
        return e.Call("position", (place, size))

    def run(self, subscript: e.Expr, axis: e.Axis) -> Run | str:
        if not (index := running_index(subscript)):
            return self(self.position(subscript, axis)).text
        first, last = (end - Affine.of(axis.first) for end in ends_of(subscript, self.axes[index]))
        ends = first + self.dialect.origin, last + 1
        return Run(*(self.integer(end.expr()).text for end in ends))
