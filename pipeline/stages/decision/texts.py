"""A study's full text, in the form that questions show it."""

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from pipeline.contracts.decision_domain import DecisionDomain
from pipeline.contracts.decisions import Finding, Location
from pipeline.contracts.screening import Fragment
from pipeline.contracts.sources import Locator, Piece
from pipeline.llm.questions.studies import Extracted, Numbered, Part
from pipeline.stages.cards import portions
from pipeline.text.folding import fold
from pipeline.text.han import HAN, count_han

_TOKEN = re.compile(rf"[{HAN}]|[^\W{HAN}]+")


@dataclass(frozen=True)
class FullText:
    id: str
    pieces: Sequence[Piece]

    @cached_property
    def passages(self) -> list[Numbered]:
        texts = (piece.fragment.original_text for piece in self.pieces)
        return [Numbered(n=n, text=text) for n, text in enumerate(texts, start=1)]

    @cached_property
    def text(self) -> str:
        return Part(passages=self.passages, is_whole=True).text

    @cached_property
    def tokens(self) -> list[str]:
        """Words, and single Han characters."""
        return _TOKEN.findall(fold(self.text).casefold())

    @property
    def words(self) -> int:
        return len(self.tokens) - 2 * count_han(self.text) // 5

    @property
    def is_chinese(self) -> bool:
        return 2 * count_han(self.text) > len(self.tokens)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    def parts(self, fits: Callable[[Part], bool]) -> list[Part]:
        """The whole of it, in as few parts as halving gives."""

        def part(some: list[Numbered]) -> Part:
            return Part(passages=some, is_whole=len(some) == len(self.passages))

        return [*map(part, portions(self.passages, lambda some: fits(part(some))))]


def full_texts(fragments: Iterable[Fragment], locators: Iterable[Locator]) -> dict[str, FullText]:
    """A study is known by its file, or by the first of its images."""
    by_book = groupby(map(Piece, fragments, locators), key=lambda piece: piece.locator.book)
    studies = (list(pieces) for _, pieces in by_book)
    return {pieces[0].locator.file: FullText(pieces[0].locator.file, pieces) for pieces in studies}


def bind(said: Extracted, study: str, piece: Piece, label: str, rules: DecisionDomain) -> Finding:
    """Cut the span from the source, and give the finding the standing that its measurement allows."""
    locator, kind = piece.locator, rules.outcomes[said.category]
    category = (
        (said.self_report and kind.if_self_report)
        or (said.assisted and kind.if_assisted)
        or said.category
    )
    return Finding(
        **said.model_dump(exclude={"n", "span", "category", "directness", "check"}),
        id=f"{study}#{label}",
        study=study,
        span=said.span_in([Numbered(n=said.n, text=piece.fragment.original_text)]),
        location=Location(
            piece_id=locator.piece_id,
            pagination=locator.pagination,
            page=locator.page,
            heading=locator.chapters[0][1],
        ),
        category=category,
        directness=said.directness if said.compared else "indirect",
        reported_as=None if category == said.category else said.category,
    )
