"""Boxes for the variables that a rewrite adds."""

from __future__ import annotations

from qpdsl.ir import domains
from qpdsl.ir import expressions as e
from qpdsl.ir.domains import OPPOSITES as OPPOSITES
from qpdsl.ir.domains import box_around as box_around
from qpdsl.rewrites.names import Names


def counted(domain: e.Domain, names: Names) -> tuple[e.Domain, dict[e.Index, e.Expr]]:
    return domains.counted(domain, names.new_index)
