"""`python -m kinecoach` is the `kinecoach` command."""

from kinecoach.cli import main

main()
