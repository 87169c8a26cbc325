"""`qpdsl template`: list the shipped problems, or print one."""

from __future__ import annotations

import click

from qpdsl.templates import catalogue


@click.command()
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the shipped problems, or print the one called NAME.

    A template's name stands for PROBLEM in every command, with kernel=linear, poly, rbf or sigmoid
    among its values: qpdsl matrices svdd x=points.csv C=0.1 kernel=rbf gamma=2
    """
    if name is not None:
        click.echo(catalogue.source(name).text, nl=False)
        return
    width = max(map(len, catalogue.MACHINES))
    for machine in catalogue.MACHINES:
        click.echo(f"{machine:{width}}  {catalogue.summary(machine)}")
    click.echo("\nEach name is the dual. Add -primal for the primal, as in svc-primal.")
