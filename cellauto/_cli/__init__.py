"""The command line. Modules here import the rest only once a command runs, so --help is quick."""
