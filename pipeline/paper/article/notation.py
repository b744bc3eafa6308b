"""How a writer asks for a quotation or a note, and how code cuts it from the source.

    「words」[3]            a quotation from source 3; …… may stand for an omission
    > words[3]             the same as a block
    [3: first……last; 5: …]   a paraphrase, with the span of each source that it rests on

What is printed is always the source's own characters, never the writer's copy of them.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.contracts.base import Model
from pipeline.llm.question import InvalidReplyError
from pipeline.manuscript.audit import LONG_SPAN
from pipeline.manuscript.cards import Card, card_of
from pipeline.manuscript.draft import Basis, Block, Cited, Heading, Paragraph, Quotation
from pipeline.manuscript.finding import find
from pipeline.manuscript.places import Place
from pipeline.paper.punctuation import departure
from pipeline.screening.evidence import Evidence, Witness, runs
from pipeline.text.folding import fold
from pipeline.text.han import count_han
from pipeline.text.markdown import escape, unescape
from pipeline.text.omissions import ELLIPSIS
from pipeline.text.quotations import (
    is_word,
    locate,
    only_words,
    with_its_marks,
    with_marks_of,
    without_marks,
)

LONGEST_BASIS = 500
"""A paraphrase of more than this is bound to nothing in particular."""
LONGEST_ECHO = LONG_SPAN - 1
"""So many characters of a block may be picked up beside it, to be explained."""

_STOPS = "。！？"
_NOTE = r"[\[［] *(?P<note>\d[^\[\]［］]*)[\]］]"
_CITING = re.compile(
    rf"(?=[「\[［])(?:「(?P<words>[^「」]*)」)?(?:(?P<stop>(?<=」)[。，；！？])?{_NOTE})?"
)
_BLOCK = re.compile(rf"[>＞] *「?(?P<words>[^\[［]*?)」?。? *{_NOTE}。?")
_ITEM = re.compile(r" *(\d{1,4}) *(?:[:：] *(.+))?")
_ELLIPSIS = re.compile(r"…+|⋯+|\.{3,}")


class Source(Model):
    """A run of pieces, under the number by which a writer cites it."""

    n: int
    card: Card
    run: list[Witness]
    """For cutting quotations. No prompt shows it."""


def numbered(piece_ids: set[str], evidence: Evidence) -> list[Source]:
    pieces = (witness for piece_id, witness in evidence.by_id.items() if piece_id in piece_ids)
    return [Source(n=n, card=card_of(run), run=run) for n, run in enumerate(runs(pieces), start=1)]


def number_of(piece_id: str, sources: Sequence[Source]) -> int:
    return next(source.n for source in sources if piece_id in source.card.piece_ids)


class _Cut(NamedTuple):
    words: str
    place: Place


@dataclass(frozen=True)
class Notation:
    sources: Sequence[Source]
    punctuate: bool
    omissions: bool

    def read(self, paragraphs: Sequence[str]) -> list[Block]:
        """Those of one section. Raise InvalidReplyError with every fault that they have."""
        blocks, faults = dict[int, Block](), list[str]()
        quoted = list[_Cut]()
        # Blocks first, since the prose may not repeat them.
        for at, text in sorted(enumerate(paragraphs), key=lambda pair: not _is_block(pair[1])):
            try:
                if _is_block(text):
                    quoted.append(cut := self._block(text))
                    blocks[at] = Quotation(cut.words, cut.place.piece_ids)
                else:
                    blocks[at] = Paragraph.of(self._parts(text, quoted))
            except InvalidReplyError as fault:
                faults.append(f"in the paragraph that begins {text[:10]}: {fault}")
        if faults:
            raise InvalidReplyError("\n".join(faults))
        return [blocks[at] for at in range(len(paragraphs))]

    def quotation(self, text: str) -> Cited:
        """One that stands alone, as in a table."""
        match [part for part in self._parts(text, ()) if part]:
            case [Cited(words=str(), bases=()) as cited]:
                return cited
        raise InvalidReplyError(f"give one quotation with its number, as 「…」[1], and not {text}")

    def write(self, block: Block) -> str:
        if isinstance(block, Heading):
            return unescape(block.markdown)
        if isinstance(block, Quotation):
            return f"> {block.text}[{number_of(block.piece_ids[0], self.sources)}]"
        return "".join(
            unescape(p) if isinstance(p, str) else self._written(p) for p in block.parts()
        )

    def _written(self, cited: Cited) -> str:
        if cited.references:
            return cited.citation
        items = [str(number_of(piece_id, self.sources)) for piece_id in cited.piece_ids[:1]]
        items += (f"{number_of(b.piece_ids[0], self.sources)}: {b.words}" for b in cited.bases)
        return f"{f'「{cited.words}」' if cited.words else ''}{cited.stop}[{'; '.join(items)}]"

    def _block(self, text: str) -> _Cut:
        match = _BLOCK.fullmatch(text)
        if not (match and match["note"].strip().isdecimal()):
            raise InvalidReplyError("a block is '> words[n]', with one number and nothing after it")
        words = text[match.start("words") : match.start("note") - 1].strip(" 」")
        return self._cut(words, self.source(match["note"]), inline=False)

    def _parts(self, text: str, blocks: Sequence[_Cut]) -> Iterator[str | Cited]:
        matches = [match for match in _CITING.finditer(text) if match[0]]
        _check_prose(_CITING.sub("", text))
        done = 0
        for at, match in enumerate(matches):
            yield escape(text[done : match.start()])
            done = match.end()
            items = _items(match["note"])
            if match["words"] is None:
                yield Cited(None, (), bases=self._bases(items))
            elif _is_echo(match["words"], blocks):
                yield escape(f"“{without_marks(match['words'])}”{match['stop'] or ''}")
            else:  # one without a number belongs to the next note that has its words
                later = [n for other in matches[at:] for n, _ in _items(other["note"])]
                is_named = items and not items[0][1]
                yield self._quoted(match, later[:1] if is_named else later, items[bool(is_named) :])
        yield escape(text[done:])

    def _quoted(
        self, match: re.Match[str], numbers: list[str], others: list[tuple[str, str]]
    ) -> Cited:
        words, sources = match["words"], [*map(self.source, numbers)]
        if not sources:
            raise InvalidReplyError(f"「{words}」 needs the number of its source, as 「…」[1]")
        source = next((s for s in sources if _spans(words, s.card.text)), sources[0])
        cut = self._cut(words, source, inline=True)
        # Where the source's own punctuation is kept, a full stop of the writer's ends the sentence.
        lost = words[-1] if words[-1] in _STOPS and is_word(cut.words[-1]) else ""
        bases = self._bases([item for item in others if int(item[0]) != source.n])
        return Cited(cut.words, cut.place.piece_ids, stop=match["stop"] or lost, bases=bases)

    def _bases(self, items: list[tuple[str, str]]) -> tuple[Basis, ...]:
        bases = []
        for number, words in items:
            if not words:
                raise InvalidReplyError(
                    f"[{number}] must follow 「…」, or give its span, as [{number}: first……last]"
                )
            cut = Notation(self.sources, False, True)._cut(words, self.source(number), inline=True)
            if len(cut.place.text) > LONGEST_BASIS:
                raise InvalidReplyError(f"the span {words} has over {LONGEST_BASIS} characters")
            bases.append(Basis(cut.place.piece_ids, cut.words))
        return tuple(bases)

    def source(self, number: str) -> Source:
        if source := next((s for s in self.sources if s.n == int(number)), None):
            return source
        raise InvalidReplyError(f"there is no source {number.strip()}")

    def _cut(self, copy: str, source: Source, *, inline: bool) -> _Cut:
        text, copies = source.card.text, _parts_of(copy)
        if len(copies) > 1 and not self.omissions:
            raise InvalidReplyError(f"leave nothing out of a quotation: {copy}")
        if not (spans := _spans(copy, text)):
            absent = next((part for part in copies if not locate(part, text)), None)
            raise InvalidReplyError(
                f"{copy} is not in source {source.n}"
                + (f"\n{departure(absent, text, whole=False)}" if absent else " in this order")
            )
        for at in reversed(range(1, len(spans))):  # an ellipsis that stands for nothing goes
            if not only_words(text[spans[at - 1].stop : spans[at].start]):
                spans[at - 1 : at + 1] = [slice(spans[at - 1].start, spans[at].stop)]
                copies[at - 1 : at + 1] = [copies[at - 1] + copies[at]]
        if not inline:
            spans[0] = slice(with_its_marks(spans[0], text).start, spans[0].stop)
        if not inline or copy[-1] in _STOPS:
            spans[-1] = slice(spans[-1].start, with_its_marks(spans[-1], text).stop)
        places = (Place(source.run, span) for span in spans)
        words = ELLIPSIS.join(map(self._as_printed, copies, places))
        if inline and not Place(source.run).can_be_punctuated:
            words = without_marks(words)
        if not (place := find(words, source.run, inline=inline, abridged=self.omissions)):
            raise InvalidReplyError(
                f"{copy} cannot be cut so: each part needs two characters or more, "
                "and text and note may not run together"
            )
        return _Cut(words, place)

    def _as_printed(self, copy: str, place: Place) -> str:
        text = place.text
        if self.omissions:
            if len(only_words(copy)) < len(only_words(text)):  # the copy passes over the notes
                text = "".join(
                    c for c, noted in zip(text, place.in_notes, strict=True) if not noted
                )
            text = text.replace("\u3000", "")
        if len(place.pieces) > 1:
            text = text.replace("）（", "")
        may_mark = self.punctuate and place.can_be_punctuated
        return (may_mark and with_marks_of(copy, text)) or text


def _is_block(text: str) -> bool:
    return text.startswith((">", "＞"))


def _parts_of(copy: str) -> list[str]:
    return [part for part in _ELLIPSIS.split(copy) if only_words(part)]


def _spans(copy: str, text: str) -> list[slice]:
    """Each part after the one before. Empty unless all are there."""
    spans = []
    for part in _parts_of(copy):
        if not (span := locate(part, text)):
            return []
        spans.append(span)
        text = re.sub("[^（）]", " ", text[: span.stop]) + text[span.stop :]
    return spans


def _items(note: str | None) -> list[tuple[str, str]]:
    items = [_ITEM.fullmatch(item) for item in re.split(r"[;；](?= *\d)", note)] if note else []
    if not all(items):
        raise InvalidReplyError(f"write [{note}] as [1], or as [1: first……last; 2: first……last]")
    return [(item[1], item[2] or "") for item in items if item]


def _is_echo(words: str, blocks: Sequence[_Cut]) -> bool:
    """A few words of a block are set in “ ” and need no note. More would only say it twice."""
    parts = [fold(only_words(part)) for part in _parts_of(words)]
    echoed = [p for p in parts if any(p in fold(only_words(block.words)) for block in blocks)]
    if sum(map(len, echoed)) > LONGEST_ECHO:
        raise InvalidReplyError(
            f"「{words}」 repeats a block of this section; pick up at most {LONGEST_ECHO} characters"
        )
    return len(parts) == len(echoed) == 1


def _check_prose(prose: str) -> None:
    if re.search("[「」]", prose):
        raise InvalidReplyError("the marks 「 and 」 do not pair up")
    for words in re.findall("[“『]([^“”『』]*)[”』]", prose):
        if count_han(words) >= LONG_SPAN:
            raise InvalidReplyError(
                f"“{words}” would pass for a quotation; put it in 「」 with its number, or rephrase it"
            )
