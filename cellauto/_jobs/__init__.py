"""Job files: reading them, checking them and running them.

There are four kinds of job, each with a folder: `run`, `study`, `sweep` and `search`. A study is
made of runs, so it imports `run`; otherwise they share only the modules at this level.
"""
