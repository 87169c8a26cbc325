"""The quick part of the fuzzer: the same inputs at every run."""

import pytest

from tests.fuzz.campaign import SOURCES, generated, is_accepted

SEEDS = range(25)


@pytest.mark.parametrize("source", SOURCES)
def test_input_is_refused_or_agrees_with_its_evaluation_and_reads_back(source):
    accepted = 0
    for seed in SEEDS:
        given = generated(source, seed)
        print(seed, repr(given.text))  # Shown on a failure.
        accepted += is_accepted(source, given)
    if source.endswith("meant"):
        assert accepted >= 0.9 * len(SEEDS)
