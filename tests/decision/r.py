"""Ask R, against which the statistics are held."""

import shutil
import subprocess

import pytest


def numbers_from_r(script):
    """Each line that the script prints with `say(...)`, as numbers."""
    if not shutil.which("Rscript"):
        pytest.skip("needs R, with metafor, metadat and sandwich")
    opening = "suppressMessages({library(metafor); library(sandwich)}); say <- function(...) cat(format(c(...), digits=12), '\\n');"
    printed = subprocess.run(
        ["Rscript", "-"], input=f"{opening}\n{script}", capture_output=True, text=True, check=True
    )
    return [[*map(float, line.split())] for line in printed.stdout.splitlines()]
