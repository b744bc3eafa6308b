"""What the stages ask, and what counts as an answer. Each question has a file in `prompts/`."""

from typing import Any

from pipeline.llm.questions import (
    claims,
    decisions,
    draft,
    library,
    manuscript,
    outline,
    proposal,
    records,
    scans,
    screening,
    studies,
)
from pipeline.llm.questions.base import Question

QUESTIONS: dict[str, type[Question[Any]]] = {
    name: kind
    for module in (
        claims,
        decisions,
        studies,
        draft,
        library,
        manuscript,
        outline,
        proposal,
        records,
        scans,
        screening,
    )
    for name, kind in vars(module).items()
    if isinstance(kind, type) and issubclass(kind, Question)
}
"""By the name under which a request that waits for the relay keeps its question."""
