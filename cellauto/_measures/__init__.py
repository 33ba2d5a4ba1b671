"""Numbers that describe a running world, and the recorders that collect them.

A measure is a function in `basic`, `prepared`, `clusters` or `settle_time`. It declares its own
`traits`, and is listed by name in `MEASURES`. `columns` turns such a name into the functions that
fill a table's columns, a `meter` calls those as a run goes on, and `recorders` keep the rows.
"""
