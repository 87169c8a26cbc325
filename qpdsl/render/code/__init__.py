"""A symbolic form as stand-alone code: one translation, and a dialect for each language."""
