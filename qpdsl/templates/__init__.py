"""The shipped problems, each an ordinary statement in a `.qp` file."""
