"""Data files, LP and MPS files, and saved forms."""
