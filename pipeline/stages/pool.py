"""Show each fragment with the ends of its neighbours, since pages break mid-sentence."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from pipeline.contracts.coverage import ReadingPlan
from pipeline.contracts.proposal import Theme
from pipeline.contracts.screening import Fragment
from pipeline.llm.protocols import Assignment
from pipeline.llm.questions.screening import Passage

MARGIN = 30
"""Characters of each neighbour that a model is shown."""


@dataclass(frozen=True)
class Passages:
    fragments: Iterable[Fragment]

    def __iter__(self) -> Iterator[tuple[Fragment, Passage]]:
        previous = current = None
        for following in chain(self.fragments, [None]):
            if current:
                yield (
                    current,
                    Passage(
                        book=current.source_file,
                        before=_same_book(previous, current)[-MARGIN:],
                        text=current.original_text,
                        after=_same_book(following, current)[:MARGIN],
                    ),
                )
            previous, current = current, following


@dataclass(frozen=True)
class Assignments:
    """The pool that screeners are given."""

    fragments: Iterable[Fragment]
    themes: list[Theme]
    plan: ReadingPlan

    @property
    def size(self) -> int:
        return self.plan.pages_read

    def __iter__(self) -> Iterator[Assignment]:
        for fragment, passage in Passages(self.fragments):
            themes = [t for t in self.themes if self.plan.covers(fragment.piece_id, t.theme)]
            yield Assignment(fragment, passage, themes)


def _same_book(neighbour: Fragment | None, fragment: Fragment) -> str:
    if neighbour and neighbour.source_file == fragment.source_file:
        return neighbour.original_text
    return ""
