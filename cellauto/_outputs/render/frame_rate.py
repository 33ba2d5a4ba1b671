"""The highest frame rate at which browsers play an animated picture."""

from cellauto._support.errors import warn


def playable_fps(fps: float, fastest: int, kind: str) -> float:
    """The frame rate to write: the one asked for, or the format's fastest, with a warning.

    Browsers show a frame of 10 ms or less for 100 ms, so a faster film would crawl.
    """
    if fps > fastest:
        warn(
            f"Browsers play a {kind} at {fastest} frames a second at most, so this one runs at "
            "that. Raise `every` to go faster, or write an MP4."
        )
    return min(fps, fastest)
