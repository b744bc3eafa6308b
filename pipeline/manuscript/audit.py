"""Check the finished docx: its quotations against their sources, and its form."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from pipeline.contracts.evidence import Evidence, joined_text, runs
from pipeline.manuscript.places import Place
from pipeline.manuscript.quotations import is_faithful
from pipeline.manuscript.readback import NOTE_MARK, PrintedDocument
from pipeline.manuscript.references import reference_key
from pipeline.manuscript.typography import ABSTRACT, QUOTATION, REFERENCE
from pipeline.templating import Phrasebook
from pipeline.text.folding import fold
from pipeline.text.han import HAN_RUN, count_han

say = Phrasebook("paper")

LONG_SPAN = 8
"""From this many Han characters, words in “ ” look like a quotation rather than a term."""

_INLINE = re.compile(f"「([^「」]*)」({NOTE_MARK}?)")
_IN_DOUBLE_QUOTES = re.compile("“([^“”]*)”")
_PAGES_IN_NOTE = re.compile(r"(?:: |：)([^:;：；.)]+)(?=[;；.)])")


class _Quoted(NamedTuple):
    words: str
    is_block: bool
    footnote: str


@dataclass(frozen=True)
class QuotationAudit:
    blocks: int
    inline: int
    characters: int
    faults: list[str]
    """Quotations that differ from the place their footnote names, or that have no footnote."""
    unverified: list[str]
    """Long spans in “ ” that no piece of the final corpus holds."""


def audit_quotations(
    document: PrintedDocument, places: Sequence[Place], evidence: Evidence
) -> QuotationAudit:
    """Follow each footnote to its source, as a referee would, and compare the words."""
    by_pages = defaultdict(list)
    for place in places:
        by_pages[place.pages].append(place)

    def holds(quoted: _Quoted) -> bool:
        return any(
            _names(quoted.footnote, place)
            and is_faithful(quoted.words, place.run, whole=quoted.is_block)
            for pages in _PAGES_IN_NOTE.findall(quoted.footnote)
            for place in by_pages[pages]
        )

    found = list(_quotations(document))
    blocks = sum(quoted.is_block for quoted in found)
    return QuotationAudit(
        blocks=blocks,
        inline=len(found) - blocks,
        characters=sum(len(quoted.words) for quoted in found),
        faults=[quoted.words for quoted in found if not holds(quoted)],
        unverified=_unverified(document, evidence),
    )


def footnotes_on(document: PrintedDocument, places: Sequence[Place]) -> dict[int, str]:
    """Find the footnotes that name any of the places, numbered through the whole document."""
    calls = (note_id for paragraph in document.paragraphs for note_id in paragraph.note_ids)
    notes = enumerate((document.footnotes.get(note_id, "") for note_id in calls), start=1)
    return {number: note for number, note in notes if any(_names(note, p) for p in places)}


def _names(footnote: str, place: Place) -> bool:
    return _mentions(
        footnote, place.title, place.position
    ) and place.pages in _PAGES_IN_NOTE.findall(footnote)


def _mentions(text: str, *names: str) -> bool:
    """A citation style may change the capitals and punctuation of a title."""

    def letters(words: str) -> str:
        return "".join(filter(str.isalnum, words.casefold()))

    return all(letters(name) in letters(text) for name in names)


def _quotations(document: PrintedDocument) -> Iterator[_Quoted]:
    for style, text, note_ids in document.paragraphs:
        notes = [document.footnotes.get(note_id, "") for note_id in note_ids]
        if style == QUOTATION:
            yield _Quoted(text.replace(NOTE_MARK, ""), True, "".join(notes[-1:]))
            continue
        for match in _INLINE.finditer(text):
            note = notes[text.count(NOTE_MARK, 0, match.end(1))] if match[2] else ""
            yield _Quoted(match[1], False, note)
    for note in document.own_notes:  # there the citation follows the words, in the note itself
        yield from (_Quoted(m[1], False, note[m.end() :]) for m in _INLINE.finditer(note))


def _unverified(document: PrintedDocument, evidence: Evidence) -> list[str]:
    def bare(text: str) -> str:
        return fold("".join(HAN_RUN.findall(text)))

    sources = "\n".join(bare(joined_text(run)) for run in runs(evidence.witnesses))
    prose = (p.text.replace(NOTE_MARK, "") for p in document.paragraphs if p.style != QUOTATION)
    spans = dict.fromkeys(span for text in prose for span in _IN_DOUBLE_QUOTES.findall(text))
    return [span for span in spans if count_han(span) >= LONG_SPAN and bare(span) not in sources]


def audit_format(document: PrintedDocument, places: Sequence[Place]) -> dict[str, bool]:
    calls = [note_id for paragraph in document.paragraphs for note_id in paragraph.note_ids]
    entries = [paragraph.text for paragraph in document.in_style(REFERENCE)]
    cited = {reference_key(place): place for place in places}.values()
    front = [paragraph.text for paragraph in document.in_style(ABSTRACT)]
    levels = [int(p.style[-1]) for p in document.paragraphs if re.fullmatch(r"Heading \d", p.style)]
    prose = [p.text for p in document.paragraphs if p.style != QUOTATION]
    return {
        "a4": document.page_size_mm == (210, 297),
        "abstracts": all(
            any(text.startswith(label) and text.removeprefix(label).strip() for text in front)
            for label in (say("abstract"), say("keywords"), "Abstract:", "Keywords:")
        ),
        "footnotes": sorted(calls) == sorted(document.footnotes)
        and all(document.footnotes.values()),
        "blocks_cited": all(paragraph.note_ids for paragraph in document.in_style(QUOTATION)),
        "references": len(entries) == len(cited)
        and all(any(_mentions(entry, p.title, p.edition) for entry in entries) for p in cited),
        "numbering": all(
            re.match(rf"\[{number}\].*\[[A-Z/]+\]", entry)
            for number, entry in enumerate(entries, start=1)
        ),
        "headings": all(lower <= upper + 1 for upper, lower in pairwise([0, *levels])),
        "residue": not any(re.search(r"\[[@^]|⟦", text) for text in prose),
    }
