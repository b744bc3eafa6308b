"""`python -m pipeline.cli` is `kaoju`, for a program that must name the interpreter."""

from pipeline.cli import main

main()
