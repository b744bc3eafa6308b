"""Set the terminal up for Kaoju's messages."""

import io
import logging
import sys
from functools import cache


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        label = {logging.WARNING: "Warning: ", logging.ERROR: "Error: "}.get(record.levelno, "")
        sys.stderr.write(f"{label}{record.getMessage()}\n")  # looked up now: a bar may redirect it


@cache
def prepare_terminal() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a GBK console cannot print 𫝊
    logger = logging.getLogger("pipeline")
    logger.addHandler(_Handler())
    logger.setLevel(logging.INFO)
