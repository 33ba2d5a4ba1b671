"""A pattern running under a rule, and the sources of patterns that outputs and measures read."""
