"""Life in Life: squares of 2048x2048 cells that each behave as one cell of Life

The metacell is Brice Due's OTCA metapixel (2006). This grid of them, running Kok's galaxy, is read
from Golly's collection.
"""

import sys

import numpy as np

import cellauto as ca

SOURCE = "golly:HashLife/metapixel-galaxy"
SIDE, PERIOD = 2048, 35_328  # of a metacell, in cells and generations


def lit(pattern, box):
    """The metacells in a box, as an array. The middle of one is empty when it is off."""
    left, top, width, height = box
    xs, ys = range(left, left + width, SIDE), range(top, top + height, SIDE)
    middles = [[(x + SIDE // 4, y + SIDE // 4, SIDE // 2, SIDE // 2) for x in xs] for y in ys]
    return np.array([[pattern.to_array(m).any() for m in row] for row in middles], np.uint8)


def displays(start, periods):
    """What the metacells show after each period. They show a generation one period late."""
    sim = ca.Simulation(start, engine="hashlife")
    return [lit(sim.advance(PERIOD).pattern, start.box) for _ in range(periods)]


def main():
    start = ca.load_pattern(SOURCE)
    shown = displays(start, 9)
    life = ca.Simulation(shown[0])
    for generation, metacells in enumerate(shown):
        if not metacells.any() or ca.Pattern.from_array(metacells) != life.pattern:
            sys.exit(f"The metacells part from Life at its generation {generation}.")
        life.advance(1)
    height, width = shown[0].shape
    print(
        f"{start.population:,} cells make {width}x{height} metacells, which follow Life for "
        f"{len(shown) - 1} steps of {PERIOD:,} generations."
    )
    print("Lit at each:", ", ".join(str(metacells.sum()) for metacells in shown))

    sim = ca.Simulation(start, engine="hashlife").advance(PERIOD)
    sim.animate("metacells.gif", 7 * PERIOD, every=PERIOD, window=start.box, size=480, fps=2)
    left, top = start.box[:2]
    corner = left + 6 * SIDE, top + 6 * SIDE
    ca.Simulation(start, engine="hashlife").animate(
        "life-in-life.mp4",
        generations=8 * PERIOD,
        growth=1.04,
        zoom_from=(*corner, 96, 96),
        window=start.box,
        size=960,
        label=True,
    )


if __name__ == "__main__":
    main()
