"""A model as a cvxpy problem, by a route that shares no algebra with its matrices."""
