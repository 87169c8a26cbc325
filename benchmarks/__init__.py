"""Speed, as ratios to peers. Run `python -m benchmarks --help`."""
