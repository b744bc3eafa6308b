"""A table of contents: a real field, already filled in but for the page numbers."""

from xml.sax.saxutils import escape

from docx.document import Document
from docx.oxml.ns import qn

from pipeline.manuscript.typography import CONTENTS
from pipeline.manuscript.wordml import element, setting, text_of
from pipeline.templating import Phrasebook

say = Phrasebook("paper")

_DEPTH = 2
_FIRST_BOOKMARK = 900_000
"""Above the ids that pandoc gives."""
_END = '<w:r><w:fldChar w:fldCharType="end"/></w:r>'


def add_contents(document: Document, style_ids: dict[str, str]) -> None:
    levels = {style_ids[f"Heading {level}"]: level for level in range(1, _DEPTH + 1)}
    headings = [
        (paragraph, level)
        for paragraph in document.element.body.iterchildren(qn("w:p"))
        if (level := levels.get(setting(paragraph, "pPr/pStyle") or ""))
    ]

    def insert(style: str, runs: str) -> None:
        properties = f'<w:pPr><w:pStyle w:val="{escape(style_ids[style])}"/></w:pPr>'
        headings[0][0].addprevious(element("p", properties + runs))

    insert(CONTENTS, _run(say("contents")))
    for index, (heading, level) in enumerate(headings):
        number = _FIRST_BOOKMARK + index
        heading.insert(
            1, element("bookmarkStart", attributes=f'w:id="{number}" w:name="_Toc{number}"')
        )
        heading.append(element("bookmarkEnd", attributes=f'w:id="{number}"'))
        entry = [
            _field(rf'TOC \o "1-{_DEPTH}" \h') if index == 0 else "",
            _run(text_of(heading)),
            "<w:r><w:tab/></w:r>",
            rf'<w:fldSimple w:instr="PAGEREF _Toc{number} \h">{_run("-")}</w:fldSimple>',
            _END if index == len(headings) - 1 else "",
        ]
        insert(f"Toc {level}", "".join(entry))


def _run(text: str) -> str:
    return f'<w:r><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def _field(instruction: str) -> str:
    """Open a field. Only a word processor knows the pages, so it is asked to bring them up to date."""
    return (
        '<w:r><w:fldChar w:fldCharType="begin" w:dirty="true"/></w:r>'
        f'<w:r><w:instrText xml:space="preserve"> {instruction} </w:instrText></w:r>'
        '<w:r><w:fldChar w:fldCharType="separate"/></w:r>'
    )
