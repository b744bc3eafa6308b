"""Kaoju from Python. `docs/reference/python.md` has a worked example."""

from pipeline.api import (
    BuildError,
    BuildResult,
    KaojuError,
    Progress,
    Project,
    Workspace,
    cite,
    pool,
    replay,
    score_ocr,
    validate,
    write_ocr_conversations,
    write_schemas,
)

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
