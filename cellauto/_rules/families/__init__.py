"""Rule families. Each parses a notation and lowers its rules to a form; none knows an engine.

A module with a `parse` function is a family, and is listed in `_support.registry.FAMILIES`. The
other modules hold what several notations share, or rules that are found by name, file or function.

Examples show weights as they lie on the screen, with the cell in the middle.
"""
