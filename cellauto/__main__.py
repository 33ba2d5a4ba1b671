"""Runs the command line as `python -m cellauto`."""

from cellauto._cli.main import main

if __name__ == "__main__":
    main()
