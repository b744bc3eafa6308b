"""What changed between two docx files, and a docx that shows it as tracked changes."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pipeline.contracts.files import rezipped
from pipeline.contracts.pandoc import convert
from pipeline.manuscript.word.reading import BOLD, CALL, ITALIC, Line, Table, WordFile
from pipeline.text.changes import Stretch, hunks, likeness, part, stretches

_FIRST_NOTE = 0x100000
"""While two texts are compared, each distinct note is one character of this private plane."""
_CALLS = re.compile("([\U00100000-\U0010fffd])")
_ROW, _BORDER = "Row", "\x1f"
_SAME_PARAGRAPH = 0.4
_TRACKED = {"inserted": "insertion", "deleted": "deletion"}

_Unit = tuple[str, str]
"""A paragraph, or a row of a table: its style and its text."""


@dataclass(frozen=True)
class Compared:
    style: str
    stretches: list[Stretch]

    @property
    def is_changed(self) -> bool:
        return any(stretch.fate != "kept" for stretch in self.stretches)


class Comparison:
    def __init__(self, old: WordFile, new: WordFile) -> None:
        self._notes: dict[str, str] = {}
        before, after = [*self._units(old)], [*self._units(new)]
        self.paragraphs, done = list[Compared](), 0
        for hunk in hunks([text for _, text in before], [text for _, text in after]):
            self.paragraphs += (_whole("kept", unit) for unit in after[done : hunk.new.start])
            self.paragraphs += _paired(part(before, hunk.old), part(after, hunk.new))
            done = hunk.new.stop
        self.paragraphs += (_whole("kept", unit) for unit in after[done:])

    def with_notes(self, stretch: Stretch) -> Stretch:
        """A note is spelled out only where it came or went."""
        shown = {ord(c): f"〔{n}〕" * (stretch.fate != "kept") for n, c in self._notes.items()}
        return stretch._replace(text=stretch.text.translate(shown | {ord(_BORDER): " | "}))

    def docx(self, reference: bytes) -> bytes:
        """In the styles of that file. Pictures are left out."""
        blocks: list[Any] = []
        for is_table, group in groupby(self.paragraphs, key=lambda one: one.style == _ROW):
            some = [*group]
            blocks += [self._table(some)] if is_table else map(self._paragraph, some)
        tree = json.loads(convert(b"", "markdown", "json", [])) | {"blocks": blocks}
        with TemporaryDirectory() as folder:
            (styles := Path(folder, "styles.docx")).write_bytes(reference)
            options = [f"--reference-doc={styles}"]
            return rezipped(io.BytesIO(convert(json.dumps(tree).encode(), "json", "docx", options)))

    def _units(self, file: WordFile) -> Iterator[_Unit]:
        for block in file.body:
            if isinstance(block, Table):
                yield from ((_ROW, _BORDER.join(map(self._text, row))) for row in block.rows)
            elif text := self._text(block):
                yield block.style, text

    def _text(self, line: Line) -> str:
        text = line.text.replace(BOLD, "").replace(ITALIC, "")
        for note in line.calls:
            words = _spelled_out(note)
            call = self._notes.setdefault(words, chr(_FIRST_NOTE + len(self._notes)))
            text = text.replace(CALL, call, 1)
        return text.strip()

    def _paragraph(self, compared: Compared) -> Any:
        inlines, fates = self._inlines(compared.stretches), {one.fate for one in compared.stretches}
        if len(fates) == 1 and (mark := _TRACKED.get(fates.pop())):
            inlines.append(_span(f"paragraph-{mark}", []))
        if (level := compared.style.removeprefix("Heading ")).isdecimal():
            return {"t": "Header", "c": [int(level), ["", [], []], inlines]}
        style = [["custom-style", compared.style]]
        return {"t": "Div", "c": [["", [], style], [{"t": "Para", "c": inlines}]]}

    def _table(self, rows: Sequence[Compared]) -> Any:
        none, default = ["", [], []], {"t": "AlignDefault"}
        cells = [[*map(self._inlines, _cells(row.stretches))] for row in rows]
        body = [[none, [[none, default, 1, 1, [{"t": "Plain", "c": c}]] for c in r]] for r in cells]
        columns = [[default, {"t": "ColWidthDefault"}]] * max(map(len, cells))
        parts = [none, [None, []], columns, [none, []], [[none, 0, [], body]], [none, []]]
        return {"t": "Table", "c": parts}

    def _inlines(self, some: Sequence[Stretch]) -> list[Any]:
        notes = {call: words for words, call in self._notes.items()}

        def node(text: str) -> Any:
            words = {"t": "Str", "c": notes.get(text, text)}
            return {"t": "Note", "c": [{"t": "Para", "c": [words]}]} if text in notes else words

        inlines = list[Any]()
        for fate, text in some:
            nodes = [*map(node, filter(None, _CALLS.split(text)))]
            inlines += [_span(_TRACKED[fate], nodes)] if fate in _TRACKED else nodes
        return inlines


def _spelled_out(note: Line) -> str:
    text = note.text
    for citation in note.calls:
        text = text.replace(CALL, citation.words, 1)
    return Line(text=text).words


def _span(kind: str, inlines: list[Any]) -> Any:
    return {"t": "Span", "c": [["", [kind], [["author", "Kaoju"]]], inlines]}


def _whole(fate: Any, unit: _Unit) -> Compared:
    return Compared(unit[0], [Stretch(fate, unit[1])])


def _paired(old: list[_Unit], new: list[_Unit]) -> Iterator[Compared]:
    """Each new paragraph is compared with the likest old one that is left, if one is like it."""
    for style, text in new:
        scores = [
            likeness(before, text) * ((was == _ROW) == (style == _ROW)) for was, before in old
        ]
        if max(scores, default=0) < _SAME_PARAGRAPH:
            yield _whole("inserted", (style, text))
            continue
        at = scores.index(max(scores))
        yield from (_whole("deleted", unit) for unit in old[:at])
        yield Compared(style, stretches(old[at][1], text))
        old = old[at + 1 :]
    yield from (_whole("deleted", unit) for unit in old)


def _cells(some: Sequence[Stretch]) -> list[list[Stretch]]:
    cells: list[list[Stretch]] = [[]]
    for fate, text in some:
        first, *others = text.split(_BORDER)
        cells[-1].append(Stretch(fate, first))
        cells += ([Stretch(fate, other)] for other in others)
    return cells
