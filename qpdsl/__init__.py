"""Convex quadratic problems as they stand on paper, turned into cvxopt matrices and checked."""
