"""A search, from its settings to its table and pages."""
