"""What the fuzzer tries: a text, its data, and what it means where that is known."""

from collections.abc import Mapping
from typing import NamedTuple


class Input(NamedTuple):
    text: str
    data: Mapping = {}
    meaning: object = None
