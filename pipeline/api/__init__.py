"""All that a face can do: the commands, the workbench, and `import kaoju`.

`workspace.py` and `project.py` are its table of contents. Each of their methods imports the module
that does the work only when it is called.
"""

import logging

from pipeline.api.builds import BuildError
from pipeline.api.files import (
    cite,
    pool,
    replay,
    score_ocr,
    validate,
    write_ocr_conversations,
    write_schemas,
)
from pipeline.api.project import Project
from pipeline.api.workspace import Workspace
from pipeline.build.progress import BuildResult, Progress
from pipeline.contracts.errors import KaojuError

__all__ = [
    "BuildError",
    "BuildResult",
    "KaojuError",
    "Progress",
    "Project",
    "Workspace",
    "cite",
    "pool",
    "replay",
    "score_ocr",
    "validate",
    "write_ocr_conversations",
    "write_schemas",
]

logging.getLogger("pipeline").addHandler(logging.NullHandler())  # or Python would print warnings
