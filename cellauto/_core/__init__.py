"""The values that everything else shares: patterns, grids, neighbourhoods, rules and forms."""
