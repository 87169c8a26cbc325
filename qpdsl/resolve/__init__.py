"""From a tree and data to a model: names, scopes, ranges, shapes and sizes."""
