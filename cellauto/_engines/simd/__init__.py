"""The `simd` engine: NumPy for short runs, and compiled vector kernels for the rest.

`engine` is the entry point. Its `world` starts with the one-generation step functions in
`numpy_steps`. When compiling pays, it moves the cells to one of these layouts in memory, which
`layouts` chooses:

    tiles        squares of bits, added as the pattern spreads; for two-state rules of range 1 on
                 the infinite plane
    bands        horizontal strips of bits, all stepped in every generation; for two-state and
                 Generations rules of range 1 on a busy torus or rectangle
    patches      small rectangles of bits or bytes, skipped where nothing changes; for other rules
                 and grids, including a finite part of an endless grid
    byte_steps   plain arrays with a byte for each cell; for whatever is left

`bit_planes` packs cells into bits for bands and patches, `tile_packing` does so for tiles, and
`patch_layout` works out the geometry of patches. `lanes` runs up to 64 Life-like rules as one
batch. A module `*_kernels` holds compiled code, and a module `*_calls` prepares its arguments from
a rule.
"""
