"""The Lagrange dual, derived in symbols."""
