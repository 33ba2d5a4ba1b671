"""Names and files become rules and patterns here."""
