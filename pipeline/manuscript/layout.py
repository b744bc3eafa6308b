"""Give pandoc's docx its styles, pages and table of contents, with nothing that varies between runs."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Self, cast
from xml.sax.saxutils import escape

import docx
from docx.document import Document
from docx.oxml.ns import qn
from docx.oxml.text.run import CT_R
from docx.shared import Mm
from lxml.etree import LxmlError, _Element

from pipeline.contracts.editions import ReadingRule, ReadingRules
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import rezipped
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.manuscript.chart import Chart, draw
from pipeline.manuscript.files import MANUSCRIPT
from pipeline.manuscript.typography import (
    CAPTION,
    CONTENTS,
    ENGLISH_ABSTRACT,
    OF_FIGURES,
    PAGE_NUMBER,
    QUOTATION,
    SONG_EXTENDED,
    set_styles,
)
from pipeline.manuscript.wordml import (
    STAMP,
    editing_footnotes,
    element,
    setting,
    style_names,
    text_of,
)
from pipeline.text.han import HAN_RUN, NUMERAL

say = Phrasebook("manuscript/wording")

CIRCLED = "decimalEnclosedCircleChinese"

_EPOCH = datetime(1980, 1, 1, tzinfo=UTC)
_SHARED_MARKS = re.compile("[“”‘’…—·]")

_BEYOND_BMP = re.compile("([\U00020000-\U0003ffff]+)")
_SCRIPTS = ("ascii", "hAnsi", "eastAsia")
_CAPTION = re.compile(rf"(?:表|Table) ?(?:\d+|{NUMERAL})[\s：:.．、][^。]+")
_BODY_STYLES = ("BodyText", "FirstParagraph")
_AFTER_COMPAT = (
    *("w:docVars", "w:rsids", "m:mathPr", "w:attachedSchema", "w:themeFontLang"),
    *("w:clrSchemeMapping", "w:shapeDefaults", "w:decimalSymbol", "w:listSeparator"),
)
"""The settings have a fixed order, and Word refuses a file that breaks it."""

_DEPTH = 2
_FIRST_BOOKMARK = 900_000
"""Above the ids that pandoc gives."""
_END = '<w:r><w:fldChar w:fldCharType="end"/></w:r>'


@dataclass(frozen=True)
class Template:
    """The user's reference docx."""

    path: Path
    styles: frozenset[str]

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            document = docx.Document(io.BytesIO(MANUSCRIPT.read(path)))
        except (ValueError, KeyError, LxmlError, zipfile.BadZipFile):
            raise KaojuError(
                "this is not a whole Word document", "save it again as .docx.", path
            ) from None
        return cls(path, frozenset(style_names(document).values()))


def finish(
    plain: bytes,
    title: str,
    author: str,
    template: Template | None,
    toc: bool,
    rules: ReadingRules,
    chart: Callable[[], Chart],
    stamp: str,
) -> bytes:
    """A template keeps its own styles and pages, and is given only what it lacks."""
    document, is_journal = docx.Document(io.BytesIO(plain)), ReadingRule.JOURNAL_LAYOUT in rules
    leave = template.styles if template else ()
    style_ids = set_styles(document, leave, without=() if is_journal else OF_FIGURES)
    if not template:
        _set_page(document)
    _number_pages(document, style_ids[PAGE_NUMBER])
    _number_footnotes(document)
    if toc:
        add_contents(document, style_ids)
    _keep_leads_with_quotations(document, style_ids[QUOTATION])
    draw(chart, document)
    if is_journal:
        _stamp(document, stamp)
        _leave_compatibility_mode(document)
        _part_text_from_abstracts(document, style_ids[ENGLISH_ABSTRACT])
        if not template:
            _rule_tables(document, style_ids[CAPTION])
    with editing_footnotes(document) as footnotes:
        for root in (document.element, footnotes):
            _give_marks_to_chinese_font(root)
            if is_journal:
                _give_rare_characters_a_font(root)
        if not template:
            _lower_numbers(footnotes)

    return _saved(document, title, author)


def finish_plainly(plain: bytes, title: str) -> bytes:
    """For a document that goes with the paper."""
    document = docx.Document(io.BytesIO(plain))
    style_ids = set_styles(document, (), without=())
    _set_page(document)
    _number_pages(document, style_ids[PAGE_NUMBER])
    _leave_compatibility_mode(document)
    _give_marks_to_chinese_font(document.element)
    _give_rare_characters_a_font(document.element)
    return _saved(document, title, "")


def _stamp(document: Document, stamp: str) -> None:
    """At both ends, since either may be deleted. Word processors keep a bookmark, and do not show it."""
    paragraphs = document.paragraphs
    for number, paragraph in enumerate((paragraphs[0], paragraphs[-1]), start=1):
        mark = f'w:id="{_FIRST_BOOKMARK - number}"'
        paragraph._p.append(
            element("bookmarkStart", attributes=f'{mark} w:name="{STAMP}{number}_{stamp}"')
        )
        paragraph._p.append(element("bookmarkEnd", attributes=mark))


def _saved(document: Document, title: str, author: str) -> bytes:
    properties = document.core_properties
    properties.title, properties.author = title[:255], author[:255]
    properties.created = properties.modified = _EPOCH
    saved = io.BytesIO()
    document.save(saved)
    return rezipped(saved)


def chinese_runs(root: _Element) -> Iterator[_Element]:
    """The runs with marks that both scripts share, where those stand among Chinese."""
    for paragraph in root.iter(qn("w:p")):
        among_chinese = HAN_RUN.search(text_of(paragraph))
        for run in paragraph.iter(qn("w:r")):
            text = text_of(run)
            if _SHARED_MARKS.search(text) and (
                HAN_RUN.search(text) or (among_chinese and not re.search("[a-z]", text))
            ):
                yield run


def _give_marks_to_chinese_font(root: _Element) -> None:
    for run in chinese_runs(root):
        cast("CT_R", run).get_or_add_rPr().get_or_add_rFonts().set(qn("w:hint"), "eastAsia")


def _give_rare_characters_a_font(root: _Element) -> None:
    """Word has one Chinese font to a run, and 宋体 ends with the Basic Multilingual Plane."""
    for run in [*root.iter(qn("w:r"))]:
        stretches = _BEYOND_BMP.split(text_of(run))
        if len(stretches) == 1:
            continue
        for number, text in enumerate(stretches):
            if text:
                run.addprevious(part := cast("CT_R", deepcopy(run)))
                part.text = text
                if number % 2:
                    fonts = part.get_or_add_rPr().get_or_add_rFonts()
                    fonts.attrib.update({qn(f"w:{script}"): SONG_EXTENDED for script in _SCRIPTS})
        cast("_Element", run.getparent()).remove(run)


def _leave_compatibility_mode(document: Document) -> None:
    """Unless a template names a mode of its own."""
    settings = document.settings.element
    if not settings.xpath("w:compat"):
        settings.insert_element_before(element("compat"), *_AFTER_COMPAT)
    if not settings.xpath("w:compat/w:compatSetting[@w:name='compatibilityMode']"):
        mode = (
            'w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"'
        )
        settings.find(qn("w:compat")).append(element("compatSetting", attributes=mode))


def _rule_tables(document: Document, caption: str) -> None:
    """Make each a 三线表 of the page's width. A line such as 表1 … just above it is its caption."""

    def rule(side: str, eighths: int) -> str:
        return f'<w:{side} w:val="single" w:sz="{eighths}" w:space="0" w:color="auto"/>'

    for table in document.tables:
        properties = table._tbl.tblPr
        for old in properties.xpath("w:tblW | w:tblBorders"):
            properties.remove(old)
        for new, successors in (
            (element("tblBorders", rule("top", 12) + rule("bottom", 12)), ()),
            (element("tblW", attributes='w:type="pct" w:w="5000"'), ("w:jc", "w:tblBorders")),
        ):
            properties.insert_element_before(new, *successors, "w:tblLayout", "w:tblLook")
        for cell in table._tbl.xpath("w:tr[w:trPr/w:tblHeader]/w:tc"):
            cell.get_or_add_tcPr().append(element("tcBorders", rule("bottom", 6)))
        for above in table._tbl.xpath("preceding-sibling::*[1][self::w:p]"):
            if _CAPTION.fullmatch(text_of(above)) and above.style in _BODY_STYLES:
                above.style = caption


def _keep_leads_with_quotations(document: Document, quotation: str) -> None:
    for lead, following in pairwise(document.paragraphs):
        if setting(following._p, "pPr/pStyle") == quotation != setting(lead._p, "pPr/pStyle"):
            lead.paragraph_format.keep_with_next = True


def _part_text_from_abstracts(document: Document, abstract: str) -> None:
    """An article's introduction has no heading to do that."""
    for above, first in pairwise(document.paragraphs):
        if above._p.style == abstract and first._p.style in _BODY_STYLES:
            first.paragraph_format.space_before = Mm(8)


def _lower_numbers(footnotes: _Element) -> None:
    """At the foot of the page, ① stands on the line."""
    for number in footnotes.iter(qn("w:footnoteRef")):
        cast("CT_R", number.getparent()).style = None


def _set_page(document: Document) -> None:
    section = document.sections[0]
    section.page_width, section.page_height = Mm(210), Mm(297)
    section.top_margin = section.bottom_margin = Mm(25)
    section.left_margin = section.right_margin = Mm(30)
    section.header_distance = section.footer_distance = Mm(15)
    section.gutter = Mm(0)
    for old in section._sectPr.findall(qn("w:footnotePr")):
        section._sectPr.remove(old)


def _number_pages(document: Document, style_id: str) -> None:
    section = document.sections[0]
    if not section._sectPr.xpath("w:footerReference | w:headerReference"):
        paragraph = section.footer.paragraphs[0]._p
        paragraph.style = style_id
        paragraph.append(element("fldSimple", "<w:r><w:t>1</w:t></w:r>", 'w:instr="PAGE"'))


def _number_footnotes(document: Document) -> None:
    properties = document.sections[0]._sectPr
    if not properties.xpath("w:footnotePr"):
        numbering = f'<w:numFmt w:val="{CIRCLED}"/><w:numRestart w:val="eachPage"/>'
        last = properties.xpath("w:footerReference | w:headerReference")[-1]
        last.addnext(element("footnotePr", numbering))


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
