"""A statement as someone might paste it, and what it should mean."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Case:
    """`oracle` takes the data and builds the same problem in cvxpy by hand."""

    text: str
    oracle: object
    data: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Refusal:
    """The message should point at `line` and mention `word`."""

    text: str
    line: int
    word: str
    data: dict = field(default_factory=dict)


def stated(text, **data):
    """Turn the decorated oracle into a case."""
    return lambda oracle: Case(text, oracle, data)
