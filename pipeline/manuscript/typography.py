"""Give pandoc's docx the look of a Chinese journal, all through named styles."""

import io
import zipfile
from datetime import UTC, datetime
from typing import NamedTuple

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH as ALIGN
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Mm

from pipeline.contracts.files import zip_entry

TITLE = "Title"
ENGLISH_TITLE = "Subtitle"
ABSTRACT = "Abstract"
QUOTATION = "Block Text"
REFERENCE = "Bibliography"
OWN_NOTE = "Author Note"
LABEL = "Label"
NOTE = "Interlinear Note"

A4 = (Mm(210), Mm(297))

_SONG, _HEI, _KAI, _LATIN = "宋体", "黑体", "楷体", "Times New Roman"
_EPOCH = datetime(1980, 1, 1, tzinfo=UTC)


class _Look(NamedTuple):
    """Sizes and spaces are in points, indents in characters."""

    font: str
    size: float
    align: str = "both"
    first_line: int = 0
    left: int = 0
    right: int = 0
    before: int = 0
    after: int = 0
    leading: float = 1.25
    outline_level: int | None = None


_BODY = _Look(_SONG, 12, first_line=2)
_PARAGRAPHS = {
    "Normal": _Look(_SONG, 12),
    "Body Text": _BODY,
    "First Paragraph": _BODY,
    TITLE: _Look(_HEI, 18, "center", before=24, after=18),
    ENGLISH_TITLE: _Look(_HEI, 13, "center", before=16, after=6, leading=1),
    ABSTRACT: _Look(_KAI, 10.5, left=2, right=2, after=3, leading=1.15),
    "Heading 1": _Look(_HEI, 15, "center", before=22, after=12, outline_level=0),
    "Heading 2": _Look(_HEI, 13, "left", before=14, after=6, outline_level=1),
    "Heading 3": _Look(_HEI, 12, "left", first_line=2, before=8, after=4, outline_level=2),
    QUOTATION: _Look(_KAI, 11, first_line=2, left=2, before=4, after=4),
    "Footnote Text": _Look(_SONG, 9, "left", leading=1),
    OWN_NOTE: _Look(_SONG, 9, "left", leading=1),
    REFERENCE: _Look(_SONG, 10.5, "left", first_line=-2, left=2),
}
_CHARACTERS = {LABEL: (_HEI, 10.5), NOTE: (_SONG, 8.5)}


def dress(plain: bytes, title: str) -> bytes:
    """Restyle the document, and save it with nothing in it that varies between runs."""
    document = docx.Document(io.BytesIO(plain))
    for style in document.styles:
        # pandoc capitalises some names that Word knows in lower case.
        name = style.name.title()
        if look := _PARAGRAPHS.get(name):
            _restyle(style.element, _paragraph_xml(look), _font_xml(look.font, look.size))
        elif font := _CHARACTERS.get(name):
            _restyle(style.element, _font_xml(*font))
    _lay_out_pages(document)
    document.core_properties.title = title[:255]
    document.core_properties.created = document.core_properties.modified = _EPOCH
    saved = io.BytesIO()
    document.save(saved)
    return _rezip(saved)


def _element(name: str, content: str = "", attributes: str = "") -> BaseOxmlElement:
    return parse_xml(f"<w:{name} {nsdecls('w')} {attributes}>{content}</w:{name}>")


def _restyle(style: BaseOxmlElement, *properties: BaseOxmlElement) -> None:
    for old in style.xpath("w:pPr | w:rPr"):
        style.remove(old)
    style.extend(properties)


def _font_xml(font: str, size: float) -> BaseOxmlElement:
    # The hint gives quotation marks, which both scripts share, to the Chinese font.
    return _element(
        "rPr",
        f'<w:rFonts w:hint="eastAsia" w:ascii="{_LATIN}" w:hAnsi="{_LATIN}" w:eastAsia="{font}"/>'
        f'<w:sz w:val="{size * 2:.0f}"/><w:lang w:val="en-US" w:eastAsia="zh-CN"/>',
    )


def _paragraph_xml(look: _Look) -> BaseOxmlElement:
    def twips(characters: int) -> str:
        return f"{characters * look.size * 20:.0f}"

    # Word reads a first-line indent in characters, LibreOffice in twips.
    first_line = (
        f'w:hanging="{twips(-look.first_line)}"'
        if look.first_line < 0
        else f'w:firstLineChars="{look.first_line * 100}" w:firstLine="{twips(look.first_line)}"'
    )
    is_heading = look.outline_level is not None
    return _element(
        "pPr",
        "<w:keepNext/>"
        * is_heading
        + f'<w:spacing w:before="{look.before * 20}" w:after="{look.after * 20}" '
        f'w:line="{look.leading * 240:.0f}" w:lineRule="auto"/>'
        f'<w:ind w:left="{twips(look.left)}" w:right="{twips(look.right)}" {first_line}/>'
        f'<w:jc w:val="{look.align}"/>'
        + f'<w:outlineLvl w:val="{look.outline_level}"/>'
        * is_heading,
    )


def _lay_out_pages(document: Document) -> None:
    section = document.sections[0]
    section.page_width, section.page_height = A4
    section.top_margin = section.bottom_margin = Mm(25)
    section.left_margin = section.right_margin = Mm(30)
    section.header_distance = section.footer_distance = Mm(15)
    section.gutter = Mm(0)

    footer = section.footer.paragraphs[0]
    footer.style, footer.alignment = document.styles["Footnote Text"], ALIGN.CENTER
    footer._p.append(_element("fldSimple", "<w:r><w:t>1</w:t></w:r>", 'w:instr="PAGE"'))

    properties = section._sectPr
    for old in properties.findall(qn("w:footnotePr")):
        properties.remove(old)
    numbering = '<w:numFmt w:val="decimalEnclosedCircleChinese"/><w:numRestart w:val="eachPage"/>'
    properties.xpath("w:footerReference")[-1].addnext(_element("footnotePr", numbering))


def _rezip(saved: io.BytesIO) -> bytes:
    result = io.BytesIO()
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(result, "w") as target:
        for name in sorted(source.namelist()):
            target.writestr(zip_entry(name), source.read(name))
    return result.getvalue()
