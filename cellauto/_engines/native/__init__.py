"""Machine code: compiling it, keeping it on disk, and calling it. There are two kinds.

Kernels serve every rule, and take seconds to compile. They are Python functions with a decorator
from `jit`, and `numba_compiler` compiles them.

Inner loops are specific to one rule, and take milliseconds to generate. `circuits` reduces a rule
to logic gates, `inner_loops` writes the loops with the tools in `machine_code`, and `rule_code`
hands them out. Kernels call them by address.

Both kinds are stored by `code_cache` and loaded by `host`. `compile_budget` decides when a run in
NumPy should move to them.
"""
