"""Written rules: those that a user writes out as named states and transitions.

`spec` reads one from a mapping into the definition in `rule`. `transitions` works out which cases
its transitions tell apart, and `lowering` turns those cases into a form.
"""
