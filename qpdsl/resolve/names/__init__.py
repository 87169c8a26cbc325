"""The names of a statement, and the parts that it falls into, before any expression is read."""
