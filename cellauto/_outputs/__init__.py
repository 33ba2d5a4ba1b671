"""Writing a run to files: films, stills, plots, tables and pattern files.

`options` declares an output's options, and `kinds` lists the kinds of output. `loop` feeds each
output's sink from a source of patterns, and `drafts` puts the finished files in place.
"""
