"""The engines, which do all stepping. They run forms, know no rule family, and agree exactly.

convolution   the plain reference that the others are tested against
simd          NumPy and compiled vector kernels, for any rule and grid
hashlife      long leaps through regular patterns on the infinite plane
auto          the default, which moves a run between `simd` and `hashlife`

The other modules here are parts that engines share, such as the byte-per-cell worlds, batches and
random draws. `native` compiles and loads kernels, and `soups` is the kernel for soup searches.
"""
