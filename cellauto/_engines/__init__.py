"""Engines. Each runs forms, knows no rule family, and gives exactly the same cells."""
