"""Gather passages into requests."""

from collections.abc import Iterable, Iterator

from pipeline.contracts.proposal import Theme
from pipeline.contracts.settings import ModelSettings
from pipeline.llm.questions.screening import Passage, Screen


def batches(
    wanted: Iterable[tuple[Passage, tuple[Theme, ...]]], settings: ModelSettings
) -> Iterator[Screen]:
    """Keep reading order, and put together the passages that want verdicts on the same themes."""
    waiting: dict[tuple[Theme, ...], list[Passage]] = {}
    for passage, themes in wanted:
        batch = waiting.setdefault(themes, [])
        size = sum(len(other.text) for other in batch) + len(passage.text)
        if batch and (len(batch) == settings.batch_passages or size > settings.batch_characters):
            yield Screen(themes=list(themes), passages=batch)
            batch = waiting[themes] = []
        batch.append(passage)
    for themes, batch in waiting.items():
        yield Screen(themes=list(themes), passages=batch)
