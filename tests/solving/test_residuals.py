"""Our test of an answer must be able to fail, in each of its parts and in any units."""

import numpy as np
import pytest

from qpdsl.solving.polish import with_bounds_repriced
from qpdsl.solving.program import Point, Program
from qpdsl.solving.residuals import Judge
from qpdsl.solving.scaling import natural_units
from tests.solving.forms import form_of


def residuals(form, x, w=()):
    program = Program.of(form)
    return Judge(program, natural_units(program))(Point(np.array(x, float), np.array(w, float)))


@pytest.mark.parametrize("unit", [1e-8, 1, 1e8])
def test_each_kind_of_error_is_caught_beside_a_variable_in_other_units(unit):
    # min ½(x/unit − 2)² + ½(y − 5)² with x ≤ unit has x = unit, and the multiplier 1/unit.
    form = form_of(np.diag([unit**-2, 1]), [-2 / unit, -5], [[1, 0]], [unit])
    assert residuals(form, [unit, 5], [1 / unit]).sharp
    assert residuals(form, [1.001 * unit, 5], [0.999 / unit]).primal > 1e-4
    assert residuals(form, [unit, 5], [1.001 / unit]).dual > 1e-4
    loose = residuals(form, [0.99 * unit, 5], [1.01 / unit])
    assert max(loose.primal, loose.dual) < 1e-12
    assert not loose.passed


def test_running_off_to_infinity_does_not_excuse_a_miss():
    inconsistent = form_of(None, [0, 0], A=[[1, 1], [1, 1]], b=[1, 2])
    assert not residuals(inconsistent, [1e12, 1.5 - 1e12], [0, 0]).passed
    unbounded = form_of([[1, 1], [1, 1]], [1, -1])
    assert not any(residuals(unbounded, [-far, far]).passed for far in (1e6, 1e12, 1e18))


def test_an_answer_that_is_not_a_number_fails():
    assert not residuals(form_of([[1]], [1]), [np.nan]).passed


@pytest.mark.parametrize(("x", "optimal"), [([0, 1e3], True), ([1, 1e3], False)])
def test_repricing_clears_a_barriers_noise_and_excuses_no_wrong_point(x, optimal):
    # In min x with x, y ≥ 0, the barrier leaves a multiplier on y that nothing balances.
    form = form_of(None, [1, 0], -np.eye(2), [0, 0])
    noisy = Point(np.array(x, float), np.array([1, 1e-5]))
    assert not residuals(form, *noisy).passed
    assert residuals(form, *with_bounds_repriced(Program.of(form), noisy)).passed == optimal
