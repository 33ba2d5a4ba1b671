"""Gemini, or the quicker Demonoid, builds a copy of itself and takes the original apart

    python gemini.py                      the Demonoid, from Golly's collection: seconds
    python gemini.py gemini.mc.gz         Gemini: a long job that wants 8 GB of memory

Gemini is by Andrew Wade (2010), and is not ours to ship. Get gemini.mc.gz from the patterns of the
GitHub repository das67333/gol_engines, or gemini.rle from LifeWiki's page on it.
"""

import sys
import time

import cellauto as ca

if len(sys.argv) > 1:
    name, source, period, memory = "gemini", sys.argv[1], 33_699_586, "8GB"
else:
    name, source, period, memory = (
        "demonoid",
        "golly:HashLife/demonoid-c512-hashlife-friendly",
        2**21,
        "2GB",
    )

start = ca.load_pattern(source)
ca.save_pattern(start, f"{name}.png", size=800)
sim, began = ca.Simulation(start, engine="hashlife", memory=memory), time.monotonic()
while sim.generation < period:
    sim.advance(min(2**21, period - sim.generation))
    print(
        f"{sim.generation:,}: {sim.population:,} cells, {time.monotonic() - began:.0f} s",
        flush=True,
    )

end = sim.pattern
dx, dy = end.box[0] - start.box[0], end.box[1] - start.box[1]
if end != start.moved(dx, dy):
    sys.exit(f"After {period:,} generations it is not itself.")
print(f"After {period:,} generations it is itself, moved by ({dx}, {dy}).")
