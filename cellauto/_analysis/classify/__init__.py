"""Classifying rules as dying, static, periodic, complex or chaotic.

`soups` makes random worlds under some `settings`. `evidence` runs and measures them, and
`verdicts` turns the measures into a verdict. `compare` does all that for a few rules, and `sweep`
for a whole space of them.
"""
