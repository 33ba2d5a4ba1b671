"""What any program needs: errors, limits, files, settings, tables and workers.

Nothing here knows about cellular automata, apart from the wording of limits and of hints.
"""
