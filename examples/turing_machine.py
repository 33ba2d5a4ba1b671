"""A Turing machine made of gliders doubles the string of ones on its tape, and halts

It is by Paul Rendell (2000), and is read from Golly's collection.
"""

import sys

import cellauto as ca

CYCLE = 11_040  # generations for one step of the machine
# Between steps, a 1 on the tape is a glider in one of these boxes. The tape slides as the head
# moves, so in mid-run the ones are elsewhere.
TAPE = [(1187, 1035), (1273, 1129), (1346, 1208), (1424, 1290)]

start = ca.load_pattern("golly:Life/Signal-Circuitry/Turing-Machine-3-state")
left, top = start.box[:2]


def tape(sim):
    cells = (sim.to_array((left + x, top + y, 3, 3)).sum() for x, y in TAPE)
    symbols = "".join({0: "0", 5: "1"}.get(count, "?") for count in cells)
    print(f"generation {sim.generation:,}: tape {symbols}, {sim.population:,} cells")
    return symbols


ca.save_pattern(start, "turing-machine.png", size=900, window=start.box)
sim = ca.Simulation(start, engine="hashlife")
before = tape(sim)
after = tape(sim.advance(16 * CYCLE))
ca.save_pattern(sim.pattern, "turing-machine-halted.png", size=900, window=start.box)
if "1" not in before or after != 2 * before.rstrip("0"):
    sys.exit("It did not double its ones.")

# Spent gliders fly off for ever, so compare only the machine itself.
halted = sim.advance(CYCLE).to_array(start.box)
if (sim.advance(CYCLE).to_array(start.box) != halted).any() or tape(sim) != after:
    sys.exit("It did not halt.")
print(f"It turned {before.rstrip('0')} into {after}, and halted.")
