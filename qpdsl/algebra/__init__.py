"""Sums of indexed monomials with exact coefficients."""
