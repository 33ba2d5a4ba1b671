"""Experiment files: reading them, checking them and running them."""
