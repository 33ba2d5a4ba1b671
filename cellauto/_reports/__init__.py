"""Films, plots and pages that show the results of comparisons and sweeps."""
