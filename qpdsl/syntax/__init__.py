"""Text to tree. This stage knows the three notations and no symbol's meaning."""
