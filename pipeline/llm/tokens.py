"""Guess the size of a prompt without the model's tokenizer."""

from collections.abc import Sequence

from pipeline.llm.prompts import Message
from pipeline.llm.settings import ModelSettings


def estimate_tokens(messages: Sequence[Message]) -> int:
    """Count 1.2 tokens for a common Han character and 0.4 for ASCII, which errs on the high side."""
    return sum(len(message["content"].encode()) for message in messages) * 2 // 5


def likely(estimate: int) -> int:
    """What such a text will be billed as, which is some 0.9 tokens for a Han character."""
    return estimate * 3 // 4


def prompt_budget(settings: ModelSettings) -> int:
    """Leave room in the context for the reply."""
    return settings.context - min(
        settings.max_tokens or settings.context // 4, settings.context // 2
    )
