"""Print the JSON Schema from which the page's types are generated."""

import sys

from pipeline.web.chinese import Trouble
from pipeline.web.jobs import JobState
from pipeline.web.routes import schema

if __name__ == "__main__":
    sys.stdout.buffer.write(schema({"trouble": Trouble, "job": JobState}).encode())
