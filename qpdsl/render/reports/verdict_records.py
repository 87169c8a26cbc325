"""Verdicts for programs and spreadsheets: plain values for JSON, and a row each in a table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.render.notation import one_line
from qpdsl.render.reports.verdict import is_examined, notes
from qpdsl.render.reports.verdict_mistakes import fix_text, headline
from qpdsl.render.spreadsheet import csv_text
from qpdsl.render.tables import paragraphs, table
from qpdsl.verification.findings import Finding
from qpdsl.verification.judgement import Judgement

MAX_ENTRIES = 1000
"""The entries that are listed for one mistake. Its `count` is of all of them."""

ANSWERS = {True: "same", False: "different", None: "undecided"}
HEADER = ("file", "verdict", "mistakes", "blocks", "detail")

Summary = Callable[[Finding, Judgement], str]
Row = tuple[str, Judgement | QpdslError]
"""A file's name, and what came of it."""


def verdict_record(judgement: Judgement, solve: bool) -> dict[str, Any]:
    examined = is_examined(judgement, solve)
    witness, optima = (judgement.witness, judgement.optima) if examined else (None, None)
    return {
        "equivalent": judgement.equivalent,
        "reason": judgement.reason,
        "mistakes": [mistake_record(mistake, judgement) for mistake in judgement.proven],
        "variables": judgement.variables,
        "witness": witness and {key: plain(value) for key, value in witness._asdict().items()},
        "optimum_moves": optima and optima.moves,
        "notes": notes(judgement),
    }


def mistake_record(mistake: Finding, judgement: Judgement) -> dict[str, Any]:
    return {
        "kind": mistake.slip.kind,
        "blocks": list(mistake.blocks),
        "summary": headline(mistake, judgement),
        "fix": fix_text(mistake, judgement),
        "count": mistake.size,
        "entries": [entry._asdict() for entry in islice(mistake.entries(), MAX_ENTRIES)],
    }


def plain(value: Any) -> Any:
    return list(map(plain, value)) if isinstance(value, tuple) else np.asarray(value).tolist()


def cells(name: str, outcome: Judgement | QpdslError, summary: Summary) -> list[str]:
    if isinstance(outcome, QpdslError):
        place = f" (line {outcome.line})" if outcome.line else ""
        return list(map(one_line, [name, "error", "", "", outcome.message + place]))
    mistakes = outcome.proven
    kinds = ", ".join(dict.fromkeys(str(mistake.slip.kind) for mistake in mistakes))
    blocks = " ".join(dict.fromkeys(block for mistake in mistakes for block in mistake.blocks))
    detail = outcome.reason or " ".join(summary(mistake, outcome) for mistake in mistakes[:3])
    return list(map(one_line, [name, ANSWERS[outcome.equivalent], kinds, blocks, detail]))


def verdicts_table(rows: Sequence[Row], summary: Summary = headline) -> str:
    return paragraphs([table([HEADER, *(cells(*row, summary) for row in rows)])])


def verdicts_csv(rows: Sequence[Row], summary: Summary = headline) -> str:
    return csv_text([HEADER, *(cells(*row, summary) for row in rows)])
