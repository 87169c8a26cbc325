"""What a command found: checks, results, verdicts, duals and trained machines."""
