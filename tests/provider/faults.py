"""Failures that pass when the request is made again."""

from tests.provider.server import Raw, completion

PASSING_FAULTS = [
    Raw(429, {"error": {"message": "slow down"}}),
    Raw(500, b"oops"),
    Raw(200, completion("{}"), blank_lines_for=30),
    Raw(200, completion('{"passages": [{"n"', "length")),
    "乱码",
]
