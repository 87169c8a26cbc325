"""Text, LaTeX, code and plots. No other folder builds output."""
