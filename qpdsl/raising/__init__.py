"""Normal forms and matrices, back to models that can be printed."""
