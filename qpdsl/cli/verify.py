"""`qpdsl verify`: hand-made matrices against the statement that they are meant to be."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from qpdsl.cli import BAD_INPUT, NO, YES
from qpdsl.cli.arguments import (
    data_option,
    is_assignment,
    is_file,
    json_option,
    read_problem,
    stated_problem,
)
from qpdsl.cli.outputs import check_not_input, check_suffix, json_text, write
from qpdsl.diagnostics import QpdslError

if TYPE_CHECKING:
    from qpdsl.api.verdict import Verdict

STATUS = {True: YES, False: NO, None: BAD_INPUT}

call_option = click.option(
    "--call",
    type=click.IntRange(min=1),
    metavar="N",
    help="Which of a file's calls of the solver to take; the first if none.",
)
time_limit_option = click.option(
    "--time-limit",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help="How long a script may run; a minute if none.",
)


@click.command("verify")
@click.argument("problem")
@click.argument("words", nargs=-1, metavar="HAND... [NAME=VALUE]...")
@data_option
@click.option("--dual", is_flag=True, help="Each HAND is a statement: a hand-derived dual.")
@click.option("--variables", metavar="NAMES", help="The order of the columns, as b,w,xi.")
@call_option
@time_limit_option
@click.option("--solve", is_flag=True, help="Find a witness and both optima, whatever the size.")
@click.option("-o", "--output", metavar="FILE.csv", help="Write the table of verdicts.")
@json_option
def command(
    problem: str,
    words: tuple[str, ...],
    data_files: tuple[str, ...],
    dual: bool,
    solve: bool,
    output: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Say whether hand-made matrices are the problem, and if not, what is wrong.

    HAND is JSON, .npz, .mat, MATLAB or LaTeX text, or a Python script. Several get a row each.
    With --dual it is a file or a template, and needs no data: random data stands in.

    A script is RUN, as python would run it and with all your rights, in a subprocess, until it
    calls cvxopt's solver. Give only scripts that you would run yourself.
    """
    from qpdsl.render.reports import dual_verdict, verdict_mistakes
    from qpdsl.render.reports.verdict_records import verdicts_csv, verdicts_table

    hands = [word for word in words if is_file(word) or not is_assignment(word)]
    if not hands:
        wanted = "the dual's file" if dual else "a file of matrices, or a script,"
        raise click.UsageError(f"give {wanted} after the problem")
    if Path(problem).suffix.lower() == ".py":
        raise click.UsageError(f"give the problem first, and then {problem}")
    if dual and (unfit := next(iter(given(options)), None)):
        raise click.UsageError(f"--{unfit.replace('_', '-')} is for matrices, and not for a dual")
    check_suffix(output, [".csv"])
    check_not_input(output, problem, *words, *data_files)
    stated = stated_problem(problem, (word for word in words if word not in hands), data_files)
    stated.dual() if dual else stated.standard_form()

    def verdict_on(hand: str) -> Verdict:
        if dual:
            return stated.verify_dual(read_problem(hand, {}))
        return stated.verify(hand, **given(options))

    outcomes: list[tuple[str, Verdict | QpdslError]] = []
    for hand in hands:
        try:
            outcomes.append((hand, verdict_on(hand)))
        except QpdslError as error:
            if len(hands) == 1 and not output:
                raise
            outcomes.append((hand, error))

    rows = [(hand, it if isinstance(it, QpdslError) else it.judgement) for hand, it in outcomes]
    summary = (dual_verdict if dual else verdict_mistakes).headline
    if output:
        write(verdicts_csv(rows, summary), output)
    if as_json:
        records = [{"file": hand, **record(it, solve)} for hand, it in outcomes]
        click.echo(json_text(records if len(hands) > 1 else records[0]))
    elif len(hands) > 1 or isinstance(only := outcomes[0][1], QpdslError):
        click.echo(verdicts_table(rows, summary))
    else:
        click.echo(only.to_text(solve))
    answers = (None if isinstance(it, QpdslError) else it.equivalent for _, it in outcomes)
    click.get_current_context().exit(max(STATUS[answer] for answer in answers))


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def record(outcome: Verdict | QpdslError, solve: bool) -> dict[str, Any]:
    if isinstance(outcome, QpdslError):
        return {"equivalent": None, "error": str(outcome)}
    return outcome.to_dict(solve)
