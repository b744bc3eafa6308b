"""Follow each quotation and footnote of the finished docx to its source, as a referee would."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from pipeline.contracts.base import Model
from pipeline.manuscript.csl import OTHER
from pipeline.manuscript.finding import find
from pipeline.manuscript.paper import Paper
from pipeline.manuscript.places import Place
from pipeline.manuscript.readback import CALL, Printed, PrintedDocument
from pipeline.manuscript.references import pinpoint, pinpoints
from pipeline.manuscript.typography import METHOD, QUOTATION, REFERENCE
from pipeline.screening.evidence import joined_text, runs
from pipeline.text.folding import fold
from pipeline.text.han import count_han
from pipeline.text.quotations import only_words, without_notes

LONG_SPAN = 8
"""From this many Han characters or English words, a span in “ ” looks like a quotation.

So does a shorter one with a footnote straight after it.
"""

_INLINE = re.compile(
    f"「(?P<words>[^「」]*)」(?:[。，；！？]?(?P<call>{CALL}))?|(?P<stray>[「」].{{0,20}})"
)
_CHECKED = re.compile(f"「[^「」]*」(?:[。，；！？]?({CALL}))?")
_TAKEN = "\x01"
"""Follows a call that belongs to words in 「」."""
# The footnote of a span is the one straight after it, or else the next in its sentence.
_ITS_CALL = f"(?=(?:(?P<gap>[^。！？{CALL}]*[。！？]?)(?P<call>{CALL})(?!{_TAKEN}))?)"
_IN_OTHER_MARKS = [
    re.compile(f"{opening}(?P<words>[^{opening}{closing}]*){closing}{_ITS_CALL}")
    for opening, closing in ("“”", "『』", "‘’", "〝〞", "｢｣", "﹁﹂")
]
_IN_ODD_MARKS = re.compile(f'[“”"＂『](?P<words>[^“”"＂{CALL}]*)[“”"＂]?{_ITS_CALL}')
"""What is left then: straight marks, and those typed the wrong way round or never closed."""

LEAD = 16


class _Quoted(NamedTuple):
    words: str
    is_block: bool
    citation: str | None


@dataclass
class QuotationAudit:
    blocks: int = 0
    inline: int = 0
    characters: int = 0
    """These three count what was compared with a source."""
    faults: list[str] = field(default_factory=list)
    """Quotations that differ from the place that their footnote names, or that have no footnote."""
    unchecked: list[tuple[str, str]] = field(default_factory=list)
    """Quotations from works of the library, whose text is not at hand, each with its citation."""
    unverified: list[str] = field(default_factory=list)
    """Long spans in “ ” that are not in the source cited, or in any if none is."""
    loose: list[str] = field(default_factory=list)
    """Long spans in “ ” that a source holds, script and punctuation aside."""
    missing: int = 0
    """How many of the text's quotations are not set as quotations in the docx."""


def audit_quotations(document: PrintedDocument, paper: Paper) -> QuotationAudit:
    referee, audit = _QuotationFinder(paper, _said_once(document)), QuotationAudit()
    printed = [p for p in (*document.paragraphs, *document.notes) if p.style != REFERENCE]
    quotations = [quoted for paragraph in printed for quoted in referee.quotations(paragraph)]
    for quoted in quotations:
        if referee.is_from_library(quoted):
            audit.unchecked.append((quoted.words, quoted.citation or ""))
            continue
        audit.blocks += quoted.is_block
        audit.inline += not quoted.is_block
        audit.characters += len(quoted.words)
        if not referee.holds(quoted):
            audit.faults.append(quoted.words)
    for span in dict.fromkeys(
        span for paragraph in printed for span in referee.long_spans(paragraph)
    ):
        if span.citation and referee.names_only_a_work(span.citation):
            audit.unchecked.append((span.words, span.citation))
        else:
            (audit.loose if referee.finds(span) else audit.unverified).append(span.words)
    expected = sum(citation.cited.words is not None for citation in paper.citations)
    audit.missing = max(0, expected - len(quotations))
    return audit


def letters(text: str) -> str:
    """A citation style may change the capitals and punctuation of a title, and a paper its script."""
    return fold("".join(filter(str.isalnum, re.sub("</?[a-z]+[^>]*>", "", text).casefold())))


def names(citation: str, place: Place) -> bool:
    """Another's style may give a number or a year in place of the title."""
    if place.page_range[0].lstrip("0").rstrip("abc") not in citation:  # only to save time
        return False
    has_title = letters(place.title) in letters(citation)
    if place.book.work:  # a style that names no title leaves only the pages to go by
        pages = r"\W+".join(map(re.escape, dict.fromkeys(place.page_range)))
        return bool(re.search(rf"(?<![\d—–-]){pages}(?![\d—–-])", citation)) and (
            has_title or any(letters(p.name) in letters(citation) for p in place.book.authors)
        )
    return any(
        letters(locator) in letters(citation)
        and re.search(rf"{_loosely(fold(suffix))}(?![\da-z—–-])", fold(citation))
        for locator, suffix in (pinpoints(place) if has_title else [pinpoint(place, OTHER)])
    )


def _loosely(suffix: str) -> str:
    return r"\W*".join(map(re.escape, re.findall(r"\w+", suffix)))


def _said_once(document: PrintedDocument) -> str:
    """An article says in its statement of method, and not in each note, that punctuation is added."""
    return "".join(paragraph.text for paragraph in document.in_style(METHOD))


def _bare(text: str) -> str:
    return fold(only_words(text))


@dataclass(frozen=True)
class _QuotationFinder:
    paper: Paper
    statement: str

    def quotations(self, paragraph: Printed) -> Iterator[_Quoted]:
        if paragraph.style.endswith(QUOTATION):
            if (words := paragraph.text.replace(CALL, "")).strip():
                yield _Quoted(words, True, "".join(paragraph.citations[-1:]))
            return
        for match in _INLINE.finditer(paragraph.text):
            quoted = _spanned(match, paragraph)
            if quoted.citation or match["stray"] or quoted.words not in self._words_in_titles:
                yield quoted

    def long_spans(self, paragraph: Printed) -> Iterator[_Quoted]:
        if paragraph.style.endswith(QUOTATION):
            return
        text = _CHECKED.sub(lambda match: CALL + _TAKEN if match[1] else "", paragraph.text)
        matches = [match for marks in _IN_OTHER_MARKS for match in marks.finditer(text)]
        rest = re.sub(
            "“[^“”]*”|『[^『』]*』", lambda match: re.sub(f"[^{CALL}]", " ", match[0]), text
        )
        for match in (*matches, *_IN_ODD_MARKS.finditer(rest)):
            span = _spanned(match, paragraph._replace(text=text))
            size = max(count_han(span.words), len(span.words.split()))
            is_cited = span.citation and len(match["gap"]) <= 1 and size > 0
            if (is_cited or size >= LONG_SPAN) and letters(span.words) not in self._titles:
                yield span

    def holds(self, quoted: _Quoted) -> bool:
        citation = quoted.citation or ""
        said = fold(citation + self.statement if self.paper.article else citation)
        # The places that the text gave these very words come first, and nearly always settle it.
        own = self._by_words.get(quoted.words, [])
        for number, place in enumerate(chain(own, self.paper.places)):
            # What was whole in the draft may not be cut down in Word.
            is_abridged = bool(place.omissions) or number < len(own)
            found = names(citation, place) and find(
                quoted.words, place.pieces, inline=not quoted.is_block, abridged=is_abridged
            )
            if (
                found
                and all(fold(remark) in said for remark in found.remarks)
                and not (quoted.is_block and found.span and not place.span)
            ):
                return True
        return False

    def is_from_library(self, quoted: _Quoted) -> bool:
        return bool(quoted.citation) and (
            self._by_words.get(quoted.words) == [] or self.names_only_a_work(quoted.citation or "")
        )

    def names_only_a_work(self, citation: str) -> bool:
        titles = (letters(work.title) for work in self.paper.works)
        return any(title in letters(citation) for title in titles) and not self._named(citation)

    def finds(self, span: _Quoted) -> bool:
        named = self._named(span.citation) if span.citation else []
        return _bare(span.words) in (_searchable(joined_text(p.run) for p in named) or self._corpus)

    def _named(self, citation: str) -> list[Place]:
        return [place for place in self.paper.places if names(citation, place)]

    @cached_property
    def _by_words(self) -> dict[str | None, list[Place]]:
        places: defaultdict[str | None, list[Place]] = defaultdict(list)
        for citation in self.paper.citations:
            places[citation.cited.words] += citation.places
        return places

    @cached_property
    def _corpus(self) -> str:
        return _searchable(map(joined_text, runs(self.paper.evidence.by_id.values())))

    @cached_property
    def _bibliographic(self) -> set[str]:
        """Titles, whose quotation marks mark no quotation of ours."""
        works = (str(value) for work in self.paper.works for value in work.csl.values())
        return {
            *works,
            *(text for p in self.paper.places for text in (p.title, p.position, p.edition)),
        }

    @cached_property
    def _titles(self) -> str:
        return "\n".join(map(letters, self._bibliographic))

    @cached_property
    def _words_in_titles(self) -> set[str]:
        return {
            words for text in self._bibliographic for words in re.findall("「([^「」]*)」", text)
        }


def _spanned(match: re.Match[str], paragraph: Printed) -> _Quoted:
    citation = None
    if match["call"]:
        citation = paragraph.citations[paragraph.text.count(CALL, 0, match.start("call"))]
    words = match[0] if match["words"] is None else match["words"]
    return _Quoted(re.sub(f"[{CALL}{_TAKEN}]", "", words), False, citation)


def _searchable(texts: Iterator[str]) -> str:
    return "\n".join(_bare(form) for text in texts for form in (text, without_notes(text)))


class Footnote(Model):
    number: int
    """Counted through the whole document."""
    heading: str
    words: str
    """The last words before its call."""
    text: str
    piece_ids: list[str]


def footnotes_of(document: PrintedDocument, paper: Paper) -> list[Footnote]:
    due = deque(citation.places for citation in paper.citations if citation.places)

    def places_named(text: str) -> list[Place]:
        """Nearly always those of the text's next citation, which spares a search."""
        if due and all(names(text, place) for place in due[0]):
            return due.popleft()
        return [place for place in paper.places if names(text, place)]

    return [
        Footnote(
            number=number,
            heading=heading,
            words=words,
            text=text,
            piece_ids=list(
                dict.fromkeys(i for place in places_named(text) for i in place.piece_ids)
            ),
        )
        for number, (heading, words, text) in enumerate(_calls(document), start=1)
    ]


def _calls(document: PrintedDocument) -> Iterator[tuple[str, str, str]]:
    heading = ""
    for style, text, citations in document.paragraphs:
        if style.startswith("Heading"):
            heading = text.replace(CALL, "")
        for before, citation in zip(text.split(CALL), citations, strict=False):
            yield heading, before[-LEAD:], citation
