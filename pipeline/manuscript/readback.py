"""Read a finished docx as its reader will see it."""

import io
from dataclasses import dataclass
from typing import NamedTuple, Self

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from lxml.etree import _Element

from pipeline.manuscript.typography import OWN_NOTE

NOTE_MARK = "\x00"
"""Stands in a paragraph's text where a footnote is called."""


class Printed(NamedTuple):
    style: str
    text: str
    note_ids: list[str]


@dataclass(frozen=True)
class PrintedDocument:
    paragraphs: list[Printed]
    footnotes: dict[str, str]
    own_notes: list[str]
    """The footnotes that a person wrote."""
    page_size_mm: tuple[int, ...]

    @classmethod
    def read(cls, data: bytes) -> Self:
        document = docx.Document(io.BytesIO(data))
        names = {style.style_id: style.name.title() for style in document.styles}
        paragraphs = [
            Printed(
                names.get(paragraph.style, "Normal"),
                _text(paragraph),
                [call.get(qn("w:id")) for call in paragraph.iter(qn("w:footnoteReference"))],
            )
            for paragraph in document.element.body.iter(qn("w:p"))
        ]
        notes = [
            note
            for relation in document.part.rels.values()
            if relation.reltype == RELATIONSHIP_TYPE.FOOTNOTES
            for note in parse_xml(relation.target_part.blob)
            if not note.get(qn("w:type"))  # the others are separator lines
        ]
        footnotes = {note.get(qn("w:id"), ""): _text(note).strip() for note in notes}
        own_notes = [
            _text(note)
            for note in notes
            if any(names.get(s.get(qn("w:val"))) == OWN_NOTE for s in note.iter(qn("w:pStyle")))
        ]
        section = document.sections[0]
        size = (section.page_width, section.page_height)
        return cls(paragraphs, footnotes, own_notes, tuple(round(side.mm) for side in size if side))

    def in_style(self, style: str) -> list[Printed]:
        return [paragraph for paragraph in self.paragraphs if paragraph.style == style]


def _text(element: _Element) -> str:
    return "".join(
        node.text or "" if node.tag == qn("w:t") else NOTE_MARK
        for node in element.iter(qn("w:t"), qn("w:footnoteReference"))
    )
