"""Stand-alone code: scripts that hold a form's numbers, and functions that build it from data."""
