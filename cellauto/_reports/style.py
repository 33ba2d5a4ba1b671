"""What the plots and pages have in common."""

# Told apart by lightness as well as hue, and readable on both light and dark pages.
VERDICT_COLOURS = {
    "dies": "#868e96",
    "static": "#2f6fc4",
    "periodic": "#1fa896",
    "complex": "#eba312",
    "chaotic": "#cf4455",
}


def shortened(name: str, length: int = 36) -> str:
    """A name that fits a caption. Some rules are hundreds of characters long."""
    return name if len(name) <= length else name[: length - 3] + "..."
