"""NOT, AND, OR and one bit of memory, built from glider guns and eaters

A stream of gliders is a 1, and an eater in front of its gun makes it a 0. Where two streams cross,
their gliders destroy each other in pairs. Each gate sends a supply stream across its inputs.
"""

import sys
from itertools import product

import cellauto as ca

GUN = ca.load_pattern("gosper-glider-gun")  # fires south-east
STOPPER = ca.load_pattern("2o$obo$2bo$2b2o!").moved(28, 14)
SETTLED = 900  # by now every stream has reached its output, and stray gliders have passed it

GLIDER = ca.load_pattern("bo$2bo$3o!")
LATCH = ca.load_pattern("2b2o$2bo$obo$2o!").moved(11, 7)  # an eater


def source(bit, x=0, y=0):
    return (GUN if bit else GUN | STOPPER).moved(x, y)


def supply():
    """A gun that fires south-west, timed so that its gliders and an input's leave nothing."""
    gun = ca.Simulation(GUN).advance(5).pattern
    x, _, width, _ = gun.box
    return gun.flipped("x").moved(91 - 2 * x - width, 0)


def not_gate(a):
    """The supply gets through unless a stops it."""
    return supply() | source(a)


def and_gate(a, b):
    """b gets through only if a has stopped the supply."""
    return not_gate(a) | source(b, -30, 30)


def or_gate(a, b):
    """A last gun gets through only if a or b has stopped the supply."""
    return and_gate(a, b) | source(1, -60, 60)


# Each gate's builder, the box on its output lane, and the rows that it should give.
GATES = {
    "NOT": (not_gate, (-88, 130, 40, 30), {(a,): 1 - a for a in (0, 1)}),
    "AND": (and_gate, (79, 130, 40, 30), {(a, b): a & b for a, b in product((0, 1), repeat=2)}),
    "OR": (or_gate, (19, 130, 40, 30), {(a, b): a | b for a, b in product((0, 1), repeat=2)}),
}


def read(circuit, box):
    """The number of live cells on an output lane."""
    return int(ca.Simulation(circuit).advance(SETTLED).to_array(box).sum())


def toggled(memory):
    """Send in a glider. The first leaves a boat beside the eater, and the next takes it away."""
    return ca.Simulation(memory | GLIDER).advance(80).pattern


def held(memory):
    """The cells that are not the eater's."""
    return set(memory.cells()) ^ set(LATCH.cells())


def main():
    for name, (build, box, table) in GATES.items():
        for inputs, wanted in table.items():
            cells = read(build(*inputs), box)
            row = f"{name}({', '.join(map(str, inputs))})"
            print(f"{row} = {int(cells > 0)}: {cells} cells on the output lane")
            if (cells > 0) != wanted:
                sys.exit(f"{row} should be {wanted}.")

    memory = LATCH
    for count in range(1, 5):
        memory = toggled(memory)
        cells = len(held(memory))
        print(f"memory after glider {count} = {int(cells > 0)}: {cells} cells beside the eater")
        if (cells > 0) != count % 2 or ca.Simulation(memory).advance(1).pattern != memory:
            sys.exit(f"The memory should hold a steady {count % 2}.")

    # One period of OR(0, 1), so that the film loops.
    sim = ca.Simulation(or_gate(0, 1)).advance(SETTLED)
    sim.animate("or-gate.gif", generations=29, window=(-66, -6, 164, 142), scale=3)


if __name__ == "__main__":
    main()
