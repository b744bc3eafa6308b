"""Check the form of the finished docx."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from lxml.etree import _Element

from pipeline.contracts.phrasebook import Phrasebook
from pipeline.manuscript import typography as styles
from pipeline.manuscript.audit import letters
from pipeline.manuscript.layout import CIRCLED, chinese_runs
from pipeline.manuscript.paper import Paper
from pipeline.manuscript.readback import PrintedDocument
from pipeline.manuscript.references import csl_items
from pipeline.manuscript.wordml import footnote_parts, setting, styles_by_name, text_of
from pipeline.text.folding import fold
from pipeline.text.han import NUMERAL, count_as_word_does, value_of

say = Phrasebook("manuscript/wording")

_HEADING_NUMBER = re.compile(f"第({NUMERAL})[章节節]|({NUMERAL})、|[（(]({NUMERAL})[）)]")
_POINTER = re.compile(r"^同上|同注|同前注|[见同]前?注 ?[\d①-⑳]|^同 ?\d|\bibid\b", re.IGNORECASE)


def check_text(
    document: PrintedDocument, paper: Paper, *, gb_style: bool
) -> dict[str, bool | None]:
    """Name each check with whether it passed, or with None if it does not apply."""
    body = document.docx.element.body
    calls = [call.get(qn("w:id")) for call in body.iter(qn("w:footnoteReference"))]
    entries = [paragraph.text for paragraph in document.in_style(styles.REFERENCE)]
    titles = [item["title"] for item in csl_items(paper.places, paper.works)]
    front = [fold(p.text) for p in document.in_style(styles.ABSTRACT, styles.ENGLISH_ABSTRACT)]
    headings = [
        (int(p.style[-1]), p.text)
        for p in document.paragraphs
        if re.fullmatch(r"Heading \d", p.style)
    ]
    levels = [0, *(level for level, _ in headings)]
    prose = [p.text for p in document.paragraphs if p.style != styles.QUOTATION]
    parts = [document.docx.part, *footnote_parts(document.docx)]
    return {
        "abstracts": all(
            any(text.startswith(label) and text.removeprefix(label).strip() for text in front)
            for label in (say("abstract"), say("keywords"), "Abstract:", "Keywords:")
        ),
        "footnotes": sorted(calls) == sorted(document.footnotes)
        and all(text_of(note).strip() for note in document.footnotes.values()),
        "blocks_cited": all(
            paragraph.citations for paragraph in document.in_style(styles.QUOTATION)
        ),
        "pointers": not any(_POINTER.search(note.text.strip()) for note in document.notes),
        "references": len(entries) == len(titles)
        and all(any(letters(title) in letters(entry) for entry in entries) for title in titles),
        "numbering": all(
            re.match(rf"\[{n}\].*\[[A-Z/]+\]", entry) for n, entry in enumerate(entries, start=1)
        )
        if gb_style
        else None,
        "headings": all(lower <= upper + 1 for upper, lower in pairwise(levels)),
        "heading_numbers": all(_numbered_in_order(headings)),
        "residue": not any(re.search(r"\[[@^]|⟦", text) for text in prose),
        "links": not any(relation.is_external for part in parts for relation in part.rels.values()),
    }


def check_typography(document: PrintedDocument) -> dict[str, bool]:
    section = document.docx.sections[0]
    size = [round(side.mm) for side in (section.page_width, section.page_height) if side]
    margins = (RELATIONSHIP_TYPE.FOOTER, RELATIONSHIP_TYPE.HEADER)
    relations = document.docx.part.rels.values()
    by_name = styles_by_name(document.docx)
    used = {paragraph.style for paragraph in document.paragraphs}

    def look(name: str, path: str, attribute: str) -> str:
        style = by_name.get(name)
        for _ in by_name:  # no further than there are styles, should they be based on each other
            if style is None or (value := setting(style.element, path, attribute)):
                return "" if style is None else str(value)
            style = style.base_style
        return ""

    def set_in(font: str, *names: str) -> bool:
        return all(
            look(name, "rPr/rFonts", "eastAsia") == font for name in used.intersection(names)
        )

    # LibreOffice saves the indent in twips alone, and the size in half points.
    twips = look(styles.BODY, "pPr/ind", "firstLine")
    in_twips = twips.isdecimal() and str(int(twips) // 20) == look(styles.BODY, "rPr/sz", "val")
    is_indented = in_twips or look(styles.BODY, "pPr/ind", "firstLineChars") == "200"
    roots: list[_Element] = [document.docx.element, *document.footnotes.values()]
    return {
        "a4": size == [210, 297],
        "body": set_in(styles.SONG, styles.BODY, styles.FIRST_PARAGRAPH) and is_indented,
        "heading_font": set_in(styles.HEI, "Heading 1", "Heading 2", "Heading 3"),
        "quotation_font": set_in(styles.KAI, styles.QUOTATION)
        and look(styles.QUOTATION, "pPr/ind", "left") not in ("", "0"),
        "note_numbers": setting(section._sectPr, "footnotePr/numFmt")
        in (CIRCLED, "decimalEnclosedCircle")
        and setting(section._sectPr, "footnotePr/numRestart") == "eachPage",
        "page_numbers": any(
            b"PAGE" in r.target_part.blob for r in relations if r.reltype in margins
        ),
        "marks": all(
            setting(run, "rPr/rFonts", "hint") == "eastAsia"
            for root in roots
            for run in chinese_runs(root)
        ),
    }


def length_of(document: PrintedDocument) -> int:
    """Of the text with its quotations."""
    text = "\n".join(
        p.text for p in document.in_style(styles.BODY, styles.FIRST_PARAGRAPH, styles.QUOTATION)
    )
    return count_as_word_does(text)


def _numbered_in_order(headings: list[tuple[int, str]]) -> Iterator[bool]:
    counts: Counter[int] = Counter()
    for level, text in headings:
        counts = Counter({upper: count for upper, count in counts.items() if upper <= level})
        if match := _HEADING_NUMBER.match(text):
            counts[level] += 1
            yield value_of("".join(match.groups(""))) == counts[level]
