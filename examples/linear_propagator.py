"""The linear propagator builds a copy of itself and, unlike Gemini, lives on beside it

It is by Dave Greene (2013), and is read from Golly's collection. It takes minutes.
"""

import sys
import time

import cellauto as ca

GENERATIONS, PERIOD = 237_228_617, 237_228_340

start = ca.load_pattern("golly:HashLife/linear-propagator-p237228340")
sim, began = ca.Simulation(start, engine="hashlife", memory="4GB"), time.monotonic()
while sim.generation < GENERATIONS:
    sim.advance(min(2**24, GENERATIONS - sim.generation))
    seconds = time.monotonic() - began
    print(f"generation {sim.generation:,}: {sim.population:,} cells, {seconds:.0f} s", flush=True)

# By now the parent has come round to its start, and gone a little past it.
parent = ca.Simulation(start, engine="hashlife").advance(GENERATIONS - PERIOD).pattern
end = sim.pattern
# Whole, it is a thin line millions of cells long: show the machinery at one end.
ca.save_pattern(
    end, "linear-propagator.png", window=(end.box[0] - 20, end.box[1] - 20, 560, 600), scale=1
)
dx, dy = end.box[0] - start.box[0], end.box[1] - start.box[1]
if end != parent | start.moved(dx, dy) or end.population != parent.population + start.population:
    sys.exit(f"After {GENERATIONS:,} generations it is not itself and a copy.")
print(
    f"After {GENERATIONS:,} generations its {start.population:,} cells have become "
    f"{end.population:,}: the parent, and an exact copy at ({dx}, {dy})."
)
