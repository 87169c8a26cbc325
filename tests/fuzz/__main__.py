"""`python -m tests.fuzz --minutes 30` fuzzes the statement parser and the matrix-text reader."""

import resource
import sys
import time
from collections import Counter

import click

from tests.fuzz.campaign import SOURCES, Hang, generated, is_accepted, kind_of, shrunk

MEMORY = 2 << 30


@click.command()
@click.option("--minutes", default=1.0, help="Shared equally among the sources of input.")
@click.option("--seed", default=lambda: time.time_ns() // 1000, type=int, help="The first one.")
@click.option("--only", default="", help="A part of the names of the sources to use.")
@click.option("--shown", default=2, help="How many faults of one kind are shown.")
def main(minutes, seed, only, shown):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    spent = {source: 0.0 for source in SOURCES if only in source}
    tried, accepted, faults = Counter(), Counter(), Counter()
    while sum(spent.values()) < 60 * minutes:
        source, start = min(spent, key=spent.get), time.monotonic()
        given = generated(source, this := seed + tried[source])
        tried[source] += 1
        try:
            accepted[source] += is_accepted(source, given)
        except (Exception, Hang) as fault:
            faults[kind := kind_of(fault)] += 1
            if faults[kind] <= shown:
                is_whole = given.meaning or isinstance(fault, Hang | MemoryError)
                text = given.text if is_whole else shrunk(source, given, kind)
                print(f"{kind}\n  {source} {this}: {str(fault)[:80]!r}\n  {text!r}", flush=True)
        spent[source] += time.monotonic() - start
    for source in spent:
        print(f"{source}: {tried[source]} tried, {accepted[source]} accepted")
    print(f"{time.process_time() / 60:.1f} minutes of processor time")
    for kind, count in faults.most_common():
        print(f"{count} of {kind}")
    sys.exit(bool(faults))


main()
