"""The body of the function that builds P, q, G, h, A and b, in any dialect."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from qpdsl.diagnostics import QpdslError
from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine, length
from qpdsl.ir.building import product, total
from qpdsl.ir.domains import is_box, joined
from qpdsl.ir.model import EVERYWHERE, Model
from qpdsl.ir.normal_form import Family
from qpdsl.ir.standard_form import BLOCKS
from qpdsl.ir.walk import expressions_of, walk
from qpdsl.render.code.arithmetic import Arithmetic, number
from qpdsl.render.code.arrays import Arrays
from qpdsl.render.code.dialect import Code, Dialect, Names
from qpdsl.render.code.points import ROW, listed_indices, listing, variable
from qpdsl.render.code.preamble import preamble
from qpdsl.render.constraints import constraint_text, labelled
from qpdsl.render.notation import TEXT, one_line
from qpdsl.symbolic.form import Band, Block, SymbolicForm
from qpdsl.symbolic.inputs import inputs_of
from qpdsl.symbolic.parts import Part, Side, box_axes
from qpdsl.symbolic.scalars import Scalars

DOWN, ACROSS = AXES = ("#down", "#across")
"""The axes of a block."""


class Program(NamedTuple):
    required: list[str]
    optional: dict[str, str]
    """The arguments, and the defaults of those that have one."""
    paragraphs: list[list[str]]
    results: list[str]


class Rows(NamedTuple):
    """A band as code: how many rows it has, and its blocks."""

    height: str
    blocks: list[Code]
    side: Code


def program(form: SymbolicForm, dialect: Dialect) -> Program:
    refuse_labels(form.statement)
    inputs, names = inputs_of(form), Names({*dialect.keywords, *dialect.helpers})
    # The user's symbols choose their identifiers first.
    required = [names(each.name) for each in inputs.required]
    optional = {names(name): number(each.value).text for name, each in inputs.optional.items()}
    arrays = Arrays(dialect, names, Scalars(form.model.functions), inputs.counts)
    paragraphs = [list(preamble(inputs, form.assumptions, arrays))]
    builder = Builder(arrays, form.model.variables)
    paragraphs.append(builder.objective(form.objective))
    paragraphs.append(builder.constraints("G", "h", form.inequalities))
    paragraphs.append(builder.constraints("A", "b", form.equalities))
    return Program(required, optional, paragraphs, [names(name, "own") for name in BLOCKS])


def refuse_labels(model: Model) -> None:
    for node in walk(*expressions_of(model), *model.definitions.values()):
        if isinstance(node, e.Label):
            raise QpdslError(
                f'exported code takes data by position, and cannot look up "{node.text}"',
                hint=f"write its position, {node.position}, instead",
            )


class Builder:
    def __init__(self, arrays: Arrays, variables: Sequence[e.Variable]) -> None:
        self.arrays, self.dialect, self.variables = arrays, arrays.dialect, variables
        self.math = Arithmetic(arrays.dialect, AXES)
        self.widths = [self.size(each.shape) for each in variables]
        self.lines: list[str] = []
        self.listed: tuple[e.Domain, e.Domain] | None = None
        """The points that the index variables hold at present."""

    def size(self, shape: e.Shape) -> str:
        return self.arrays.integer(product(map(length, shape))).text

    def assign(self, name: str, value: str) -> None:
        self.lines.append(self.dialect.assignment([self.arrays.names(name, "own")], value))

    def objective(self, bands: Sequence[Band]) -> list[str]:
        self.lines = []
        trios = zip(bands, self.variables, self.widths, strict=True)
        rows = [self.band(band, f"P_{v.name}", f"q_{v.name}", size) for band, v, size in trios]
        self.assemble("P", "q", rows)
        return self.lines

    def constraints(self, name: str, side: str, bands: Sequence[tuple[Family, Band]]) -> list[str]:
        self.lines, rows = [], []
        for k, (family, band) in enumerate(bands, 1):
            source = labelled(constraint_text(family.constraint), family.constraint.label, TEXT)
            self.lines.append(self.dialect.spell("comment", one_line(source)))
            height = self.height(family.domain, f"{name}{k}")
            rows.append(self.band(band, f"{name}{k}", f"{side}{k}", height))
        self.assemble(name, side, rows)
        return self.lines

    def height(self, domain: e.Domain, band: str) -> str:
        if (axes := box_axes(domain)) is not None:
            return self.size(axes)
        arrays = self.list_points(domain, EVERYWHERE)
        self.assign(f"{band}_rows", self.dialect.spell("length", variable(ROW, arrays)))
        return arrays.names(f"{band}_rows", "own")

    def band(self, band: Band, name: str, side: str, height: str) -> Rows:
        trios = zip(band.blocks, self.variables, self.widths, strict=True)
        blocks = [self.block(each, f"{name}_{v.name}", height, width) for each, v, width in trios]
        return Rows(height, blocks, self.block(band.side, side, height, None))

    def assemble(self, name: str, side: str, rows: Sequence[Rows]) -> None:
        dialect = self.dialect
        heights, widths = ", ".join(each.height for each in rows), ", ".join(self.widths)
        cells = [[dialect.aligned(block, AXES).text for block in each.blocks] for each in rows]
        sides = [each.side.text for each in rows]
        if not rows:
            size = Affine.of(total(product(map(length, v.shape)) for v in self.variables))
            matrix = dialect.spell("no rows", self.arrays.integer(size.expr()).text)
            vector = dialect.spell("no entries")
        elif {*self.widths, *(each.height for each in rows)} == {"1"} and not any(
            code.indices for each in rows for code in (*each.blocks, each.side)
        ):
            matrix, vector = dialect.literal(cells), dialect.literal([sides], is_vector=True)
        else:
            only = rows[0] if len(rows) == 1 else None
            if only and len(only.blocks) == 1 and len(only.blocks[0].indices) == 2:
                matrix = cells[0][0]
            else:
                matrix = dialect.block_matrix(heights, widths, cells)
            is_whole = only and only.side.indices
            vector = sides[0] if is_whole else dialect.spell("stack", heights, ", ".join(sides))
        self.assign(name, matrix)
        self.assign(side, vector)

    def block(self, block: Block, name: str, height: str, width: str | None) -> Code:
        """A block's value, which may leave out an axis along which it is constant.

        A width of None means a block of q, h or b.
        """
        terms = [(self.full(part), part.coefficient) for part in block if part.kind == "full"]
        sparse = [(self.diagonal(p, height), p.coefficient) for p in block if p.kind == "diagonal"]
        if scattered := [part for part in block if part.kind == "scattered"]:
            sparse.append((self.scattered(scattered, name, height, width), Fraction(1)))
        if sparse and width:
            # What is added to a sparse matrix must have its very shape.
            ones = Code(self.dialect.spell("all ones", height, width), AXES)
            terms = [
                (c if len(c.indices) == 2 else self.math.product([c, ones]), w) for c, w in terms
            ]
        return self.math.total(terms + sparse) if block else Code("0")

    def full(self, part: Part) -> Code:
        if part.value == e.ONE:
            return Code("1")
        arrays = self.arrays.over(part.intervals.values())
        code = arrays.value(part.value)
        for axis, side in (DOWN, part.row), (ACROSS, part.column):
            if len(side.indices) > 1 and set(side.indices) & set(code.indices):
                return self.vector(code, side, arrays)._replace(indices=(axis,))
        axes = (DOWN if name in part.row.indices else ACROSS for name in code.indices)
        return code._replace(indices=tuple(axes))

    def vector(self, code: Code, side: Side, arrays: Arrays) -> Code:
        if len(side.indices) == 1:
            return code
        return Code(self.dialect.flattened(arrays.filled(code, side.indices), side.indices))

    def diagonal(self, part: Part, size: str) -> Code:
        arrays = self.arrays.over(part.intervals.values())
        code = arrays.value(part.value)
        if not code.indices:
            return self.math.product([code, Code(self.dialect.spell("identity", size), AXES)])
        vector = self.vector(code, part.row, arrays)
        return Code(self.dialect.spell("diagonal", vector.text, size), AXES)

    def scattered(self, parts: Sequence[Part], name: str, height: str, width: str | None) -> Code:
        """A variable that sums the parts, each put in place from lists of its entries."""
        dialect, target = self.dialect, self.arrays.names.fresh(name)
        for k, part in enumerate(parts):
            arrays = self.list_points(part.outer, part.inner)
            row, value = self.place(part.row, arrays), arrays.value(part.entry)
            varies = value.indices or part.row.indices or part.column.indices
            if any(part.inner) and not varies:
                # Every point adds the same to one entry.
                count = dialect.spell("length", variable(listed_indices(part.inner)[0], arrays))
                value = arrays.math.product([Code(count), value])
            if width is None:
                placed = dialect.spell("accumulate", height, row, value.text)
            else:
                column = self.place(part.column, arrays)
                placed = dialect.spell("place", height, width, row, column, value.text)
            self.lines.append(dialect.assignment([target], f"{target} + " * bool(k) + placed))
        return Code(target, AXES if width else (DOWN,))

    def list_points(self, outer: e.Domain, inner: e.Domain) -> Arrays:
        domain = joined(outer, inner)
        arrays = replace(self.arrays, listed=domain)
        if self.listed == (outer, inner) or not any(domain):
            return arrays
        numbered = () if is_box(outer) else (ROW,)
        if any(outer) and self.listed != (outer, EVERYWHERE):
            self.lines += listing(outer, arrays)
            if numbered:
                count = self.dialect.spell("length", variable(listed_indices(outer)[0], arrays))
                self.assign("row", self.dialect.spell("positions", count))
        if any(inner):
            self.lines += listing(inner, arrays, (*numbered, *listed_indices(outer)))
        self.listed = outer, inner
        return arrays

    def place(self, side: Side, arrays: Arrays) -> str:
        """The code for a row's or a column's position in its block. Arrays are row-major."""
        if side.axes is None:
            return variable(ROW, arrays)
        origin, flat = self.dialect.origin, Affine({})
        for subscript, axis in zip(side.subscripts, side.axes, strict=True):
            size = length(axis)
            if isinstance(size, e.Number):
                flat *= size.value
            elif flat != Affine({}):
                flat = Affine.of(product([flat.expr(), size]))
            flat += Affine.of(arrays.position(arrays.scalars.entry(subscript), axis)) - origin
        return arrays((flat + origin).expr()).text
