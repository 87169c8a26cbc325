"""The `%%qp` cell of IPython and Jupyter."""
