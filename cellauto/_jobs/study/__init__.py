"""Studies: an experiment run for every combination of some values, and repeated."""
