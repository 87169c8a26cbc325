"""From a normal form and its data to matrices and cones."""
