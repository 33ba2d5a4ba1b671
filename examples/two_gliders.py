"""Crash two gliders from Python, and see what is left"""

import cellauto as ca

glider = ca.load_pattern("glider")
crash = glider | glider.flipped("x").moved(13, 1)

sim = ca.Simulation(crash)
sim.animate("two-gliders.gif", generations=120, fps=15, grid_lines=True)

print(f"After {sim.generation} generations, {sim.population} cells are left in {sim.pattern.box}.")
ca.save_pattern(sim.pattern, "two-gliders.rle")
