"""Bill Gosper's HashLife.

The plane is a quadtree in which equal squares are one node. Nothing travels faster than a cell a
generation, so a square alone decides the future of its middle half for a quarter of its side in
generations. That result is worked out from thirteen smaller ones and remembered in the node. A
pattern that repeats itself in space or time therefore meets few new squares, and can leap ahead.
"""
