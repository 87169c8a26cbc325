import numpy as np
import pytest

from qpdsl.verification.witnesses import Forbidden
from tests.verification import brute_force, mutations


@pytest.mark.parametrize("seed", range(24))
def test_a_rewrite_that_keeps_the_problem_is_accepted(seed):
    problem, hand, _ = mutations.rewritten(seed)
    verdict = problem.verify(**vars(hand))
    assert verdict.equivalent is True
    assert verdict.mistakes == []


@pytest.mark.parametrize("seed", range(len(mutations.KINDS)))
def test_a_planted_mistake_is_named_and_any_witness_is_real(seed):
    problem, hand, steps = mutations.mistaken(seed)
    verdict = problem.verify(**vars(hand))
    assert verdict.equivalent is False
    assert mutations.named_kinds(verdict) == mutations.planted_kinds(steps)
    if set(steps) & set(mutations.IN_CONSTRAINTS) or verdict.witness:
        assert_disagree(problem.standard_form(), hand, verdict)


@pytest.mark.parametrize("seed", range(30))
def test_the_verdict_is_the_definition_tried_in_every_order(seed):
    form, hand = brute_force.tiny_pair(seed)
    assert form.problem().verify(**vars(hand)).equivalent is brute_force.equivalent(form, hand)


def assert_disagree(form, hand, verdict):
    columns = [form.variables.index(name) for name in verdict.variables]

    def excess(form, x):
        C, d = np.vstack([form.G, form.A, -form.A]), np.concatenate([form.h, form.b, -form.b])
        return ((C @ x - d) / np.linalg.norm(C, axis=1)).max(initial=0)

    def value(form, x):
        return x @ (np.tril(form.P) + np.tril(form.P, -1).T) @ x / 2 + form.q @ x

    witness = verdict.witness
    if isinstance(witness, Forbidden):
        excesses = excess(hand, witness.point[columns]), excess(form, witness.point)
        allowed, forbidden = excesses if witness.by_statement else excesses[::-1]
        assert allowed < 1e-8 < forbidden
    else:
        better, worse = witness.points
        assert value(form, better) < value(form, worse)
        assert value(hand, better[columns]) > value(hand, worse[columns])
