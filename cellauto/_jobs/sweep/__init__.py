"""A sweep, from its settings to its table and pages."""
