"""Whether a rule is chaotic or static: one rule, a few, or a whole space."""
