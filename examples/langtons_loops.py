"""Langton's loop sends its instructions round and round, and they build another loop

It is by Christopher Langton (1984). The loop and its rule are read from Golly's collection.
"""

import sys

import cellauto as ca


def first_copy(loop, limit=1000):
    """The first generation at which the loop stands anywhere but where it began, and the offset."""
    wanted, (x0, y0, width, height) = loop.to_array(), loop.box
    sim = ca.Simulation(loop)
    for _ in range(limit):
        cells = sim.advance(1).to_array()
        left, top, across, down = sim.pattern.box
        for y in range(down - height + 1):
            for x in range(across - width + 1):
                offset = left + x - x0, top + y - y0
                if any(offset) and (cells[y : y + height, x : x + width] == wanted).all():
                    return sim.generation, offset
    sys.exit(f"There is no copy after {limit:,} generations.")


def main():
    loop = ca.load_pattern("golly:Loops/Langtons-Loops")
    generation, offset = first_copy(loop)
    print(
        f"At generation {generation} an exact copy of its {loop.population} cells is at {offset}."
    )
    sim = ca.Simulation(loop)
    sim.animate("langtons-loops.gif", generations=900, every=3, scale=4)
    ca.save_pattern(sim.pattern, "langtons-loops.png", scale=4)


if __name__ == "__main__":
    main()
