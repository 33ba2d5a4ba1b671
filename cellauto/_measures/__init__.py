"""Numbers that describe a running world, and the recorders that collect them."""
