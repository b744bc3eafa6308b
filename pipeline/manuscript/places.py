"""A place in a book: where it is, who speaks there, and what a footnote must say of it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby, islice
from typing import TYPE_CHECKING, Literal, TypeVar

from pipeline.contracts.phrasebook import Phrasebook
from pipeline.corpus.pieces import LEVELS, Book, Dated, Locator, Speech
from pipeline.screening.documents import Document
from pipeline.screening.evidence import Witness, joined_text
from pipeline.text.han import NUMERAL
from pipeline.text.omissions import Omission, left_out
from pipeline.text.quotations import (
    QUOTATION_MARKS,
    is_unpunctuated,
    is_word,
)

if TYPE_CHECKING:
    from pipeline.corpus.index.matching import Match
    from pipeline.corpus.index.shelf import Shelf

say = Phrasebook("manuscript/citation")
_say_again = lru_cache(maxsize=4096)(say.__call__)
"""For what a search says of every hit."""

_SERIAL = re.compile(
    rf"^(?:[本列]?[紀志表傳𫝊]|(\w{{1,2}})[志表](?=.*{LEVELS}\1))第?{NUMERAL}{LEVELS}"
)

_T = TypeVar("_T")

Voice = Literal["text", "mixed", "note"]
"""Whether words are the base text's, an interlinear note's, or both."""


@dataclass(frozen=True)
class Place:
    """A run of consecutive pieces, or a span of their joined text."""

    run: Sequence[Witness]
    span: slice | None = None
    punctuated: bool = False
    """Whether it is quoted with punctuation that the source lacks."""
    quoted: bool = True
    """False where it is only referred to."""
    omissions: tuple[Omission, ...] = ()
    """What the quotation leaves out of the span."""

    @property
    def book(self) -> Book:
        return self.run[0].book

    @property
    def locator(self) -> Locator:
        return self.pieces[0].locator

    @property
    def title(self) -> str:
        return (not self.book.title_is_fixed and self.locator.work) or self.book.title

    @property
    def edition(self) -> str:
        return edition_name(self.book, self.locator.edition)

    @property
    def text(self) -> str:
        return joined_text(self.run)[self.span or slice(None)]

    def with_offsets(self) -> Iterator[tuple[int, Witness]]:
        offset = 0
        for witness in self.run:
            yield offset, witness
            offset += len(witness.text)

    @cached_property
    def pieces(self) -> list[Witness]:
        return [w for at, w in self.with_offsets() if self._touches(at, at + len(w.text))]

    @property
    def piece_ids(self) -> tuple[str, ...]:
        return tuple(witness.piece_id for witness in self.pieces)

    @property
    def is_paraphrased(self) -> bool:
        return bool(self.span) and not self.quoted

    @property
    def can_be_punctuated(self) -> bool:
        return all(is_unpunctuated(witness.text) for witness in self.pieces)

    @cached_property
    def in_notes(self) -> list[bool]:
        """For each character of the text, whether it belongs to an interlinear note."""
        flags = [False] * len(joined_text(self.run))
        for at, witness in self.with_offsets():
            for start, end in witness.locator.notes:
                flags[at + start : at + end] = [True] * (end - start)
        return flags[self.span or slice(None)]

    @property
    def omitted(self) -> list[str]:
        """The words and the notes that are left out, in order."""
        text = joined_text(self.run)
        return [text[start:stop] for start, stop, kind in self.omissions if kind != "layout"]

    def _kept(self, items: Iterable[_T]) -> Iterator[tuple[_T, bool]]:
        """Of one item for each character of the text, those that are quoted, and if in a note."""
        gone, first = left_out(self.omissions), self.span.start if self.span else 0
        pairs = zip(items, self.in_notes, strict=True)
        return (pair for at, pair in enumerate(pairs, first) if at not in gone) if gone else pairs

    @cached_property
    def voice(self) -> Voice:
        heard = {noted for character, noted in self._kept(self.text) if is_word(character)}
        return "text" if True not in heard else "mixed" if False in heard else "note"

    @property
    def by_the_author(self) -> bool:
        return self.locator.part == "text" and self.voice != "note"

    @cached_property
    def _heard(self) -> list[tuple[Witness, int]]:
        """Each character of the words that count, by its offset on its page.

        Where there are both, these are the text's and not its notes'.
        """
        characters = ((w, at) for w in self.run for at in range(len(w.text)))
        span = self.span or slice(None)
        inside = self._kept(islice(characters, span.start, span.stop))
        is_note = self.voice == "note"
        return [(w, at) for (w, at), noted in inside if noted == is_note and is_word(w.text[at])]

    @cached_property
    def speaker(self) -> Speech | None:
        """The one speaker whom the text names for all of the words."""
        if not any(witness.locator.speeches for witness in self.pieces):
            return None
        speeches = [self._speech_at(witness, at) for witness, at in self._heard]
        speakers = {speech and (speech.kind, speech.name) for speech in speeches}
        later = next((s for s in speeches if s and s.kind == "later"), None)
        if later and len(speakers) > 1:  # at least, they are not all the commentator's
            return later._replace(kind="several", name="")
        return speeches[0] if len(speakers) == 1 else None

    def _speech_at(self, witness: Witness, at: int) -> Speech | None:
        of_this_voice = (
            s for s in witness.locator.speeches if (s.kind == "judge") != (self.voice == "note")
        )
        return next((speech for speech in of_this_voice if speech.start <= at < speech.end), None)

    @cached_property
    def documents(self) -> list[Document | None]:
        """Those that the words belong to, in order. None stands for the book's own text."""
        if self.voice == "note" or not any(witness.documents for witness in self.pieces):
            return [None]
        found = (
            next((d for d in w.documents if d.start <= at < d.end), None) for w, at in self._heard
        )
        return [*{document and document.identity: document for document in found}.values()]

    @property
    def document(self) -> Document | None:
        """The one that all of the words belong to."""
        return self.documents[0] if len(self.documents) == 1 else None

    @property
    def dated(self) -> Dated | None:
        """The date under which annals file the first of the words."""
        start, witness = next(pair for pair in self.with_offsets() if pair[1] is self.pieces[0])
        at = (self.span.start if self.span else 0) - start
        dates = [dated for dated in witness.locator.dates if dated.offset <= at]
        return dates[-1] if dates and dates[-1].era else None

    @property
    def whose(self) -> str | None:
        """Who speaks, where that is someone other than the book's narrator."""
        if self.locator.part != "text":
            return say("editors", part=self.locator.part) or None
        if self.voice == "note":
            return say("note", commentators=self.book.commentators, speaker=self.speaker)
        return self.speaker and say("judgement", speaker=self.speaker, with_formula=True)

    @property
    def remarks(self) -> list[str]:
        """What a footnote must say of the words, beside where they are."""
        if self.book.work:
            return []
        commentators = self.book.commentators if self.locator.part == "text" else []
        voice = self.voice if self.quoted or self.voice == "note" else "text"
        # Notes that are quoted with their text are the commentator's, unless a later hand is there.
        kinds = {speech.kind for witness in self.pieces for speech in witness.locator.speeches}
        commentators = [] if voice == "mixed" and "later" in kinds else commentators
        # A paraphrase says in its own words whose words they are.
        documents = [] if self.is_paraphrased else self.documents
        remarks = (
            say("documents", documents=documents, book=self.book)
            or say("judged", speaker=self.speaker if voice != "note" else None),
            say("attribution", voice=voice, commentators=commentators, speaker=self.speaker),
            say("notes_omitted") if any(o.kind == "note" for o in self.omissions) else "",
            say("punctuation_added") if self.punctuated else "",
        )
        said = filter(None, remarks)
        return [say("of_a_paraphrase", remark=r) for r in said] if self.is_paraphrased else [*said]

    @cached_property
    def paths(self) -> list[tuple[int, str]]:
        """Each 篇 that the words touch, under all of its headings, with the offset where it starts."""
        marks = (
            (at + a, title) for at, w in self.with_offsets() for a, title in w.locator.chapters
        )
        starts = [next(group) for _, group in groupby(marks, key=lambda mark: mark[1])]
        ends = [start for start, _ in starts[1:]] + [len(joined_text(self.run))]
        touched = [
            (start, title)
            for (start, title), end in zip(starts, ends, strict=True)
            if title and self._touches(start, end)
        ]
        outers = {title.rpartition(LEVELS)[0] for _, title in touched}
        return [(start, title) for start, title in touched if title not in outers]

    @property
    def chapters(self) -> list[tuple[int, str]]:
        """The same as they are cited: 包拯傳, without the 列傳第七十五 above it."""
        return [(start, _as_cited(path)) for start, path in self.paths]

    @property
    def position(self) -> str:
        """卷 and 篇, as far as they are known."""
        titles = tuple(title for _, title in self.chapters)
        return _say_again(
            "position", part=self.locator.part, division=self.locator.division, chapters=titles
        )

    @property
    def page_range(self) -> tuple[str, str]:
        """Blank where either end is unknown."""
        first, last = self.locator.page, self.pieces[-1].locator.page
        return (first.split("-")[0], last.split("-")[-1]) if first and last else ("", "")

    @property
    def pages(self) -> str:
        return _say_again("pages", pagination=self.locator.pagination, ends=self.page_range)

    def by_voice(self, words: str) -> Iterator[tuple[bool, str]]:
        """Cut words that were found here into stretches, each with whether it is of a note."""
        rest = list(self._kept(self.text))[::-1]
        flags, inside = [], False
        for character in words:
            while rest and _is_left_out(rest[-1][0], character):
                rest.pop()
            if rest and rest[-1][0] == character:
                flags.append(rest.pop()[1])
                inside = flags[-1] and character != "）"
            else:  # an added mark goes with the words before it
                flags.append(inside)
        for noted, pairs in groupby(zip(flags, words, strict=True), key=lambda pair: pair[0]):
            yield noted, "".join(character for _, character in pairs)

    def _touches(self, start: int, end: int) -> bool:
        return self.span is None or (start < self.span.stop and self.span.start < end)


@lru_cache(maxsize=4096)
def _as_cited(path: str) -> str:
    return _SERIAL.sub("", path)


def _is_left_out(printed: str, quoted: str) -> bool:
    return printed != quoted and (
        printed in QUOTATION_MARKS or (printed in "（）" and is_word(quoted))
    )


def edition_name(book: Book, tag: str) -> str:
    return book.edition or _say_again("edition", tag=tag)


def place_on(shelf: "Shelf", match: "Match") -> Place:
    """Where a match in the index stands."""
    pages, _ = shelf.run(match.page, 0, match.end)
    book, index = shelf.book_at(match.page), shelf.index
    run = [
        Witness(text=index.text(n), locator=index.locator(n), book=book, previous=None, records=[])
        for n in pages
    ]
    return Place(run, slice(match.start, match.end))
