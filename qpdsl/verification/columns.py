"""The order of the variables, as the user states it."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.ir.expressions import unnumbered
from qpdsl.ir.standard_form import Columns, Indices, StandardForm
from qpdsl.syntax.spellings import GREEK_NAMES
from qpdsl.verification.auxiliaries import added_columns


def stated_order(form: StandardForm, names: Sequence[str] | str) -> Indices:
    """The columns named, which must be all of the statement's own. Added ones may be left out."""
    found = named_columns(form, names)
    if len(left_out := np.setdiff1d(np.flatnonzero(~added_columns(form)), found)):
        raise QpdslError(f"the order of the variables leaves out {form.variables[left_out[0]]}")
    return found


def named_columns(form: StandardForm, names: Sequence[str] | str) -> Indices:
    """The statement's columns, in the order of the names. A name may stand for a whole array."""
    if isinstance(names, str):
        names = re.findall(r"(?:\[[^]]*]|\{[^}]*}|[^\s,])+", names)
    labels = form.variables
    exact, loose = {label: [k] for k, label in enumerate(labels)}, defaultdict(list)
    for columns in form.layout.columns:
        for k in range(columns.start, columns.stop):
            for key in {spelling(labels[k]), spelling(family(columns))}:
                loose[key].append(k)
    found: list[int] = []
    for name in map(str, names):
        if not (columns_named := exact.get(name) or loose.get(spelling(name))):
            known = ", ".join(columns.name for columns in form.layout.columns[:20])
            raise QpdslError(f"the statement has no variable {name}", hint=f"it has {known}")
        found += columns_named
    counts = np.bincount(found, minlength=len(labels)) if found else np.zeros(len(labels))
    if counts.max() > 1:
        raise QpdslError(f"the order of the variables has {labels[counts.argmax()]} twice")
    return np.array(found, dtype=np.intp)


def family(columns: Columns) -> str:
    """x, for an array x and for each of x1 and x2."""
    return columns.name if columns.axes else unnumbered(columns.name)


def spelling(name: str) -> str:
    """What `ξ_1`, `\\xi_{1}`, `xi[1]` and `xi1` have in common."""
    text = unicodedata.normalize("NFKC", name).translate(GREEK_NAMES).replace("*", "star")
    return re.sub(r"[\\_^\[\](){}\s\"']", "", re.sub(r"(?<=\d)_(?=\d)", ",", text))
