"""The standard form in symbols: blocks that hold for any data, worked out without it."""
