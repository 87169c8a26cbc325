"""Labelled data: axes that meet are put in one order, and labels become positions."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from qpdsl.diagnostics import QpdslError, Span
from qpdsl.ir import expressions as e
from qpdsl.ir.data import Datum
from qpdsl.ir.walk import walk
from qpdsl.resolve.shapes.axes import Dim
from qpdsl.resolve.shapes.shaping import Shaper
from qpdsl.resolve.shapes.values import is_text
from qpdsl.wording import listed

Names = tuple[str, ...]
Column = tuple[str, int | None]
"""A parameter that holds labels, and which of its columns."""


def meeting(shaper: Shaper) -> list[list[Dim]]:
    """The axes in classes: those of one length by algebra, or that share an index."""
    classes = {id(dim.group): list(dim.group) for dim in shaper.dims}
    owner = {dim: classes[id(dim.group)] for dim in shaper.dims}
    by_index: dict[str, Dim] = {}
    for dim in shaper.dims:
        for index in (name for use in dim.uses if (name := use.running)):
            kept, other = owner[by_index.setdefault(index, dim)], owner[dim]
            if kept is not other:
                kept += other
                owner.update(dict.fromkeys(other, kept))
    unique = {id(each): each for each in owner.values()}
    return [sorted(each, key=lambda dim: int(dim.key[1:])) for each in unique.values()]


def align(shaper: Shaper, data: dict[str, Datum]) -> tuple[dict[Dim, Names], dict[str, int]]:
    """Reorders `data`. Gives each axis's labels, and the position of each label in the text."""
    names: dict[Dim, Names] = {}
    positions: dict[str, int] = {}
    if not shaper.labels and not any(d.labels or is_text(d.values) for d in data.values()):
        return names, positions
    texts = {name: datum.values for name, datum in data.items() if is_text(datum.values)}
    coded = {name: np.full(values.shape, np.nan) for name, values in texts.items()}
    for dims in meeting(shaper):
        columns, written = references(shaper, dims, texts)
        lists = [tuple(np.ravel(texts[n] if k is None else texts[n][:, k])) for n, k in columns]
        lists = [*sorted(lists, key=len, reverse=True), tuple(map(shaper.labels.get, written))]
        order = in_one_order(dims, data) or from_lists(dims, lists)
        names.update(dict.fromkeys(dims if order else (), order))
        place = {label: k for k, label in enumerate(order, 1)}
        for key in written:
            text = shaper.labels[key]
            positions[key] = position_of(text, place, shaper.draft.places.get(f'"{text}"'))
        for name, k in columns:
            part = ... if k is None else (slice(None), k)
            span = shaper.draft.places.get(name)
            found = [position_of(text, place, span) for text in texts[name][part].flat]
            coded[name][part] = np.reshape(found, coded[name][part].shape)
    for name, values in texts.items():
        positions |= categories(shaper, name, values, coded[name])
        data[name] = data[name]._replace(values=coded[name])
    for key in shaper.labels.keys() - positions.keys():
        text = shaper.labels[key]
        raise QpdslError(f'"{text}" is the label of nothing', shaper.draft.places.get(f'"{text}"'))
    return names, positions


def references(
    shaper: Shaper, dims: Sequence[Dim], texts: dict[str, np.ndarray]
) -> tuple[list[Column], list[str]]:
    """The data and the labels in the text that name positions along some axes."""
    columns: dict[Column, None] = {}
    written: dict[str, None] = {}
    for use in (use for dim in dims for use in dim.uses):
        sources: list[tuple[e.Expr, int | None]] = [(use.subscript, None)]
        if index := use.running:
            part = shaper.ranges[index]
            if isinstance(part, e.Member):
                sources.append(
                    (part.among, part.names.index(index) if len(part.names) > 1 else None)
                )
            sources += [(c.right, None) for c in use.domain.conditions if c.left == e.Index(index)]
        for name, column in ((n, k) for expr, k in sources for n in parameters_in(expr)):
            if name in shaper.labels:
                written[name] = None
            elif name in texts:
                columns[name, column] = None
    return list(columns), list(written)


def parameters_in(expr: e.Expr) -> Iterator[str]:
    """The parameters whose values an expression may take."""
    if isinstance(expr, e.Entry):
        expr = expr.base
    for node in walk(expr) if isinstance(expr, e.Array) else (expr,):
        if isinstance(node, e.Parameter):
            yield node.name


def labels_of(dim: Dim, data: dict[str, Datum]) -> Names | None:
    datum = data.get(dim.owner) if dim.kind == "data" else None
    return datum.labels[dim.position] if datum and datum.labels else None


def in_one_order(dims: Sequence[Dim], data: dict[str, Datum]) -> Names:
    """Puts the labelled axes in the order of the first, and gives that."""
    labelled = [(dim, labels) for dim in dims if (labels := labels_of(dim, data))]
    if not labelled:
        return ()
    first, order = labelled[0]
    bare = [dim for dim in dims if dim.is_data and dim.count and not labels_of(dim, data)]
    if not bare and sorted(order) == sorted(map(str, range(1, len(order) + 1))):
        order = tuple(sorted(order, key=int))
    moved: dict[str, list[int]] = {}
    for dim, labels in labelled:
        if labels != order:
            moved[dim.owner] = permutation(dim, labels, first, order)
            data[dim.owner] = reordered(data[dim.owner], dim.position, moved[dim.owner], order)
    for dim in bare if moved else ():
        # The rows of a square table with only a header are in the order of its columns.
        if dim.owner in moved:
            data[dim.owner] = reordered(data[dim.owner], dim.position, moved[dim.owner], order)
        elif all(dim.owner != other.owner for other, _ in labelled):
            other = next(iter(moved))
            message = f"{first.owner} and {other} list their labels in different orders"
            hint = f"give {dim.owner} labels too, or put the others in one order"
            raise QpdslError(f"{message}, and {dim.owner} has none", dim.span, hint)
    return order


def permutation(dim: Dim, labels: Names, first: Dim, order: Names) -> list[int]:
    for owner, own_labels in ((dim, labels), (first, order)):
        label, count = Counter(own_labels).most_common(1)[0]
        if count > 1:
            raise QpdslError(f"{owner.owner} has the label {label} more than once", owner.span)
    if set(labels) != set(order):
        sides = ((first, order, set(labels)), (dim, labels, set(order)))
        own = [(each, [x for x in its if x not in other]) for each, its, other in sides]
        detail = "; ".join(
            f"only {each.owner} has {listed(extra, 5)}" for each, extra in own if extra
        )
        message = f"the labels of {first.owner} and {dim.owner} do not match: {detail}"
        raise QpdslError(message, dim.span, "data that share an index are matched by label")
    place = {label: k for k, label in enumerate(labels)}
    return [place[label] for label in order]


def reordered(datum: Datum, axis: int, taken: list[int], order: Names) -> Datum:
    def cell(position: tuple[int, ...]) -> str:
        assert datum.cell
        return datum.cell((*position[:axis], taken[position[axis]], *position[axis + 1 :]))

    labels = (*datum.labels[:axis], order, *datum.labels[axis + 1 :])
    values = datum.values[(slice(None),) * axis + (taken,)]
    return Datum(values, labels, cell if datum.cell else None, datum.single)


def from_lists(dims: Sequence[Dim], lists: Sequence[Names]) -> Names:
    """Where the data has no labels, a set of labels names all its entries in order."""
    order = tuple(dict.fromkeys(str(label) for each in lists for label in each))
    for dim in dims:
        if order and dim.count is not None and (dim.count != len(order) or not lists[:-1]):
            hint = f"give {dim.owner} labels, as a dict, a pandas object or a column of names"
            raise QpdslError(
                f"{dim} without labels, so {order[0]} names none of them", dim.span, hint
            )
    return order


def position_of(text: str, place: dict[str, int], span: Span | None) -> int:
    if text not in place:
        raise QpdslError(f"there is no label {text}", span, f"the labels are {listed(place, 5)}")
    return place[text]


def categories(shaper: Shaper, name: str, texts: np.ndarray, coded: np.ndarray) -> dict[str, int]:
    """Numbers the words of a column that conditions compare with labels: `sector_i = "Energy"`."""
    if not np.isnan(coded).any():
        return {}
    domains = (use.domain for dim in shaper.dims for use in dim.uses)
    compared: dict[str, list[str]] = defaultdict(list)
    for left, _, right in (each for domain in domains for each in domain.conditions):
        for own in parameters_in(left):
            compared[own] += (key for key in parameters_in(right) if key in shaper.labels)
    span = shaper.draft.places.get(name)
    if not compared[name]:
        raise QpdslError(
            f"{name} holds text, such as {texts.flat[0]}, where numbers are needed", span
        )
    words, codes = np.unique(texts, return_inverse=True)
    coded[...] = codes.reshape(texts.shape) + 1
    place = {str(word): k for k, word in enumerate(words, 1)}
    return {key: position_of(shaper.labels[key], place, span) for key in compared[name]}
