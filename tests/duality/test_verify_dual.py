"""Verdicts on hand-derived duals."""

import pytest

import qpdsl
from qpdsl.templates.catalogue import NAMES
from tests.duality.primals import PRIMALS, data_for

LP = "min_x c'x s.t. A x = b, x >= 0"
QP = "min_x ½ x'P x + q'x s.t. G x <= h"
RIDGE = "min_{w,e} λ||w||^2 + Σ_i e_i^2 s.t. e_i = y_i - w'x_i"
DEVIATIONS = "min_w ½||w||^2 + C Σ_i |z_i - w'x_i|"
LASSO = "min_w ½||X w - y||^2 + λ||w||_1"
SQUARE = "Σ_ij a_i a_j y_i y_j K(x_i, x_j)"
RIGHT = {
    "renamed": (LP, "max_y b'y s.t. A'y <= c"),
    "negated": (LP, "max_v -b'v s.t. A'v + c >= 0"),
    "a minimum": (LP, "min_y -b'y s.t. A'y <= c"),
    "with its slack": (LP, "max_{v,s} b'v s.t. A'v + s = c, s >= 0"),
    "with an inverse": (QP, "max_z -½ (q + G'z)'P^{-1} (q + G'z) - h'z s.t. z >= 0"),
    "Dorn's": (QP, "max_{z,u} -½ u'P u - h'z s.t. P u + q + G'z = 0, z >= 0"),
    "rescaled": (RIDGE, "max_a 2λ Σ_i a_i y_i - λ Σ_ij a_i a_j x_i'x_j - λ^2 Σ_i a_i^2"),
    "one multiplier for |g|": (LASSO, "max_u ½||y||^2 - ½||y - u||^2 s.t. ||X'u||_∞ <= λ"),
    "two multipliers for |g|": (
        DEVIATIONS,
        "max_{a,b} Σ_i (a_i - b_i) z_i - ½ Σ_ij (a_i - b_i)(a_j - b_j) x_i'x_j "
        "s.t. a_i + b_i = C, a_i >= 0, b_i >= 0",
    ),
    "with a residual": ("min_w ½||X w - y||^2 s.t. w >= 0", "max_u y'u - ½u'u s.t. X'u <= 0"),
    "times the labels": (
        "min_{w,b} ½||w||^2 + C Σ_i max(0, 1 - y_i (w'x_i + b))",
        "max_a Σ_i a_i y_i - ½ Σ_ij a_i a_j x_i'x_j s.t. Σ_i a_i = 0, 0 <= y_i a_i <= C",
    ),
    "of a transport that must balance": (
        "min_x Σ_ij c_ij x_ij s.t. Σ_j x_ij = a_i, Σ_i x_ij = b_j, x_ij >= 0",
        "max_{f,g} Σ_i a_i f_i + Σ_j b_j g_j s.t. f_i + g_j <= c_ij",
    ),
    "one of two negated": (
        "min x1^2 + x2^2 + x3^2 s.t. x1 + x2 = 1, x2 + x3 = 3",
        "max u - 3v - (u^2 + (u - v)^2 + v^2)/4",
    ),
}
SUBSTITUTED = {
    "only the quadratic part differs": (
        "min_{w,r} ½||w||^2 - r s.t. A w >= 0, r <= c'w",
        "max_{a,s} -½||2A'a + s c||^2 s.t. a >= 0, s = 1",
    ),
    "only the linear part differs": (
        "min_x ½||x||^2 s.t. A x = b",
        "max_v b'(v + b) - ½||A'(v + b)||^2",
    ),
    "only the constraints differ": (
        "min_{x,t} c'x + t s.t. A x + t >= 0, x >= -1",
        "max_{a,s} -sum(s) s.t. 2A'a + s = c, sum(a) = 1/2, a >= 0, s >= 0",
    ),
    "rescaled where it has no linear term": (
        "min_{x,y} x^2 + y^2 s.t. x + y >= 2, y >= 2x",
        "max_{a,b} 2a - ((a - 6b)^2 + (a + 3b)^2)/4 s.t. a, b >= 0",
    ),
    "one slack kept and one dropped": (
        "min x1 + 2x2 s.t. x1 + x2 >= 1, x1, x2 >= 0",
        "max_{a,s} a s.t. a + s = 1, a <= 2, a >= 0, s >= 0",
    ),
    "one eliminated by an equality": (
        "min x^2 + t s.t. t >= x, t >= 1 - 2x",
        "max_a 1 - a - (3a - 2)^2/4 s.t. 0 <= a <= 1",
    ),
    "shifted": (LASSO, "max_v ½||y||^2 - ½||v||^2 s.t. -λ <= X'(y - v) <= λ"),
}
WRONG = {
    "no half": f"max_a Σ_i a_i - {SQUARE} s.t. Σ_i y_i a_i = 0, 0 <= a_i <= C",
    "no linear term": f"max_a -½ {SQUARE} s.t. Σ_i y_i a_i = 0, 0 <= a_i <= C",
    "no equality": f"max_a Σ_i a_i - ½ {SQUARE} s.t. 0 <= a_i <= C",
    "a wrong bound": f"max_a Σ_i a_i - ½ {SQUARE} s.t. Σ_i y_i a_i = 0, 0 <= a_i <= 2C",
    "a constraint more": f"max_a Σ_i a_i - ½ {SQUARE}\n"
    "s.t. Σ_i y_i a_i = 0, 0 <= a_i <= C, Σ_i a_i <= 1",
    "the wrong direction": f"min_a Σ_i a_i - ½ {SQUARE} s.t. Σ_i y_i a_i = 0, 0 <= a_i <= C",
}


@pytest.mark.parametrize("name", [name for name in NAMES if not name.endswith("-primal")])
def test_each_shipped_dual_is_the_dual_of_its_primal(name):
    verdict = qpdsl.template(f"{name}-primal", kernel="poly").verify_dual(qpdsl.template(name))
    assert verdict.equivalent
    assert not verdict.notes


@pytest.mark.parametrize("name", RIGHT)
def test_a_dual_may_be_written_in_other_ways(name):
    primal, hand = map(qpdsl.parse, RIGHT[name])
    assert primal.verify_dual(hand).equivalent


@pytest.mark.parametrize("name", WRONG)
def test_the_term_or_constraint_that_differs_is_named(name, snapshot):
    verdict = qpdsl.template("svc-primal", **data_for("")).verify_dual(qpdsl.parse(WRONG[name]))
    assert verdict.equivalent is False
    assert "\n".join(map(str, verdict.mistakes)) == snapshot


def test_random_data_is_owned_up_to_and_handed_over():
    hand = qpdsl.parse("max_y b'y s.t. A'y <= c, y <= 0")
    verdict = qpdsl.parse(LP).verify_dual(hand)
    assert "random draw of c, A, b" in str(verdict)
    assert qpdsl.parse(LP, **verdict.data).verify_dual(hand).equivalent is False


def test_a_dual_in_other_variables_is_judged_only_by_its_value():
    primal = qpdsl.parse(DEVIATIONS, **data_for(""))
    hand = "max_{a,v,s} s - ½||v||^2 s.t. v = Σ_i a_i x_i, s = Σ_i a_i z_i, -C <= a_i <= C"
    assert primal.verify_dual(qpdsl.parse(hand)).equivalent is None
    assert primal.verify_dual(qpdsl.parse(hand.replace("-C", "0"))).equivalent is False


@pytest.mark.parametrize("name", SUBSTITUTED)
def test_a_dual_in_other_variables_is_never_called_wrong(name):
    primal, hand = map(qpdsl.parse, SUBSTITUTED[name])
    assert primal.verify_dual(hand).equivalent is not False


@pytest.mark.parametrize("bound", ["0 <= a_i <= 2C", "0 <= a_i"])
def test_a_mistake_that_leaves_the_optimum_alone_is_still_one(bound):
    primal = qpdsl.template("svc-primal", x=[[0, 0], [2, 0], [3, 1]], y=[-1, 1, 1], C=10)
    hand = qpdsl.parse(f"max_a Σ_i a_i - ½ {SQUARE} s.t. Σ_i y_i a_i = 0, {bound}")
    verdict = primal.verify_dual(hand)
    assert verdict.equivalent is False
    assert "solving would not have shown this" in verdict.notes[0]


def test_an_objective_at_another_scale_earns_a_note():
    verdict = qpdsl.parse(LP).verify_dual(qpdsl.parse("max_y b'y + 1 s.t. A'y <= c"))
    assert verdict.equivalent
    assert "differ by a factor or a constant" in verdict.notes[0]


def test_subscripts_cannot_be_made_up():
    primal = qpdsl.parse(PRIMALS["subscripts from data"])
    with pytest.raises(qpdsl.QpdslError, match="g holds subscripts"):
        primal.verify_dual(qpdsl.parse("max_a -a^2"))
