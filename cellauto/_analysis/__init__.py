"""Finding out how rules behave: `classify` gives verdicts, and `search` finds objects."""
