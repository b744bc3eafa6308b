"""Read anyone's paper as paragraphs, each with the notes that it calls."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from lxml.etree import _Element

from pipeline.contracts.editions import NEWEST_RULES
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import check_size, read_text
from pipeline.corpus.documents.paragraphs import as_seen, unwrap, without_radicals
from pipeline.manuscript.wordml import open_docx, setting, style_names
from pipeline.text.markdown import unescape

MAX_BYTES = 64 * 2**20
MAX_CHARACTERS = 2_000_000

_BLOCK_STYLE = re.compile("quot|block|引文|引用", re.IGNORECASE)
_NOT_SHOWN = {qn("w:rt"), qn("w:del"), qn("w:moveFrom")}
_CALLS = {qn("w:footnoteReference"): "footnote", qn("w:endnoteReference"): "endnote"}
_MARK = re.compile(r"\[\^[^\]\s]+\]|[①-⑳]|[\[［〔]\d{1,3}[\]］〕]")
_BARE_NUMBER = re.compile(
    r"(?:(?<=[”」。？！；，.])|(?<=\d )|^) ?(\d{1,3})(?!\d| ?[年月日页頁卷册世.%—-])", re.MULTILINE
)
_KEY = re.compile(r"\[-?@[^\]]*\]")


class Call(NamedTuple):
    offset: int
    note: str


@dataclass
class Paragraph:
    text: str
    is_block: bool = False
    """Whether it is set off as a quotation."""
    is_note: bool = False
    calls: list[Call] = field(default_factory=list)
    runs: list[tuple[int, _Element]] = field(default_factory=list)
    """In a docx, where each of its runs starts. For a note, it is the run that calls it."""


class Paper(NamedTuple):
    paragraphs: list[Paragraph]
    """Each note follows the paragraph that calls it."""
    docx: Document | None = None


def read_paper(path: Path) -> Paper:
    readers = {
        ".docx": _docx,
        ".pdf": _pdf,
        ".md": _markdown,
        ".markdown": _markdown,
        ".txt": _text,
    }
    if not (read := readers.get(path.suffix.lower())):
        raise KaojuError(
            "this kind of file cannot be checked", "save it as docx, md, txt or PDF.", path
        )
    check_size(path, MAX_BYTES)
    paper = read(path)
    if sum(len(paragraph.text) for paragraph in paper.paragraphs) > MAX_CHARACTERS:
        cause = f"the file has over {MAX_CHARACTERS:,} characters"
        raise KaojuError(cause, "check it a chapter at a time.", path)
    return paper


# Word


def _docx(path: Path) -> Paper:
    document = open_docx(path.read_bytes(), path)
    notes = dict(_notes(document))
    styles = style_names(document)
    paragraphs = (
        p
        for element in _shown(document.element.body, "p")
        for p in _printed(element, styles, notes)
    )
    return Paper(list(paragraphs), document)


def _notes(document: Document) -> Iterator[tuple[tuple[str, str], str]]:
    kinds = {RELATIONSHIP_TYPE.FOOTNOTES: "footnote", RELATIONSHIP_TYPE.ENDNOTES: "endnote"}
    for relation in document.part.rels.values():
        if kind := kinds.get(relation.reltype):
            for note in parse_xml(relation.target_part.blob):
                yield (kind, note.get(qn("w:id"), "")), "".join(map(_words, _shown(note, "r")))


def _shown(parent: _Element, name: str) -> Iterator[Any]:
    """Without phonetic guides, deleted text, and the second copy that Word keeps of a text box."""
    for element in parent.iter(qn(f"w:{name}")):
        tags = {str(ancestor.tag) for ancestor in element.iterancestors()}
        is_hidden = element.find(f"{qn('w:rPr')}/{qn('w:vanish')}") is not None
        if not (is_hidden or tags & _NOT_SHOWN or any(tag.endswith("}Fallback") for tag in tags)):
            yield element


def _words(run: _Element) -> str:
    return without_radicals("".join(node.text or "" for node in run.iterchildren(qn("w:t"))))


def _printed(
    element: _Element, styles: Mapping[str, str], notes: Mapping[tuple[str, str], str]
) -> Iterator[Paragraph]:
    style = styles.get(setting(element, "pPr/pStyle") or "", "")
    indents = (setting(element, "pPr/ind", name) or "" for name in ("left", "leftChars", "start"))
    is_indented = any(indent.isdecimal() and int(indent) >= 200 for indent in indents)
    paragraph, called = Paragraph("", is_block=is_indented or bool(_BLOCK_STYLE.search(style))), []
    for run in _shown(element, "r"):
        if next(run.iterancestors(qn("w:p"))) is element:
            paragraph.runs.append((len(paragraph.text), run))
            paragraph.text += _words(run)
            for call in run.iterchildren(*_CALLS):
                note = notes.get((_CALLS[call.tag], call.get(qn("w:id"), "")), "").strip()
                paragraph.calls.append(Call(len(paragraph.text), note))
                called.append(Paragraph(note, is_note=True, runs=[(0, run)]))
    yield from (paragraph, *called)


# Plain text, in which a note is a paragraph that opens with its mark


def _text(path: Path) -> Paper:
    return Paper(_with_notes(Paragraph(text) for text in _unwrapped(read_text(path).split("\n"))))


def _unwrapped(lines: Iterable[str]) -> Iterator[str]:
    group: list[str] = []
    for line in [*lines, "①"]:
        if _MARK.match(line.strip()) and group:
            yield from (paragraph.text for paragraph in unwrap(enumerate(group)))
            group = []
        group.append(line)


def _markdown(path: Path) -> Paper:
    blocks = re.split(
        r"\n\s*\n|\n(?=\[\^[^\]\s]+\]:)|(?<=[：:])\n(?=>)", _KEY.sub("", read_text(path))
    )
    paragraphs = (
        Paragraph(
            unescape(re.sub(r"(?m)^ {0,3}> ?|\n|\*\*", "", block)),
            is_block=block.lstrip().startswith(">"),
        )
        for block in blocks
    )
    return Paper(_with_notes(paragraphs))


def _pdf(path: Path) -> Paper:
    from pipeline.corpus.documents.pdf import is_scan, read_pdf

    if is_scan(path):
        raise KaojuError(
            "the PDF has no text, only pictures", "check the docx that it was made from.", path
        )
    text = "\n".join(as_seen(part.text) for part in read_pdf(path, NEWEST_RULES).paragraphs)
    # Notes at the foot of a page are often run together.
    lines = (
        part
        for line in _with_raised_numbers(text).split("\n")
        for part in (re.split(r"(?<=[。.])\s*(?=[①-⑳])", line) if _MARK.match(line) else [line])
    )
    return Paper(_with_notes(map(Paragraph, lines)))


def _with_raised_numbers(text: str) -> str:
    """A note's number is read as a bare one. It comes in its turn as a call, and again as the note."""
    waiting, last = set[int](), 0

    def marked(bare: re.Match[str]) -> str:
        nonlocal last
        if (number := int(bare[1])) in waiting:
            waiting.remove(number)
            return f"\n[{number}]"
        if number not in (1, last + 1) or text[bare.start() - 1 : bare.start()] in ("", "\n"):
            return bare[0]
        waiting.add(last := number)
        return f"[{number}]"

    return re.sub(r"(?m)^(\[\d+\])\s*", r"\1", _BARE_NUMBER.sub(marked, text))


def _with_notes(paragraphs: Iterable[Paragraph]) -> list[Paragraph]:
    """A mark calls the next note that has it, since the numbers may begin again on each page."""
    read = [paragraph for paragraph in paragraphs if paragraph.text.strip()]
    following: dict[str, str] = {}
    for paragraph in reversed(read):
        if mark := _MARK.match(text := paragraph.text.strip()):
            paragraph.text, paragraph.is_note = text[mark.end() :].lstrip(":： 　"), True
            following[mark[0]] = paragraph.text
            continue
        paragraph.text = ""
        for words, called in zip(_MARK.split(text), [*_MARK.findall(text), ""], strict=True):
            paragraph.text += words
            paragraph.calls += (
                [Call(len(paragraph.text), following[called])] if called in following else []
            )
    return _rejoined(read)


def _rejoined(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """A quotation that a page break cut goes on after that page's notes."""
    joined: list[Paragraph] = []
    for paragraph in paragraphs:
        last = next((p for p in reversed(joined) if not p.is_note), None)
        is_open = last and _unclosed(last.text) > 0 > _unclosed(paragraph.text)
        if last and is_open and not paragraph.is_note:
            last.calls += [Call(len(last.text) + at, note) for at, note in paragraph.calls]
            last.text += paragraph.text
        else:
            joined.append(paragraph)
    return joined


def _unclosed(text: str) -> int:
    return text.count("“") + text.count("「") - text.count("”") - text.count("」")
