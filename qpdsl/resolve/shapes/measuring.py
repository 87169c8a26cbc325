"""The labels, lengths and limits of a shaped draft, and the checks of its data against them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction

from qpdsl.ir import expressions as e
from qpdsl.ir.affine import Affine
from qpdsl.ir.data import Datum, Labels
from qpdsl.resolve.shapes import coverage, labels
from qpdsl.resolve.shapes.assumptions import refuse_false, shaped
from qpdsl.resolve.shapes.axes import Dim, Measures
from qpdsl.resolve.shapes.limits import Limits, refuse_subsets
from qpdsl.resolve.shapes.reach import Reach
from qpdsl.resolve.shapes.shaping import Shaper
from qpdsl.resolve.shapes.sizes import Sizes
from qpdsl.resolve.shapes.values import values_of


def measure(
    shaper: Shaper,
    data: dict[str, Datum],
    dims: Mapping[str, tuple[Dim, ...]],
    taken: Collection[str],
) -> Measures:
    """`dims` are the axes of what has a name, and `taken` the names that a new size cannot have."""
    draft = shaper.draft
    assumptions = [shaped(each, shaper) for each in draft.assumptions]
    refuse_subsets(shaper)
    names, positions = labels.align(shaper, data)
    reach = Reach(shaper, values_of(data) | {key: Fraction(k) for key, k in positions.items()})
    sizes = Sizes(shaper, reach, taken)
    limits = Limits(sizes)
    limits.join_data()
    sizes.infer_named()
    limits.name_the_count()
    sizes.refuse_disagreement()
    limits.close()
    axes = {dim: sizes.settled(dim) for dim in shaper.dims}
    limits.refuse_part_covered(axes)
    coverage.refuse_out_of_range(axes, reach)
    coverage.refuse_missing_numbers(shaper.readings, data, reach, draft.places)
    for assumption in filter(None, assumptions):
        refuse_false(assumption, reach)

    stand_ins: dict[str, e.Expr] = {k: e.Label(shaper.labels[k], v) for k, v in positions.items()}
    for dim, axis in axes.items():
        stand_ins |= {dim.key + "first": axis.first, dim.key: axis.last}
    return Measures(
        {name: value for name, value in reach.values.items() if "#" not in name},
        lambda expr: reach.number(Affine.of(expr)),
        stand_ins,
        sizes.extents,
        sizes.counts,
        dict(labelled(dims, names, axes, reach)),
        sizes.unfixed,
    )


def labelled(
    dims: Mapping[str, tuple[Dim, ...]],
    names: Mapping[Dim, labels.Names],
    axes: Mapping[Dim, e.Axis],
    reach: Reach,
) -> Iterator[tuple[str, Labels]]:
    def of(dim: Dim) -> labels.Names | None:
        first, last = (reach.number(Affine.of(end)) for end in axes[dim])
        if first is None or last is None or not 1 <= first <= last <= len(names.get(dim, ())):
            return None
        return names[dim][int(first) - 1 : int(last)]

    for name, own in dims.items() if names else ():
        if any(found := tuple(map(of, own))):
            yield name, found
