"""Studies: an experiment run for every combination of some values, and repeated.

Each varied key is an axis, each combination of values is a case, and a case is run once for each
random seed. `job.py` has the steps in order.
"""
