"""Run a command in a process of its own, and say what it took."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(*arguments, cwd=None, **environment):
    """Run Python with the arguments. Peak memory is read as Linux reports it."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | environment,
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {arguments}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def judge(name, ratio, target):
    print(f"{name}: {ratio:.2f} times (target: at most {target})")
    return ratio <= target
