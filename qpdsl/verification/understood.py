"""Hand-made matrices as cvxopt would take them, with no statement to hold them against."""

from __future__ import annotations

import numpy as np

from qpdsl.diagnostics import QpdslError
from qpdsl.ir.standard_form import StandardForm
from qpdsl.verification.findings import Slip
from qpdsl.verification.hand import Hand
from qpdsl.verification.readings import (
    assembled,
    first_choice,
    readings,
    type_findings,
    width_of,
)
from qpdsl.verification.regions import bare_form


def as_understood(hand: Hand) -> tuple[StandardForm, list[str]]:
    """The form that cvxopt would see, and notes. Shapes that leave it in doubt are refused."""
    options = readings(hand, width_of(hand))
    choice = first_choice(options)
    for reading in choice:
        if reading.made_up:
            raise QpdslError(reading.findings[-1].detail, hint=Slip.SHAPE.fix)
    faults = (*type_findings(hand), *(f for reading in choice for f in reading.findings))
    notes = [*hand.notes, *(f"cvxopt would refuse this: {fault.detail}." for fault in faults)]
    if len(options[0]) > 1:
        notes.append("P is not symmetric, and cvxopt reads only its lower triangle.")
    form = assembled(hand, choice)
    limited = form.h != np.inf
    return bare_form(
        form.P, form.q, form.G[limited], form.h[limited], form.A, form.b, form.cones
    ), notes
