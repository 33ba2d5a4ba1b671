"""Turns notations, names, mappings, files and functions into rules.

Start at `parsing`, the entry point. It uses `spelling` to split a rule's text, `mappings` for rules
given as keys, and `lookup` to find what a notation or a name means. The notations themselves are in
`families`, and rules that are written out as transitions are in `written`.
"""
