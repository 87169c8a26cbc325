"""The `qpdsl` command. A subcommand is the `command` of its own module, imported when it is run."""

from __future__ import annotations

import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from qpdsl.diagnostics import QpdslError

COMMANDS = (
    *("solve", "matrices", "check", "verify", "explain"),
    *("dual", "template", "fit", "predict", "plot"),
)

YES, NO, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 0, 1, 2, 130, 141
"""Exit statuses. The last two are what a shell reports for SIGINT and SIGPIPE."""


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return import_module(f"{__name__}.{name}").command if name in COMMANDS else None

    def main(self, *args: Any, **options: Any) -> Any:
        # In any locale, what is printed must be fit to save and read back.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*args, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except QpdslError as error:
            click.echo(f"error: {error}", err=True)
            ctx.exit(BAD_INPUT)
        except MemoryError:
            click.echo("error: this needs more memory than the machine has free", err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            # Python flushes standard output once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(PIPE_CLOSED)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="qpdsl")
def main() -> None:
    """Convex quadratic problems as they stand on paper, turned into cvxopt matrices and checked.

    PROBLEM is a file, - for standard input, a template's name, or the statement in quotes.
    NAME=VALUE gives a number, a literal or a file: C=10 q=[1,2] Sigma=book.xlsx:Cov.

    The exit status is 0 for yes, 1 for no, and 2 for input that cannot be used or judged.
    """
