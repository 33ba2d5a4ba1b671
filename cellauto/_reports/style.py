"""What the plots and pages have in common."""

# Told apart by lightness as well as hue, and readable on both light and dark pages.
VERDICT_COLOURS = {
    "dies": "#868e96",
    "static": "#2f6fc4",
    "periodic": "#1fa896",
    "complex": "#eba312",
    "chaotic": "#cf4455",
}

# Each measure's heading in a table, and its decimal places.
MEASURE_COLUMNS = {
    "activity": ("Activity", 4),
    "damage": ("Damage", 3),
    "density": ("Density", 3),
    "entropy": ("Entropy", 3),
    "settle_time": ("Settles at", 0),
    "period": ("Period", 0),
    "growth": ("Growth", 1),
}
NOT_SEEN = "not seen"  # a settle time or period, within the run


def shortened(name: str, length: int = 36) -> str:
    """A name that fits a caption. Some rules are hundreds of characters long."""
    return name if len(name) <= length else name[: length - 3] + "..."
