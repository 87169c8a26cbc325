"""A tree on one line, with every node's extent shown, so that tests can state it briefly."""

from qpdsl.diagnostics import Source
from qpdsl.ir import tree
from qpdsl.syntax.parser import parse_definitions, parse_statement


def sketch(node):
    """Sums and products stand in ‹ ›, and factors that touch are joined by ⁀."""
    match node:
        case tuple():
            return ", ".join(map(sketch, node))
        case tree.Number():
            return str(node.value)
        case tree.Name():
            return node.text
        case tree.Text():
            return f'"{node.text}"'
        case tree.Dots():
            return "…"
        case tree.Subscript():
            return f"{sketch(node.base)}_{{{sketch(node.items)}}}"
        case tree.Power():
            return f"{sketch(node.base)}^{{{sketch(node.exponent)}}}"
        case tree.Transpose():
            return sketch(node.base) + ("ᵀ" if node.letter else "'")
        case tree.Marked():
            return f"{sketch(node.base)}.{node.mark}"
        case tree.Group():
            return node.bracket + sketch(node.items) + {"(": ")", "[": "]", "{": "}"}[node.bracket]
        case tree.Matrix():
            return f"matrix[{'; '.join(map(sketch, node.rows))}]"
        case tree.Construct():
            return f"{node.kind}<{sketch(node.arguments)}>"
        case tree.Product():
            return f"‹{_between([joint or '⁀' for joint in node.joints], node.factors)}›"
        case tree.Sum():
            signs = [" + " if sign > 0 else " - " for sign in node.signs]
            return f"‹{'-' if node.signs[0] < 0 else ''}{_between(signs[1:], node.terms)}›"
        case tree.Range():
            return "..".join(sketch(end) for end in (node.first, node.step, node.last) if end)
        case tree.Relation():
            return _between([f" {operator} " for operator in node.operators], node.operands)
        case tree.Property():
            return f"{sketch(node.subject)} is {node.quality}" if node.subject else node.quality
        case tree.Keyword():
            return node.word.upper()
        case tree.Labelled():
            return f"«{node.label}» {sketch(node.item)}"


def _between(separators, nodes):
    return "".join(s + sketch(node) for s, node in zip(["", *separators], nodes, strict=True))


def statement(text):
    parsed = parse_statement(Source(text))
    objective = parsed.objective
    over = f"_{{{sketch(objective.over)}}}" if objective.over else ""
    label = f" «{objective.label}»" if objective.label else ""
    head = f"{objective.sense}{over}{label} {sketch(objective.body)}"
    definitions = [f"where {sketch(line)}" for line in parsed.definitions]
    return " | ".join([head, *map(sketch, parsed.constraints), *definitions])


def lines(text):
    return " | ".join(map(sketch, parse_definitions(Source(text))))
