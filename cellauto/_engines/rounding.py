"""Integer division that rounds up, for sizing rows, tiles and buffers."""


def ceil_div(number: int, divisor: int) -> int:
    """`number / divisor`, rounded up."""
    return -(-number // divisor)


def round_up(number: int, unit: int) -> int:
    """The least multiple of `unit` that is at least `number`."""
    return ceil_div(number, unit) * unit
