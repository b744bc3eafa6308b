"""What the stages ask, and what counts as an answer. Each question has a file in `prompts/`."""

from types import ModuleType
from typing import Any

from pipeline.llm.questions import (
    claims,
    decisions,
    draft,
    library,
    manuscript,
    outline,
    proposal,
    scans,
    screening,
    studies,
)
from pipeline.llm.questions.base import Question

Kinds = dict[str, type[Question[Any]]]
"""By the name under which a request that waits for the relay keeps its question."""


def kinds_in(*modules: ModuleType) -> Kinds:
    return {
        name: kind
        for module in modules
        for name, kind in vars(module).items()
        if isinstance(kind, type) and issubclass(kind, Question)
    }


QUESTIONS = kinds_in(
    claims, decisions, draft, library, manuscript, outline, proposal, scans, screening, studies
)
