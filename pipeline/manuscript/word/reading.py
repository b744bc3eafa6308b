"""Read a docx as it stands once its tracked changes are accepted, whichever program saved it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from lxml.etree import QName, _Element

from pipeline.manuscript.chart import CHART
from pipeline.manuscript.typography import CITATION, FIGURE_CAPTION
from pipeline.manuscript.wordml import STAMP, open_docx, setting, style_names
from pipeline.text.markdown import one_line

CALL, BOLD, ITALIC = "\x00", "\x02", "\x03"
"""In a line's text. The last two stand on both sides of what is set so."""

_GONE = {"del", "moveFrom"}
_PASSED_OVER = {*_GONE, "pPr", "rPr", "sdtPr", "Fallback", "rt"}
_SPACES = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_NOTES = {"footnote": RELATIONSHIP_TYPE.FOOTNOTES, "endnote": RELATIONSHIP_TYPE.ENDNOTES}
_MARKING = ("strike", "dstrike", "highlight", "u")
_OFF = ("0", "false", "none")
_MARGINS = (RELATIONSHIP_TYPE.HEADER, RELATIONSHIP_TYPE.FOOTER)


class Picture(NamedTuple):
    name: str
    """That of its part, or the chart's."""
    content: bytes = b""


@dataclass
class Line:
    """A paragraph, the whole of a note, or a citation that is set in the line."""

    style: str = ""
    text: str = ""
    calls: list["Line"] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    is_listed: bool = False

    @property
    def words(self) -> str:
        return one_line(re.sub(f"[{CALL}{BOLD}{ITALIC}]", "", self.text))

    def __add__(self, other: "Line") -> "Line":
        first = self if self.words or self.calls else other
        text, calls = self.text + other.text, self.calls + other.calls
        return Line(first.style, text, calls, self.pictures + other.pictures, first.is_listed)


class Table(NamedTuple):
    rows: list[list[Line]]


class Remark(NamedTuple):
    """A comment."""

    author: str
    on: str
    text: str


class Oddity(NamedTuple):
    """What a draft has no place for."""

    kind: str
    words: str


class WordFile:
    def __init__(self, content: bytes, path: Path) -> None:
        self._docx = open_docx(content, path)
        self._styles = style_names(self._docx)
        self._notes = {
            (kind, note.get(qn("w:id"))): note
            for kind, relation in _NOTES.items()
            for root in self._parts(relation)
            for note in root
        }
        self.oddities: list[Oddity] = []
        body = self._docx.element.body
        self.body = [*self._blocks(body)]
        self.oddities += (Oddity("margin", _said(root)) for root in self._parts(*_MARGINS))
        self.remarks = [*self._remarks([body, *self._notes.values()])]
        names = (mark.get(qn("w:name"), "") for mark in body.iter(qn("w:bookmarkStart")))
        self.stamp = next((n.rpartition("_")[2] for n in names if n.startswith(STAMP)), None)

    def _parts(self, *kinds: str) -> Iterator[_Element]:
        relations = self._docx.part.rels.values()
        return (parse_xml(r.target_part.blob) for r in relations if r.reltype in kinds)

    def _blocks(self, parent: _Element) -> Iterator[Line | Table]:
        unfinished = Line()
        for element in _within(parent, "p", "tbl"):
            if _name(element) == "tbl":
                rows = (r for r in _within(element, "tr") if not _is_gone(r, "trPr"))
                yield Table([[*map(self._whole, _within(row, "tc"))] for row in rows])
                continue
            unfinished += self._paragraph(element)
            if not _is_gone(element, "pPr/rPr"):  # or else it runs on into the next
                yield from [unfinished] * _has_matter(unfinished)
                unfinished = Line()
        yield from [unfinished] * _has_matter(unfinished)

    def _whole(self, parent: _Element) -> Line:
        """A cell or a note, whose paragraphs become one."""
        whole = Line()
        for block in self._blocks(parent):
            for line in (c for r in block.rows for c in r) if isinstance(block, Table) else [block]:
                whole += Line(text=" " * bool(whole.text)) + line
        whole.text = whole.text.strip()
        return whole

    def _paragraph(self, paragraph: _Element) -> Line:
        line = Line()
        for look, runs in groupby(_within(paragraph, "r", "oMath"), key=self._look):
            stretch = sum(map(self._run, runs), Line())
            if look == CITATION:
                stretch = Line(text=CALL, calls=[stretch])
            elif look and stretch.words:
                stretch.text = f"{look}{stretch.text}{look}"
            line += stretch
        line.style = self._styles.get(setting(paragraph, "pPr/pStyle") or "", "Normal")
        line.is_listed = setting(paragraph, "pPr/numPr/numId") not in (None, "0")
        if line.style == FIGURE_CAPTION:  # code sets a note under the caption of its chart
            line.text = re.sub(" （所[计計].*", "", line.text)
        return line

    def _look(self, run: _Element) -> str:
        if self._styles.get(setting(run, "rPr/rStyle") or "") == CITATION:
            return CITATION
        return BOLD if _is_on(run, "b") else ITALIC if _is_on(run, "i") else ""

    def _run(self, run: _Element) -> Line:
        line = Line()
        if _name(run) == "oMath":
            self.oddities.append(Oddity("equation", _said(run)))
            return line
        wanted = ("t", *_SPACES, "footnoteReference", "endnoteReference", "sym")
        for node in _within(run, *wanted, "drawing", "pict", "object"):
            name = _name(node)
            if name == "t" or name in _SPACES:
                line.text += _SPACES.get(name, node.text or "")
            elif name.endswith("Reference"):
                note = self._notes.get((name.removesuffix("Reference"), node.get(qn("w:id"))))
                line += Line(text=CALL, calls=[Line() if note is None else self._whole(note)])
            elif picture := self._picture(node):
                line.pictures.append(picture)
            else:
                self.oddities.append(Oddity("object", _said(node)))
        self.oddities += (Oddity("guide", _said(guide)) for guide in run.iter(qn("w:rt")))
        if line.words and any(_is_on(run, name) for name in _MARKING):
            self.oddities.append(Oddity("marking", line.words))
        return line

    def _picture(self, drawing: _Element) -> Picture | None:
        if next(drawing.iter(qn("c:chart")), None) is not None:
            return Picture(CHART)
        for blip in drawing.iter(qn("a:blip")):
            is_in_body = _name(drawing.getroottree().getroot()) == "document"
            part = self._docx.part.related_parts.get(blip.get(qn("r:embed"), ""))
            if part and is_in_body and not _said(drawing):
                return Picture(str(part.partname), part.blob)
        return None

    def _remarks(self, roots: list[_Element]) -> Iterator[Remark]:
        places: dict[str | None, str] = {}
        active: set[str | None] = set()
        for node in (node for root in roots for node in root.iter(qn("w:*"))):
            name, number = _name(node), node.get(qn("w:id"))
            if name in ("commentRangeStart", "commentRangeEnd"):
                active ^= {number}
            elif name == "t":
                places |= {n: places.get(n, "") + (node.text or "") for n in active}
            elif name == "commentReference" and not places.get(number):
                places[number] = _said(next(node.iterancestors(qn("w:p"))))
        for comment in (one for root in self._parts(RELATIONSHIP_TYPE.COMMENTS) for one in root):
            place = one_line(places.get(comment.get(qn("w:id")), ""))
            if text := self._whole(comment).words:
                yield Remark(one_line(comment.get(qn("w:author"), "")), place, text)


def _name(element: _Element) -> str:
    return QName(element).localname


def _within(parent: _Element, *names: str) -> Iterator[_Element]:
    """The outermost elements of these names, but for what is deleted."""
    for child in parent.iterchildren("*"):
        if _name(child) in names:
            yield child
        elif _name(child) not in _PASSED_OVER:
            yield from _within(child, *names)


def _said(element: _Element) -> str:
    return one_line("".join(node.text or "" for node in _within(element, "t")))


def _is_gone(element: _Element, properties: str) -> bool:
    path = "/".join(qn(f"w:{name}") for name in properties.split("/"))
    return any(element.find(f"{path}/{qn(f'w:{mark}')}") is not None for mark in _GONE)


def _is_on(run: _Element, name: str) -> bool:
    switch = run.find(f"{qn('w:rPr')}/{qn(f'w:{name}')}")
    return switch is not None and switch.get(qn("w:val")) not in _OFF


def _has_matter(line: Line) -> bool:
    return bool(line.words or line.calls or line.pictures)
