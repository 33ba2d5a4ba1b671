"""A machine in von Neumann's 29 states builds a daughter, and copies its tape into her

This one is by Redstoneboi (2018), and is read from Golly's collection.
"""

import sys

import cellauto as ca

PERIOD = 221_693
# A wire or junction that carries a signal is the same part as one at rest.
AT_REST = {state: state - 4 for state in (13, 14, 15, 16, 21, 22, 23, 24)}
AT_REST |= dict.fromkeys((26, 27, 28), 25)


def parts(pattern):
    return {(x, y, AT_REST.get(state, state)) for x, y, state in pattern.cells()}


start = ca.load_pattern("golly:Self-Rep/JvN/small-JvN-self-replicator")
end = ca.Simulation(start, engine="hashlife", memory="2GB").advance(PERIOD).pattern

# The tape runs on for 12,000 cells to the right: show the machines.
window = (start.box[0] - 4, end.box[1] - 4, 110, end.box[3] + 8)
ca.save_pattern(start, "von-neumann-parent.png", window=window, scale=5)
ca.save_pattern(end, "von-neumann-daughter.png", window=window, scale=5)

dx = end.box[0] + end.box[2] - start.box[0] - start.box[2]
dy = end.box[1] - start.box[1]
parent, daughter, now = parts(start), parts(start.moved(dx, dy)), parts(end)
# The daughter must be exact. Building her uses up a few of the parent's own parts.
if parent & daughter or not daughter <= now or len(parent - now) > len(parent) // 1000:
    sys.exit(f"After {PERIOD:,} generations it has no daughter beside it.")
print(
    f"After {PERIOD:,} generations there are {end.population:,} cells. A daughter with all "
    f"{len(daughter):,} parts stands at ({dx}, {dy}).\n"
    f"The parent has lost {len(parent - now)} parts and gained {len(now - parent - daughter)}."
)
