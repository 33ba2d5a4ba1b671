"""The tuned engine: NumPy for small jobs, then bit circuits and byte kernels under Numba."""
