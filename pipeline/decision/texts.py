"""A study's full text as questions show it, and the checks that hold a reply to that text."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from pydantic import BaseModel

from pipeline.contracts.base import Model
from pipeline.contracts.bilingual import Bilingual
from pipeline.corpus.pieces import Fragment, Locator, Piece
from pipeline.decision import figures
from pipeline.decision.domain import DecisionDomain
from pipeline.decision.models import (
    Effect,
    Finding,
    Location,
    Observed,
)
from pipeline.llm.question import InvalidReplyError, Reply, check_choice, portions
from pipeline.text.folding import fold
from pipeline.text.han import HAN, count_han
from pipeline.text.quotations import locate, only_words, whole_words

SHORTEST_SPAN = 12

_OF_DESIGN = re.compile(
    r"(?i)\bassign|\b(?:control|treatment|comparison) (?:group|condition)|\bparticipants\b|随机|对照组|实验组|被试"
)
_TOKEN = re.compile(rf"[{HAN}]|[^\W{HAN}]+")


class Numbered(Model):
    n: int
    text: str


class Part(Model):
    """As much of a study as fits one question."""

    passages: list[Numbered]
    is_whole: bool

    @property
    def text(self) -> str:
        return " ".join(passage.text for passage in self.passages)


class Extracted(Observed, Reply):
    n: int

    def span_in(self, passages: Sequence[Numbered]) -> str:
        """Return the source's own characters, having found in them each number of the effect."""
        text = next((passage.text for passage in passages if passage.n == self.n), "")
        if not (found := locate(self.span, text)) or len(only_words(self.span)) < SHORTEST_SPAN:
            raise InvalidReplyError(
                f"this is not a sentence or clause of passage {self.n}; copy it exactly, "
                f"and from one passage alone: {self.span[:80]}"
            )
        span = text[whole_words(found, text)]
        if self.effect:
            _check_effect(self.effect, span)
        return span


def check_finding(
    finding: Extracted, passages: Sequence[Numbered], categories: Collection[str], source: str
) -> None:
    check_choice("category", finding.category, categories)
    finding.span_in(passages)
    check_stated([finding.sample_size], source)
    check_figures(finding, source)


def check_stated(given: Sequence[str | None], source: str) -> None:
    stated = set(map(abs, figures.numbers(source)))
    for figure in filter(None, given):
        if Decimal(figure) not in stated:
            raise InvalidReplyError(f"{figure} is not in the text; what is not stated is null")


def check_signed(given: Sequence[str], source: str) -> None:
    if missing := [
        figure for figure in given if Decimal(figure) not in set(figures.numbers(source))
    ]:
        raise InvalidReplyError(f"{missing[0]} is not in the text; what is not stated is null")


def check_figures(reply: BaseModel, source: str) -> None:
    """Each number and DOI in the reply's prose must be in what the model was shown."""
    if missing := figures.not_in(source, " ; ".join(prose_of(reply))):
        raise InvalidReplyError(
            f"these are not in the material: {', '.join(dict.fromkeys(missing))}. "
            "Do not work out, round or convert numbers; write a count of your own in words"
        )


def prose_of(value: object) -> Iterator[str]:
    match value:
        case Bilingual():
            yield from (value.zh, value.en)
        case Effect():
            yield value.measure
        case BaseModel():
            yield from prose_of(dict(value))
        case dict():
            yield from prose_of(list(value.values()))
        case list():
            for item in value:
                yield from prose_of(item)


def _check_effect(effect: Effect, span: str) -> None:
    if Decimal(effect.value) not in figures.numbers(span):
        raise InvalidReplyError(f"the effect {effect.value} is not in its span: {span[:80]}")
    if effect.low is None and effect.high is None:
        return
    low, high = (Decimal(bound or "NaN") for bound in (effect.low, effect.high))
    if not (figures.states_interval(span, low, high) and low <= Decimal(effect.value) <= high):
        raise InvalidReplyError(
            f"the span states no interval from {effect.low} to {effect.high} around "
            f"{effect.value}; give null for what is not stated"
        )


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

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    def around(self, place: Location, reach: int = 1) -> list[Numbered]:
        at = [piece.locator.piece_id for piece in self.pieces].index(place.piece_id)
        return self.passages[max(0, at - reach) : at + reach + 1]

    def richest_in(self, signs: re.Pattern[str], most: int) -> list[Numbered]:
        having = [passage for passage in self.passages if signs.search(passage.text)]
        return sorted(having, key=lambda passage: -len(signs.findall(passage.text)))[:most]

    @property
    def on_design(self) -> list[Numbered]:
        """The passages likeliest to say who took part, and what each group was given."""
        return self.richest_in(_OF_DESIGN, 5)

    def parts(self, fits: Callable[[Part], bool]) -> list[Part]:
        """The whole of it, in as few parts as halving gives."""

        def part(some: list[Numbered]) -> Part:
            return Part(passages=some, is_whole=len(some) == len(self.passages))

        return [*map(part, portions(self.passages, lambda some: fits(part(some))))]


def full_texts(fragments: Iterable[Fragment], locators: Iterable[Locator]) -> dict[str, FullText]:
    """A study is known by its file, or by the first of its images."""
    by_book = defaultdict(list)  # the scanned pages of a PDF come after all the texts
    for piece in map(Piece, fragments, locators):
        by_book[piece.locator.book].append(piece)
    studies = by_book.values()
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
