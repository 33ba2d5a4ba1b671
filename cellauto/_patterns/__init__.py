"""Loading and saving patterns, and the named ones.

`loading` finds a file's content and its format. A reader in `formats` gives the raw cells, and
`conventions` applies the rule and the grid to them. `saving` goes the other way. Apart from files,
`packing` writes patterns and rules as JSON, and `fingerprints` gives their digests.
"""
