"""The colours, headings and wording that the plots and the pages share."""

from typing import NamedTuple

# These differ in lightness as well as hue, and are readable on both light and dark pages.
VERDICT_COLOURS = {
    "dies": "#868e96",
    "static": "#2f6fc4",
    "periodic": "#1fa896",
    "complex": "#eba312",
    "chaotic": "#cf4455",
}


class MeasureColumn(NamedTuple):
    """How one measure of a classification is shown in a table."""

    heading: str
    decimals: int


MEASURE_COLUMNS = {
    "activity": MeasureColumn("Activity", 4),
    "damage": MeasureColumn("Damage", 3),
    "density": MeasureColumn("Density", 3),
    "entropy": MeasureColumn("Entropy", 3),
    "settle_time": MeasureColumn("Settles at", 0),
    "period": MeasureColumn("Period", 0),
    "growth": MeasureColumn("Growth", 1),
}
NOT_SEEN = "not seen"  # stands for a settle time or period that the run did not reach


def shortened(name: str, length: int = 36) -> str:
    """A name cut to fit a caption. Some rules are hundreds of characters long."""
    return name if len(name) <= length else name[: length - 3] + "..."


def count_of_rules(count: int) -> str:
    """Text such as "1 rule" or "4,096 rules"."""
    return "1 rule" if count == 1 else f"{count:,} rules"
