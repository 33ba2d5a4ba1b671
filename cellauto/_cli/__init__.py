"""The command line, which only parses arguments and prints results.

Each command has a module. It imports the rest of the package only once it runs, so that `--help`
is quick.
"""
