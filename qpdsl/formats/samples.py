"""A table as samples: which columns are features, which is the label, and finding them again."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qpdsl.diagnostics import QpdslError
from qpdsl.formats.cells import MISSING
from qpdsl.formats.data import axis_labels, label_text
from qpdsl.formats.tables import Table, position
from qpdsl.ir.data import Datum
from qpdsl.ir.standard_form import dense
from qpdsl.wording import listed

LABEL_NAMES = ("label", "class", "target", "y")
CODE_LENGTH = 2
"""Labels this short may differ in case alone, as the genotypes Aa and aa do."""


class Layout(NamedTuple):
    """The columns of the table on which a model was trained."""

    names: tuple[str, ...]
    features: tuple[int, ...]
    label: int | None
    kind: str
    """"named", "headerless" or "libsvm"."""

    @property
    def feature_names(self) -> list[str]:
        return [self.names[k] for k in self.features]

    @property
    def label_name(self) -> str | None:
        return None if self.label is None else self.names[self.label]


def kind_of(table: Table) -> str:
    if not isinstance(table.values, np.ndarray):
        return "libsvm"
    return "named" if table.headers else "headerless"


def layout_of(table: Table, label: str | None, dropped: Collection[int], labelled: bool) -> Layout:
    """Every column is a feature but the label, those dropped, and those that only name the rows."""
    found = table.find(label) if label else _likely_labels(table, set(dropped), labelled)
    if len(found) > 1 or (labelled and not found):
        choices = listed(table.names) if table.headers else f"1 to {table.width}"
        raise QpdslError(
            f"cannot tell which one column of {table.name} holds the labels",
            hint=f"name it with --label, from {choices}",
        )
    features = table.rest({*dropped, *found})
    if not features:
        raise QpdslError(f"no column of {table.name} is left as a feature")
    layout = Layout(table.names, tuple(features), found[0] if found else None, kind_of(table))
    if layout.kind == "named":
        # Prediction finds the columns by their names, so these must tell them apart.
        for k in features:
            if not table.names[k] or table.names.count(table.names[k]) > 1:
                raise QpdslError(
                    f"column {k + 1} of {table.name} has no name of its own",
                    hint=f"give it one, or leave it out with --drop {k + 1}",
                )
    return layout


def _likely_labels(table: Table, dropped: set[int], labelled: bool) -> list[int]:
    """The columns with a label's usual name, or else those of text. A y may be a coordinate."""
    names = [name.casefold() for name in table.names]
    in_the_plane = "x" in names and len(table.rest(dropped)) > 2
    usual = LABEL_NAMES if labelled and not in_the_plane else LABEL_NAMES[:-1]
    named = [k for k, name in enumerate(names) if name in usual and k not in dropped]
    worded = [k for k in table.rest(dropped) if k in table.words and labelled]
    if worded and "y" in (names[k] for k in named):
        return sorted({*named, *worded})
    return named or worded


def features_of(table: Table, columns: Sequence[int], hint: str | None = None) -> Any:
    """The columns as a matrix of finite numbers. `hint` is for a column of text, named at {}."""
    for column in sorted(table.words.keys() & columns):
        raise table.not_numbers(column, hint and hint.replace("{}", table.names[column]))
    return finite_values(table.matrix(columns), table.name)


def finite_values(datum: Datum, owner: str) -> Any:
    is_dense = isinstance(datum.values, np.ndarray)
    numbers = datum.values if is_dense else datum.values.data
    if np.isfinite(numbers).all():
        return datum.values
    if is_dense and datum.cell and np.isnan(numbers).any():
        raise QpdslError(datum.cell(tuple(np.argwhere(np.isnan(numbers))[0].tolist())))
    row = f" in sample {np.argwhere(~np.isfinite(numbers))[0, 0] + 1}" if is_dense else ""
    raise QpdslError(f"{owner} holds a number that is not finite{row}")


def classes_of(table: Table, column: int) -> NDArray[Any]:
    """The column as labels: text, truth values or whole numbers. Other numbers become text."""
    if column in table.words:
        texts = _texts(table, column)
        spellings: dict[str, str] = {}
        for text in dict.fromkeys(texts):
            if _is_missing(text):
                fault = table.cell(texts.index(text), column)
                raise QpdslError(
                    fault.removesuffix(", which is not a number"), hint="every sample needs a label"
                )
            key = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")
            if (other := spellings.setdefault(key, text)) != text and len(key) > CODE_LENGTH:
                raise QpdslError(
                    f"{table.name} has the labels {other!r} and {text!r}, in samples "
                    f"{texts.index(other) + 1} and {texts.index(text) + 1}",
                    hint="spell them alike, or further apart if they are two classes",
                )
        return np.array(texts)
    numbers = finite_values(table.column(column), table.name)
    if table.is_truth(column):
        return numbers.astype(bool)
    if (numbers == np.round(numbers)).all() and np.abs(numbers).max() < 2**53:
        return numbers.astype(np.int64)
    return np.array(list(map(label_text, numbers.tolist())))


def two_classes(y: Any, positive: str) -> Any:
    """The classes, with the positive one second."""
    classes = np.unique(() if y is None else y)
    names = list(map(label_text, classes.tolist()))
    if len(names) != 2:
        raise QpdslError("--positive is for a classifier of two classes")
    wanted = positive if classes.dtype.kind == "U" else positive.removeprefix("+")
    if (place := position(wanted, names, "class", "the data")) is None:
        raise QpdslError(f"there is no class {positive}", hint=f"choose {' or '.join(names)}")
    return classes[[1 - place, place]]


def known_labels(table: Table, column: int, classes: Any) -> tuple[NDArray[np.bool_], Any]:
    """Which samples have a label, and those labels: as text, or as numbers if `classes` is None."""
    numeric = classes is None
    if column in table.words and not numeric:
        texts = np.array(_texts(table, column))
        known = ~np.array(list(map(_is_missing, texts)))
        return known, texts[known]
    numbers = table.values[:, column] if column in table.words else table.column(column).values
    known = np.isfinite(numbers)
    if numeric:
        return known, numbers[known]
    truths = {0.0: False, 1.0: True} if np.asarray(classes).dtype == bool else {}
    return known, np.array([label_text(truths.get(each, each)) for each in numbers[known].tolist()])


def _texts(table: Table, column: int) -> list[str]:
    return [unicodedata.normalize("NFC", text) for text in table.words[column]]


def _is_missing(text: str) -> bool:
    # "none" marks a missing number, but is a fair name for a class.
    return bool(MISSING.fullmatch(text)) and text.casefold() != "none"


def columns_given(table: Table, datum: Datum, choice: str) -> list[int]:
    """The columns of the table that are this data, if `choice` names any."""
    with suppress(QpdslError):
        columns = table.find(choice)
        if np.array_equal(dense(table.values[:, columns]).ravel(), dense(datum.values).ravel()):
            return columns
    return []


def check_rows_match(table: Table, name: str, datum: Datum) -> None:
    """Data for each sample goes by position, which its labels must not contradict."""
    own = datum.labels[0] if datum.labels else None
    if own and table.labels and own != axis_labels(table.labels):
        raise QpdslError(
            f"the rows of {name} are not labelled as those of {table.name} are",
            hint="put both in one order, or in one file",
        )


def matching(table: Table, layout: Layout) -> tuple[Any, int | None]:
    """The features of new samples in the model's order, and the column of their labels if any.

    Of LIBSVM text, features that the training file lacked come last.
    """
    kinds = {kind_of(table), layout.kind}
    if kinds == {"libsvm"}:
        return _by_number(table, layout), 0
    if kinds == {"named"}:
        columns, label = _by_name(table, layout)
    elif "libsvm" in kinds:
        raise QpdslError(
            f"cannot match the columns of {table.name} to the model's features",
            hint="train and predict both on LIBSVM text, or both on tables",
        )
    elif table.width == len(layout.names):
        columns, label = list(layout.features), layout.label
    elif table.width == len(layout.features):
        columns, label = list(range(table.width)), None
    else:
        raise QpdslError(
            f"{table.name} has {table.width} columns, and without names on both sides they "
            "cannot be matched to the model's",
            hint=f"give it the {len(layout.names)} columns of the training file, "
            f"or just its {len(layout.features)} features, in their order",
        )
    return features_of(table, columns), label


def _by_name(table: Table, layout: Layout) -> tuple[list[int], int | None]:
    def find(name: str) -> int | None:
        found = (position(name, names, "column", table.name) for names in table.headers)
        return next((k for k in found if k is not None), None)

    columns = {name: find(name) for name in layout.feature_names}
    # A column that two names find, by their case, belongs to the one that it spells exactly.
    claims = list(columns.values())
    if lacking := [
        name
        for name, k in columns.items()
        if k is None or (table.names[k] != name and claims.count(k) > 1)
    ]:
        raise QpdslError(
            f"{table.name} lacks what the model needs: {listed(lacking)}",
            hint=f"its columns are {listed(table.names)}",
        )
    label = find(layout.label_name) if layout.label_name else None
    return [k for k in claims if k is not None], None if label in claims else label


def _by_number(table: Table, layout: Layout) -> Any:
    """LIBSVM text leaves out zeros, so a file is only as wide as its last feature."""
    from scipy.sparse import csr_array

    values = features_of(table, range(1, table.width))
    trained = set(layout.names)
    order = layout.feature_names + [name for name in table.names[1:] if name not in trained]
    places = {name: k for k, name in enumerate(order)}
    moves = [(k, places[name]) for k, name in enumerate(table.names[1:]) if name in places]
    where = tuple(np.array(moves, dtype=np.int32).reshape(-1, 2).T)
    return values @ csr_array((np.ones(len(moves)), where), (values.shape[1], len(order)))
