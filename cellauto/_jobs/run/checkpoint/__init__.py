"""Checkpoints: saving a run as it goes, so that the same command can resume it."""
