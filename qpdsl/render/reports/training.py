"""What `fit` and `predict` report."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple
from unicodedata import category

from qpdsl.render.numbers import number_text
from qpdsl.render.tables import paragraphs, table
from qpdsl.wording import listed

SCORES = {
    "accuracy": "accuracy {:.1%}",
    "inside": "{:.1%} inside",
    "rmse": "root mean squared error {:.4g}",
    "r2": "R² {:.4f}",
}


def fit_text(record: Mapping[str, Any]) -> str:
    """A row for each part of the record, which `--json` prints as it is."""
    features, classes = record["features"], record["classes"]
    counts = listed(f"{name} ({count:,})" for name, count in classes.items())
    folds = (record["cross_validation"] or {}).get("folds")
    rows = {
        "machine": record["machine"],
        "trained by": record["route"],
        "parameters": ", ".join(f"{k} = {_value(v)}" for k, v in record["parameters"].items()),
        "samples": f"{record['samples']:,}",
        "features": f"{len(features):,}{', scaled' * record['scaled']}: {listed(features)}",
        "left out": listed(record["left_out"]),
        "label": ": ".join(filter(None, (record["label"], counts))),
        "positive class": "" if record["positive"] is None else str(record["positive"]),
        "support vectors": f"{record['support_vectors']:,}" if record["support_vectors"] else "",
        "on these samples": scores_text(record["training"]),
        f"held out, {len(folds or ())} folds": folds and scores_text(record["cross_validation"]),
        "saved as": record["model"],
    }
    return paragraphs([table([(name, _shown(text)) for name, text in rows.items() if text])])


def scores_text(scores: Mapping[str, Any]) -> str:
    return ", ".join(
        form.format(scores[k]) for k, form in SCORES.items() if scores.get(k) is not None
    )


def _shown(text: str) -> str:
    """Names come from a file, and must not break the line or command the terminal."""
    return "".join(ascii(char)[1:-1] if category(char) == "Cc" else char for char in text)


def _value(value: Any) -> str:
    return number_text(value) if isinstance(value, int | float) else str(value)


class Predictions(NamedTuple):
    columns: Mapping[str, list[Any]]
    """`prediction`, with `row` before it if the rows have labels and `decision` after it."""
    scores: Mapping[str, Any]
    scored: int
    """How many samples the scores cover."""

    def table(self) -> list[Any]:
        return [list(self.columns), *zip(*self.columns.values(), strict=True)]

    def to_dict(self) -> dict[str, Any]:
        lists = {f"{name}s": values for name, values in self.columns.items()}
        return lists | {"scores": dict(self.scores), "scored": self.scored}

    def summary(self) -> str:
        return f"{scores_text(self.scores)} ({self.scored:,} samples)"
