"""One run of an experiment, from its settings to its outputs."""
