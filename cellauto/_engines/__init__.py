"""The engines, which do all stepping. They run forms, know no rule family, and agree exactly.

convolution   the plain reference that the others are tested against
simd          NumPy and compiled vector kernels, for any rule and grid
hashlife      long leaps through regular patterns on the infinite plane
auto          the default, which moves a run between `simd` and `hashlife`
"""
