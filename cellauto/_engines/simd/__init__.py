"""The `simd` engine: NumPy for short runs, and compiled vector kernels for the rest.

`engine` is the entry point. Its `world` starts with the steppers in `numpy_steps`, and moves to one
of these layouts when compiling pays. `layouts` chooses among them.

    tiles        two-state rules of range 1 on the infinite plane
    bands        two-state and Generations rules of range 1 on a busy torus or rectangle
    patches      other rules and grids, including a finite window on an endless grid
    byte_steps   whatever is left

`lanes` runs up to 64 Life-like rules as one batch. A module `*_kernels` holds compiled code, and a
module `*_calls` prepares its arguments from a rule.
"""
