"""Checking our own matrices, and reading, matching and correcting hand-made ones."""
