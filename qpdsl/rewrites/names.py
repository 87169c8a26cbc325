"""Names for what a rewrite adds, apart from every name in the statement."""

from __future__ import annotations

from itertools import count
from string import digits

from qpdsl.ir.model import Model
from qpdsl.ir.walk import binders_in, expressions_of

VARIABLES, INDICES = "tsuvrz", "klmpq"


class Names:
    def __init__(self, model: Model) -> None:
        names = model.names.union(model.values)
        names.update(name for each in model.constraints for name in each.domain.indices)
        names.update(binders_in(*expressions_of(model)))
        # Beside t1, a bare t would be the vector that t1 is an entry of.
        self.taken = {name.rstrip(digits + "_") for name in names}

    def new(self, letters: str = VARIABLES) -> str:
        choices = (letter * length for length in count(1) for letter in letters)
        name = next(name for name in choices if name not in self.taken)
        self.taken.add(name)
        return name

    def new_index(self) -> str:
        return self.new(INDICES)
