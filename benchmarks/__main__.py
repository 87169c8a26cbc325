"""Times each feature beside its peers, and prints the ratios."""

from __future__ import annotations

import compileall
from fnmatch import fnmatch
from importlib import import_module
from pathlib import Path

import click

import qpdsl
from benchmarks.timing import best_time

FEATURES = [
    path.stem
    for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))
    if "\ndef comparisons(" in path.read_text("utf-8")
]


@click.command(help=__doc__)
@click.argument("features", nargs=-1, type=click.Choice(FEATURES))
@click.option("--scale", default=1, help="Multiplies the size of each job.")
@click.option("--only", default="*", metavar="GLOB", help="Only the jobs whose names match.")
@click.option("--peers", default="*", metavar="GLOB", help="Only the peers whose names match.")
def main(features: tuple[str, ...], scale: int, only: str, peers: str) -> None:
    # An installed package has its bytecode, and a command's start-up depends on that.
    compileall.compile_dir(Path(qpdsl.__file__).parent, quiet=1)
    for feature in features or FEATURES:
        click.echo(f"\n{feature}: our time, and each peer's time as a multiple of it")
        for job in import_module(f"benchmarks.{feature}").comparisons(scale):
            if not fnmatch(job.name, only):
                continue
            ours = best_time(job.ours, job.repeats)
            ratios = (
                f"{name} {best_time(peer, job.repeats) / ours:.2f}"
                for name, peer in job.peers.items()
                if fnmatch(name, peers)
            )
            click.echo(f"  {job.name:<52}{ours * 1e3:>10.1f} ms  {', '.join(ratios)}")


main()
