"""The symbols that mean something by custom (e, I, π, δ, Σ), where they have no value."""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise

from qpdsl.ir import tree as t
from qpdsl.resolve.forms import (
    core_name,
    factors_of,
    nodes,
    peeled,
    terms_of,
    unbracketed,
    unlabelled,
)
from qpdsl.resolve.names.outline import Outline


class Standing:
    """Each has its customary meaning only if nothing in the statement treats it as a variable."""

    def __init__(self, outline: Outline) -> None:
        self.outline, self.words = outline, outline.words

    @cached_property
    def nodes(self) -> list[t.Item]:
        return list(nodes(*self.outline.items))

    @cached_property
    def inner_products(self) -> set[tuple[str | None, str | None]]:
        """The names on the two sides of each transpose or dot."""
        return {
            (core_name(left), core_name(right))
            for node in self.nodes
            if isinstance(node, t.Product)
            for (left, right), joint in zip(pairwise(node.factors), node.joints, strict=True)
            if isinstance(left, t.Transpose) or (joint == "·" and self.words.shows_arrays)
        }

    @cached_property
    def like_variables(self) -> set[str | None]:
        """The names that are bounded by themselves, or are the last factor of a cost."""
        items = (unlabelled(item) for line in self.outline.lines for item in line)
        bounded = {
            core_name(side)
            for item in items
            for side in (item.operands[:-1] if isinstance(item, t.Relation) else (item,))
        }
        costs = terms_of(unbracketed(self.outline.body))
        return bounded | {core_name(term) for term in costs if len(factors_of(term)) == 1}

    def is_free(self, name: str) -> bool:
        varies = not self.words.declared and name in self.like_variables
        return not self.words.is_taken(name) and not varies

    def is_constant(self, name: str) -> bool:
        return self.is_free(name) and name not in self.words.survey.subscripts

    @cached_property
    def e_is_ones(self) -> bool:
        pairs = self.inner_products
        transposed = (core_name(node) for node in self.nodes if isinstance(node, t.Transpose))
        paired = any("e" in pair for pair in (*pairs, transposed)) and ("e", "e") not in pairs
        return paired and self.is_constant("e")

    @cached_property
    def i_is_identity(self) -> bool:
        lists = self.words.survey.subscripts.get("I", ())
        indexed = any(self.words.letters_in(*items) for items in lists)
        return self.is_free("I") and self.words.shows_arrays and not indexed

    @cached_property
    def sigma_is_matrix(self) -> bool:
        """Whether Σ has a value, or stands anywhere as only a matrix can."""
        after_transpose = any(right == "Sigma" for _, right in self.inner_products)
        scripted = {peeled(n)[0].span for n in self.nodes if isinstance(n, t.Subscript)}
        plain = any(
            isinstance(node, t.Name) and node.text == "Sigma" and node.span not in scripted
            for node in self.nodes
        )
        return self.words.is_taken("Sigma") or (after_transpose and plain)
