"""The expressions of a model as numbers, computed as they are written."""
