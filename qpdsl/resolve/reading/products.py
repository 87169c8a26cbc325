"""Factors side by side: glued names, `x(1)`, `f(x)`, `1/2n`, and what each factor carries."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from sys import float_info
from typing import TYPE_CHECKING, NamedTuple

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir import tree as t
from qpdsl.ir.affine import UNIT
from qpdsl.ir.building import scaled
from qpdsl.ir.walk import has_variables
from qpdsl.resolve.drafts import Chain
from qpdsl.resolve.forms import Postfix, factors_of, nodes, peeled, wrapped
from qpdsl.resolve.names.spelling import spelled
from qpdsl.resolve.names.vocabulary import NUMBERED
from qpdsl.resolve.reading import brackets, calls, operators
from qpdsl.resolve.reading.symbols import named

if TYPE_CHECKING:
    from qpdsl.resolve.reading.reader import Reader
    from qpdsl.resolve.reading.sums import Tail


MAX_FACTORS = 1000
MAX_BITS = 10_000
"""Of the denominator of a product of typed numbers, which is kept exact."""
APART = "separate subscripts by commas, and factors by *"


class Factor(NamedTuple):
    joint: str
    """What stands before it. The first has a space."""
    core: t.Expr
    postfixes: list[Postfix]
    span: Span

    @property
    def name(self) -> str | None:
        return self.core.text if isinstance(self.core, t.Name) else None

    @property
    def whole(self) -> t.Expr:
        return wrapped(self.core, self.postfixes)

    def carries(self, kind: type[Postfix]) -> bool:
        return any(isinstance(each, kind) for each in self.postfixes)


def factors_in(reader: Reader, term: t.Expr) -> list[Factor]:
    """The factors of a term, with glued names apart and `x(1)` and `x[i]` as subscripts."""
    joints = (" ", *term.joints) if isinstance(term, t.Product) else (" ",)
    if len(joints) > MAX_FACTORS:
        raise QpdslError(f"this product has more than {MAX_FACTORS:,} factors", term.span)
    found: list[Factor] = []
    for joint, written in zip(joints, factors_of(term), strict=True):
        factor = Factor(joint, *peeled(written), written.span)
        if isinstance(factor.core, t.Name):
            found += unglued(reader, factor, factor.core)
        elif found and isinstance(factor.core, t.Group) and is_subscript(reader, found[-1], factor):
            head = found.pop()
            refuse_counting_back(head, factor.core)
            span = head.span[0], factor.core.span[1]
            postfixes = [*head.postfixes, t.Subscript(head.core, subscripts_in(factor.core), span)]
            whole = head.span[0], factor.span[1]
            found.append(Factor(head.joint, head.core, postfixes + factor.postfixes, whole))
        else:
            found.append(factor)
    return found


def refuse_counting_back(head: Factor, group: t.Group) -> None:
    match group:
        case t.Group("[", (t.Sum((t.Number(text=back),), (-1,)),)) if str(head.name).isalpha():
            hint = f"write {head.name}_n for the last entry, or else {head.name}_{{-{back}}}"
            message = f"-{back} may count from the end, as in Python, or be a subscript"
            raise QpdslError(message, group.span, hint)


def subscripts_in(group: t.Group) -> tuple[t.Item, ...]:
    """The subscripts in brackets. A lone name is wrapped, so that it is not taken for a word."""
    alone = len(group.items) == 1 and isinstance(group.items[0], t.Name | t.Product)
    return (replace(group, bracket="("),) if alone else group.items


def unglued(reader: Reader, factor: Factor, name: t.Name) -> list[Factor]:
    pieces = reader.words.pieces(name)
    plain = len(pieces) == 1 and pieces[0].text == name.text
    if plain or name.text in reader.arguments or is_compound(reader, factor, name):
        return [factor]
    if reader.constant_place == "a subscript" and sum(map(reader.is_bound, name.text)) > 1:
        raise QpdslError(f"{name.text} could be two subscripts or a product", name.span, APART)
    found, start = [], name.span[0]
    for text, indices, transposed in pieces:
        span = start, min(start + len(text + indices) + transposed, name.span[1])
        core, start = t.Name(text, span, True), span[1]
        under = tuple(t.Name(letter, span, True) for letter in indices)
        postfixes: list[Postfix] = [t.Subscript(core, under, span)] if under else []
        found.append(Factor("", core, postfixes + [t.Transpose(core, span)] * transposed, span))
    last = found[-1]
    found[-1] = last._replace(
        postfixes=last.postfixes + factor.postfixes, span=(last.span[0], factor.span[1])
    )
    found[0] = found[0]._replace(joint=factor.joint)
    return found


def is_compound(reader: Reader, factor: Factor, name: t.Name) -> bool:
    """Whether a name that could be split is the start of a known one, as in `ab_max`."""
    return bool(factor.postfixes) and reader.words.is_taken(
        spelled(name, factor.postfixes, reader.words).stem
    )


def is_subscript(reader: Reader, head: Factor, factor: Factor) -> bool:
    """`x(k + 1)` and `x[i]` are entries, where `C(1 + r)` and `y_i(w'x_i + b)` are products."""
    words, group = reader.words, factor.core
    assert isinstance(group, t.Group)
    if factor.joint or group.bracket == "{" or not isinstance(head.core, t.Name):
        return False
    stem, subscripts, rest, _ = spelled(head.core, head.postfixes, words)
    callable_ = words.is_built_in(head.core.text) or stem in words.functions
    if rest or callable_ or operators.is_summation(reader, head) or reader.is_bound(stem):
        return False
    inside = list(nodes(*group.items))
    indexed = bool(words.letters_in(*group.items))
    if stem in words.scalars or stem in words.survey.limits:
        return group.bracket == "[" and len(inside) == 1 and indexed
    if any(isinstance(node, t.Number) and not node.text.isdecimal() for node in inside):
        return False
    if group.bracket == "(" and subscripts and not NUMBERED.fullmatch(head.core.text):
        return len(inside) == 1 and indexed
    alone = len(inside) == 1 or group.bracket == "["

    def counts(name: t.Name) -> bool:
        text = name.text
        number = text in words.survey.limits or (alone and text in words.scalars)
        index = text in words.indices and (text in words.survey.bound or not is_variable(text))
        valued = words.is_array(text) and indexed and group.bracket == "["
        return number or index or valued or text in ("mod", "floor", "ceil")

    def is_variable(text: str) -> bool:
        return text in words.declared or text in reader.standing.like_variables

    return bool(inside) and all(counts(node) for node in inside if isinstance(node, t.Name))


def multiplied(reader: Reader, factors: Sequence[Factor], tail: Tail) -> e.Expr:
    """The product of some factors. A sum among them takes the rest, and may run on into `tail`."""
    span = factors[0].span[0], factors[-1].span[1]
    if (position := calls.infix_mod(reader, factors)) is not None:
        sides = (factors[:position], factors[position + 1 :])
        return e.Call("mod", tuple(multiplied(reader, side, tail) for side in sides), span=span)
    weight, kept, joints, position = UNIT, list[e.Expr](), list[str](), 0
    while position < len(factors):
        factor, before = factors[position], factors[position - 1] if position else None
        value, taken = leading(reader, factors[position:], before, tail)
        if before:
            refuse_two_readings(reader, before, factor, value)
        joint = factor.joint if position else " "
        if value == e.ONE and any(map(is_row_of_ones, factors[position + 1 : position + 2])):
            value = e.Filled("ones", ())
        # After a matrix or a transpose, 1 may be the vector of ones.
        if isinstance(value, e.Number) and not (kept and value == e.ONE and joint != "/"):
            weight = folded(weight, joint, value.value, factor.span)
        else:
            if joint == "/":
                reader.note_divisor(value)
            kept.append(value)
            joints.append(joint)
        position += taken
    if not kept:
        return e.Number(weight)
    if joints[0] == "/":
        kept, joints, weight = [e.Number(weight), *kept], [" ", *joints], UNIT
    joints[0] = " "
    product = kept[0] if len(kept) == 1 else Chain(tuple(kept), tuple(joints), span=span)
    return scaled(product, weight, span)


def folded(weight: Fraction, joint: str, number: Fraction, span: Span) -> Fraction:
    if joint == "/" and not number:
        raise QpdslError("this divides by zero", span)
    if weight is UNIT and joint != "/":
        return number
    weight = weight / number if joint == "/" else weight * number
    above, below = weight.numerator.bit_length(), weight.denominator.bit_length()
    if above - below >= float_info.max_exp or below > MAX_BITS:
        hint = "rescale the problem, or work the product out"
        raise QpdslError("this product is too large or too fine for floating point", span, hint)
    return weight


def is_row_of_ones(factor: Factor) -> bool:
    one = isinstance(factor.core, t.Number) and factor.core.value == 1
    return one and factor.carries(t.Transpose)


def leading(
    reader: Reader, factors: Sequence[Factor], before: Factor | None, tail: Tail
) -> tuple[e.Expr, int]:
    """The value of what the factors begin with, and how many of them that takes."""
    _, core, postfixes, span = factors[0]
    if not isinstance(core, t.Name):
        return brackets.enclosed(reader, core, postfixes), 1
    if variable := known_variable(reader, factors):
        return brackets.carrying(reader, variable, postfixes, span[0]), 1
    if found := operators.reduction(reader, factors, before, tail) or calls.call(reader, factors):
        return found
    spelling = spelled(core, postfixes, reader.words)
    match spelling:
        case "e", (), (t.Power(_, exponent), *rest), _ if is_exponential(reader, exponent):
            power = e.Call("exp", (reader.read(exponent),), span=span)
            return brackets.carrying(reader, power, rest, span[0]), 1
    value = named(reader, spelling)
    if isinstance(value, e.Variable) and is_bare(factors[0]) and is_plain(reader, core.text):
        reader.plain[core.text] = value
    return brackets.carrying(reader, value, spelling.rest, span[0]), 1


def known_variable(reader: Reader, factors: Sequence[Factor]) -> e.Variable | None:
    """A variable that has been met before, bare or squared, where no bracket follows it."""
    variable = reader.plain.get(factors[0].name or "")
    if not variable or reader.arguments or reader.constant_place or not is_bare(factors[0]):
        return None
    if len(factors) > 1 and isinstance(factors[1].core, t.Group):
        return None
    reader.uses[variable.name] += 1
    return variable


def is_bare(factor: Factor) -> bool:
    match factor.postfixes:
        case [] | [t.Power(_, t.Number(2))]:
            return True
    return False


def is_plain(reader: Reader, text: str) -> bool:
    """Whether a variable's name is no index, and no part of a glued name, anywhere."""
    return text not in reader.words.indices and not reader.arguments


def is_exponential(reader: Reader, exponent: t.Expr) -> bool:
    square = isinstance(exponent, t.Number) and exponent.value == 2
    return not square and not reader.words.is_taken("e") and "e" not in reader.arguments


def refuse_two_readings(reader: Reader, before: Factor, factor: Factor, value: e.Expr) -> None:
    span = before.span[0], factor.span[1]
    if isinstance(factor.core, t.Number) and factor.joint in ("", " ") and not factor.postfixes:
        ones = factor.core.value == 1 and not isinstance(before.core, t.Number)
        if (not ones and factor.core.text[0].isdigit()) or isinstance(before.core, t.Number):
            hint = "a relation, an operator or a separator may have been lost; a product needs *"
            raise QpdslError(f"nothing joins {factor.core.text} to what is before it", span, hint)
    match before.core, factor.core:
        case t.Matrix(), t.Group("[", (t.Number(),)) if not factor.joint:
            hint = "name the matrix after where to take an entry, or write * for a product"
            raise QpdslError("this may be a subscript or a factor", factor.span, hint)
        case t.Number(text=whole), t.Construct("frac", (t.Number(), t.Number())):
            if factor.joint in ("", " ") and whole.isdecimal() and not before.postfixes:
                hint = "write + between them for a mixed number, or * for a product"
                raise QpdslError("a number before a fraction has two readings", span, hint)
    if before.joint == "/" and factor.joint == "" and is_number_like(reader, value):
        a, b = reader.written(before.span), reader.written(factor.span)
        hint = f"write /({a}{b}) to divide by both, or /{a} * {b} to multiply by {b}"
        raise QpdslError(f"/{a}{b} has two readings", span, hint)


def is_number_like(reader: Reader, value: e.Expr) -> bool:
    """Whether a factor could belong to a denominator."""
    array = isinstance(value, e.Parameter) and reader.words.is_array(value.name)
    operator = isinstance(value, e.MatrixOp | e.Reduce | e.Total | e.Array)
    return not (array or operator or has_variables(value))
