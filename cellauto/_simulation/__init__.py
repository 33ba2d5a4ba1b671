"""`Simulation`, the settings that it can start from, and the sources that outputs read it by."""
