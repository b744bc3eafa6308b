"""Turn the lines of a docx back into a draft. A note that Kaoju set becomes its citation again."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from pipeline.contracts.errors import KaojuError
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.manuscript import typography as styles
from pipeline.manuscript.chart import CHART
from pipeline.manuscript.draft import (
    CITED,
    OWN_NOTE,
    Block,
    Cited,
    Draft,
    Heading,
    Paragraph,
    Quotation,
    fingerprint,
)
from pipeline.manuscript.figures import ENDINGS, FIGURES
from pipeline.manuscript.paper import Abstracts
from pipeline.manuscript.word.reading import (
    BOLD,
    CALL,
    ITALIC,
    Line,
    Oddity,
    Picture,
    Table,
    WordFile,
)
from pipeline.text.changes import likeness
from pipeline.text.folding import fold
from pipeline.text.markdown import escape, one_line, unescape
from pipeline.text.quotations import only_words

say = Phrasebook("manuscript/wording")

_CALLING = re.compile(f"{CITED.pattern}|{OWN_NOTE.pattern}")
_DEFINITION = re.compile(r"^\[\^([^\]\s]+)\]: *(.*?)\s*(?=^\[\^|\Z)", re.MULTILINE | re.DOTALL)
_QUOTED = re.compile("「([^「」]*)」([。，；！？]?)$")
_IN_MARKS = re.compile("「[^「」]*」|“[^“”「」]*”")
_LOOKS = re.compile(f"[{BOLD}{ITALIC}]")
_EMPHASIS = re.compile(f"([{BOLD}{ITALIC}])( *)([^「」]+?)( *)\\1")
_HEADING = re.compile(r"Heading (\d)")
_NOT_OF_THE_DRAFT = re.compile(
    rf"({styles.AUTHOR}|{styles.AFFILIATION}|{styles.METHOD}|{styles.REFERENCE}|Toc|Contents)( \w+)?"
)
_FRONT = {
    styles.TITLE: {"title": ""},
    styles.ABSTRACT: {"abstract": "摘要", "keywords": "关键词"},
    styles.ENGLISH_TITLE: {"title_en": ""},
    styles.ENGLISH_ABSTRACT: {"abstract_en": "Abstract", "keywords_en": "Keywords"},
}
"""The fields in each style, with their labels."""

_LEAD = 40
"""So many characters before a call tell it from another with the same note."""
_ALIKE = 0.6
SHORTEST_BOUND = 4
"""Fewer characters in 「」 are a term, and would be found in some source by chance."""


def notes_apart(blocks: Sequence[Block]) -> tuple[list[Block], dict[str, str]]:
    """The text, and the author's own notes by their labels."""
    notes = [b for b in blocks if isinstance(b, Paragraph) and b.is_note]
    texts = dict(pair for note in notes for pair in _DEFINITION.findall(note.markdown))
    return [block for block in blocks if block not in notes], texts


def with_notes(blocks: Sequence[Block], notes: dict[str, str]) -> list[Block]:
    """Each note stands after the first block that calls it. One that none calls goes."""
    done, due = list[Block](), dict(notes)
    for block in blocks:
        done.append(block)
        for label in (call["label"] for call in OWN_NOTE.finditer(block.render())):
            done += [Paragraph(f"[^{label}]: {due.pop(label)}")] if label in due else []
    return done


class _Known(NamedTuple):
    """A call in the version that the file was made from."""

    lead: str
    note: str
    markdown: str
    cited: Cited | None
    """None for the author's own."""
    is_block: bool


@dataclass
class Carried:
    front: dict[str, str] = field(default_factory=dict)
    """As plain text, by the names of the fields."""
    blocks: list[Block] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)
    pictures: dict[str, bytes] = field(default_factory=dict)
    oddities: list[Oddity] = field(default_factory=list)
    notices: list[Oddity] = field(default_factory=list)
    """What was carried, but needs the author's eye."""


class Carrier:
    def __init__(
        self, base: WordFile, body: Draft, abstracts: Abstracts, bind: Callable[[str], Cited | None]
    ) -> None:
        """`bind` gives the citation of some words, if they are a source's very characters."""
        blocks, self._own_notes = notes_apart(body.blocks)
        self._bind, self._known, self._carried = bind, list[_Known](), Carried()
        lines = [*_lines(base.body)]
        self._learn(
            [x for x in lines if x.style in _FRONT],
            [*map(Paragraph, abstracts.as_printed().values())],
        )
        text = [line for line in lines if line.style not in _FRONT]
        if len([*_calls(text)]) != len(_CALLING.findall(Draft(blocks).render())):
            raise KaojuError(
                "the notes of the version that it was made from cannot be told apart, so nothing is merged",
                "carry the changes over by hand. In the draft, put citations that stand together in "
                "one pair of brackets, as [@a; @b].",
            )
        self._learn(text, blocks)
        self._by_note = defaultdict[str, list[_Known]](list)
        for known in self._known:
            self._by_note[known.note].append(known)

    def _learn(self, lines: Sequence[Line], blocks: Sequence[Block]) -> None:
        """The calls were printed in the order of the citations."""
        typed = ((b, m) for b in blocks for m in _CALLING.finditer(b.render()))
        for (lead, note), (block, match) in zip(_calls(lines), typed, strict=False):
            cited = Cited.of(match) if match["keys"] else None
            cited = block.cited if isinstance(block, Quotation) else cited
            self._known.append(
                _Known(lead, note.words, match[0], cited, isinstance(block, Quotation))
            )
            if not cited:
                self._learn([note], [Paragraph(self._own_notes.get(match["label"], match[0][1:]))])

    def carry(self, file: WordFile) -> Carried:
        carried = self._carried = Carried(oddities=[*file.oddities])
        pictures, name = list[Picture](), ""
        for line in file.body:
            is_caption = pictures and isinstance(line, Line) and line.style == styles.FIGURE_CAPTION
            captions = [self._markdown(one) for one in _lines([line]) if is_caption]
            carried.blocks += self._figures(pictures, captions)
            pictures = line.pictures if isinstance(line, Line) else []
            if isinstance(line, Table):
                carried.blocks += self._table(line)
            elif captions:
                continue
            elif line.style in _FRONT:
                name = self._front(line, name)
            elif _is_ours(line):
                carried.oddities.append(Oddity("apparatus", _with_its_notes(line)))
            else:
                for block in self._blocks(line):
                    self._add(block)
        carried.blocks += self._figures(pictures, [])
        return carried

    def _add(self, block: Block) -> None:
        """A block quotation has room for no note but its own, so another goes to its lead-in."""
        blocks = self._carried.blocks
        match blocks[-2:], block:
            case [Paragraph(lead), Quotation(words)], Paragraph(text) if not OWN_NOTE.sub("", text):
                blocks[-2] = Paragraph(lead + text)
                self._carried.notices.append(Oddity("moved_note", words[:_LEAD]))
            case _:
                blocks.append(block)

    def _front(self, line: Line, last: str) -> str:
        """A line with no label goes on from the field before it. Return the field's name."""
        fields, front = _FRONT[line.style], self._carried.front
        for note in (note for lead, note in _calls([line]) if note.words not in self._by_note):
            self._carried.oddities.append(Oddity("front_note", note.words))
        text = unescape(OWN_NOTE.sub("", self._markdown(_unemphatic(line))))
        name = last if last in fields else next(iter(fields))
        for one, label in fields.items():
            if label and (found := re.match(f"{fold(label)} *[:：] *", fold(text))):
                name, text = one, text[found.end() :]
        front[name] = one_line(f"{front.get(name, '')} {text}")
        return name

    def _blocks(self, line: Line) -> Iterator[Block]:
        if heading := _HEADING.fullmatch(line.style):
            if text := self._markdown(_unemphatic(line)):
                yield Heading(min(int(heading[1]), 6), text)
            return
        bare = _LOOKS.sub("", line.text)
        words, call, rest = (part.strip() for part in bare.partition(CALL))
        known = self._recognised(words, line.calls[0]) if call else None
        # One whose style was changed is a block still, unless it is now set in 「」.
        was_block = (
            known and known.is_block and not (_QUOTED.search(words) and known.lead[-1:] != "」")
        )
        is_set_off = (
            line.style == styles.QUOTATION and known and (known.is_block or "「" not in words)
        )
        if known and known.cited and known.cited.words and (was_block or is_set_off):
            self._note_trimming(known.cited.words, words)
            yield Quotation(words, known.cited.piece_ids, known.cited.references)
            rest = self._addition(known, line.calls[0]) + self._markdown(
                Line(text=rest, calls=line.calls[1:])
            )
            yield from [Paragraph(rest)] * bool(rest)
        elif line.style == styles.QUOTATION and not call and (cited := self._citation(words)):
            yield Quotation(words, cited.piece_ids)
        elif text := self._markdown(line):
            if line.style == styles.QUOTATION:
                self._carried.oddities.append(Oddity("block", line.words))
            yield Paragraph("- " * line.is_listed + text)

    def _table(self, table: Table) -> Iterator[Block]:
        width = max(map(len, table.rows), default=0)
        rows = [[self._markdown(_unemphatic(cell)) for cell in row] for row in table.rows]
        lines = [f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows]
        self._carried.oddities += (
            Oddity("object", cell.words) for row in table.rows for cell in row if cell.pictures
        )
        if any(map(any, rows)):
            yield Paragraph("\n".join([lines[0], "|" + "---|" * width, *lines[1:]]))

    def _figures(self, pictures: list[Picture], captions: list[str]) -> Iterator[Block]:
        for number, (name, content) in enumerate(pictures, start=1):
            caption, ending = (
                "".join(captions) * (number == len(pictures)),
                PurePosixPath(name).suffix,
            )
            if name == CHART:
                yield Paragraph(f"![{caption}]({CHART})")
            elif ending.lower() in ENDINGS:
                file = hashlib.sha256(content).hexdigest()[:12] + ending.lower()
                self._carried.pictures[file] = content
                yield Paragraph(f"![{caption}]({FIGURES}/{file})")
            else:
                self._carried.oddities.append(Oddity("object", name))
                yield from [Paragraph(caption)] * bool(caption)

    def _markdown(self, line: Line) -> str:
        line = self._with_calls_in_place(line)
        *stretches, last = line.text.split(CALL)
        done = ""
        for stretch, (lead, note) in zip(stretches, _calls([line]), strict=True):
            known = self._recognised(lead, note)
            if not (known and known.cited):
                done += self._prose(stretch) + (known.markdown if known else self._own(note))
                continue
            quoted = _QUOTED.search(bare := _LOOKS.sub("", stretch))
            words, stop = quoted.groups() if quoted else (None, "")
            done += self._prose(stretch[: stretch.rindex("「")] if quoted else stretch)
            if quoted and known.cited.words is None and known.cited.all_piece_ids:
                done += self._prose(
                    bare[quoted.start() :]
                )  # newly set in 「」, before a paraphrase's note
                words, stop = None, ""
            self._note_trimming(known.cited.words, words)
            done += replace(known.cited, words=words, stop=stop).render() + self._addition(
                known, note
            )
        return (done + self._prose(last)).strip()

    def _with_calls_in_place(self, line: Line) -> Line:
        """A quotation's note follows it at once, whatever was typed between them. Other notes come after."""
        text, *stretches = line.text.split(CALL)
        places = list[tuple[int, bool, Line]]()
        for stretch, (lead, note) in zip(stretches, _calls([line]), strict=True):
            known = self._recognised(lead, note)
            words = (known and known.cited and known.cited.words) or ""
            if words and (marked := _quotation_of(words, text)):
                start, end = marked.span()
                if fold(only_words(marked[0])) not in fold(only_words(words)):
                    text = f"{text[:start]}「{marked[0][1:-1]}」{text[end:]}"  # “ ” would pass unchecked
                is_next = re.fullmatch("[。，；！？]?", _LOOKS.sub("", text[end:]))
                places.append((len(text) if is_next else end, False, note))
            else:
                places.append((len(text), not words, note))
            text += stretch
        spans = [m.span() for m in _IN_MARKS.finditer(text) if m[0][0] == "「"]
        places = [
            (next((b for a, b in spans if a < at < b), at), later, note)
            for at, later, note in places
        ]
        places.sort(key=lambda place: place[:2])
        cuts = pairwise([0, *(at for at, *_ in places), len(text)])
        text = CALL.join(text[start:end] for start, end in cuts)
        return replace(line, text=text, calls=[note for *_, note in places])

    def _note_trimming(self, was: str | None, now: str | None) -> None:
        """What is left is the source's, but may have lost a 不."""
        if was and now and only_words(was) != only_words(now) and _is_of(now, was):
            self._carried.notices.append(Oddity("trimmed", f"{was} → {now}"))

    def _recognised(self, lead: str, note: Line) -> _Known | None:
        """By its note; or, if that was edited, by its place and what is left of the note."""
        lead = lead[-_LEAD:]
        alike = self._by_note.get(note.words) or [
            known
            for known in self._known
            if known.cited and known.lead[-8:] == lead[-8:]
            if known.note in note.words or likeness(known.note, note.words) >= _ALIKE
        ]
        return max(alike, key=lambda known: likeness(known.lead, lead), default=None)

    def _addition(self, known: _Known, note: Line) -> str:
        """What was added to a note of Kaoju's becomes a note of the author's."""
        if known.note == note.words:
            return ""
        if known.note in note.words:
            return self._own(Line(text=note.words.replace(known.note, "", 1)))
        self._carried.oddities.append(Oddity("citation", note.words))
        return ""

    def _own(self, note: Line) -> str:
        if not (text := self._markdown(note)):
            return ""
        self._carried.notes[label := f"w{fingerprint(text)}"] = text
        return f"[^{label}]"

    def _prose(self, text: str) -> str:
        """Words in 「」 get a citation if a source has them, and else other marks."""

        def quoted(match: re.Match[str]) -> str:
            words = unescape(_LOOKS.sub("", match[0]))[1:-1]
            if cited := self._citation(words):
                return cited.render()
            self._carried.oddities.append(Oddity("quotation", words))
            return f"“{match[0][1:-1]}”"

        def emphatic(match: re.Match[str]) -> str:
            stars = "**" if match[1] == BOLD else "*"
            return f"{match[2]}{stars}{match[3]}{stars}{match[4]}"

        markdown = escape(text)
        return _LOOKS.sub("", re.sub("「[^「」]*」", quoted, _EMPHASIS.sub(emphatic, markdown)))

    def _citation(self, words: str) -> Cited | None:
        """For words that have no note: where the paper quoted them from, or else any source that has them.

        An altered quotation gets its old citation, against which it is then refused.
        """
        if len(only_words(words)) < SHORTEST_BOUND:
            return None
        quoted = [k.cited for k in self._known if k.cited and k.cited.words and k.cited.piece_ids]
        holding = (c for c in quoted if only_words(words) in only_words(c.words or ""))
        alike = (c for c in quoted if _is_of(words, c.words or ""))
        if not (cited := next(holding, None) or self._bind(words) or next(alike, None)):
            return None
        self._carried.notices.append(Oddity("cited", f"{words} → {', '.join(cited.piece_ids)}"))
        return Cited(words, cited.piece_ids)


def _is_of(words: str, quotation: str) -> bool:
    """Whether they are a part of it, or it with a few changes."""
    words, quotation = only_words(words), only_words(quotation)
    return bool(words) and (words in quotation or likeness(quotation, words) >= _ALIKE)


def _quotation_of(words: str, text: str) -> re.Match[str] | None:
    """Of the stretches in quotation marks, the last that is most like these words."""
    alike = [match for match in _IN_MARKS.finditer(text) if _is_of(match[0], words)]
    return max(reversed(alike), key=lambda match: likeness(match[0][1:-1], words), default=None)


def _lines(blocks: Sequence[Line | Table]) -> Iterator[Line]:
    for block in blocks:
        yield from (c for row in block.rows for c in row) if isinstance(block, Table) else [block]


def _calls(lines: Sequence[Line]) -> Iterator[tuple[str, Line]]:
    """Each note, with the words that lead up to its call."""
    for line in lines:
        lead = ""
        for stretch, note in zip(_LOOKS.sub("", line.text).split(CALL), line.calls, strict=False):
            yield (lead := (lead + stretch)[-_LEAD:]), note


def _unemphatic(line: Line) -> Line:
    return replace(line, text=_LOOKS.sub("", line.text))


def _is_ours(line: Line) -> bool:
    """Whether code sets it from the settings and the citations."""
    is_list_heading = _HEADING.fullmatch(line.style) and fold(line.words) == say("references")
    return bool(is_list_heading or _NOT_OF_THE_DRAFT.fullmatch(line.style))


def _with_its_notes(line: Line) -> str:
    words = re.sub(r" (-|\d+)$", "", line.words)  # a table of contents gains its pages
    return " ".join([words, *(note.words for note in line.calls)])
