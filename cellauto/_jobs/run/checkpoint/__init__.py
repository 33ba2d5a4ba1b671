"""Saving a run as it goes, and taking it up again. docs/safety.md describes the file."""
