"""Stage 4: the draft, a Markdown file of headings, paragraphs and cited quotations."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from pipeline.contracts.errors import KaojuError
from pipeline.literature.library import KEY
from pipeline.text.markdown import escape, unescape

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

CITATIONS_HEADING = "初排版引注"
"""The last section. It is a list for the reader, and later stages make their own."""

_PIECE = r"(?:pb|doc):(?:(?!；[ ]*@)[^\s;\]])+"
_LOCATOR = r"[^;；@「」\[\]\n]*"
_RUN, _BRACED = rf"{_PIECE}(?:[ ]+@{_PIECE})*", r"(?:[^{}「」\\\n]|\\.)*"
_ONE = rf"@(?:{_RUN}[ ]+\{{{_BRACED}\}}|{_PIECE}|(?!pb:|doc:){KEY}(?:[ ]*[,，]{_LOCATOR})?)"
_PARTS = re.compile(
    rf"@(?:(?P<run>{_RUN})[ ]+\{{(?P<span>{_BRACED})\}}|(?P<piece>{_PIECE})"
    rf"|(?P<key>{KEY})(?:[ ]*[,，](?P<place>{_LOCATOR}))?)"
)
_CITATION = rf"\[(?P<keys>{_ONE}(?:[ ]*[;；][ ]*{_ONE})*)\]"
CITED = re.compile(rf"(?:「(?P<words>[^「」]*)」(?P<stop>[。，；！？]?)[ ]?)?{_CITATION}")
OWN_NOTE = re.compile(
    r"(?<!\\)(?:\[\^(?P<label>[^\]\s]+)\](?!:)|\^\[(?:[^\[\]\\]|\\.|\[[^\[\]]*\])*\])"
)
"""The call of a person's own footnote, or one that they typed in the line."""
_LOOSELY_QUOTED = re.compile("“([^“”]+)”[。，；！？]? ?$")
_CITED_BLOCK = re.compile(rf"(?P<words>.*?)[ ]*{_CITATION}")
COMMENT = re.compile(r"(?<!\\)<!--(?s:.*?)-->")
_NOT_FOR_PRINT = re.compile(rf"{COMMENT.pattern}|^- `(?:pb|doc):.*\n?", re.MULTILINE)
_NOTE_WITH_WIDE_COLON = re.compile(r"^(\[\^[^\]\s]+\])： *", re.MULTILINE)
_GENERATED = "<!-- Keep this: it tells your paragraphs from Kaoju's, which may be polished."
_COUNTER_EVIDENCE = "counter-evidence:"

# Where a draft differs from CommonMark. Each line keeps its number.
_RESPELLINGS = (
    (r"^[^\S\n]+$", ""),  # full-width spaces make a blank line too
    (r"^[^\S\n]*[>＞].*", ">"),  # emptied, so that it does not take in the paragraph after it
    (r"^(#{1,6})(?=[^\x00-\x7f])", r"\1 "),  # a Chinese title needs no space
    (r"^(?=[ \t]+#|#+(?:\t|$))", r"\\"),  # no heading: indented, bare, or before a tab
)


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


class Reference(NamedTuple):
    """A work of the library, and the place in it as that was typed."""

    key: str
    locator: str = ""


class Basis(NamedTuple):
    """The span on which a paraphrase rests. Its words are checked, but not printed."""

    piece_ids: tuple[str, ...]
    words: str

    def render(self) -> str:
        return f"{' @'.join(self.piece_ids)} {{{escape(self.words)}}}"


@dataclass(frozen=True)
class Cited:
    """A citation, with the words that it vouches for if there are any."""

    words: str | None
    piece_ids: tuple[str, ...]
    references: tuple[Reference, ...] = ()
    stop: str = ""
    """A mark of punctuation between the words and the citation."""
    loose: str = ""
    """Words in “ ” just before it. They stay in the prose, and only say which part is meant."""
    bases: tuple[Basis, ...] = ()

    @classmethod
    def of(cls, match: re.Match[str]) -> Self:
        parts = [part.groupdict("") for part in _PARTS.finditer(match["keys"])]
        return cls(
            None if match["words"] is None else unescape(match["words"]),
            tuple(p["piece"] for p in parts if p["piece"]),
            tuple(Reference(p["key"], unescape(p["place"].strip())) for p in parts if p["key"]),
            match.groupdict().get("stop") or "",
            bases=tuple(
                Basis(tuple(re.split(" +@", p["run"])), unescape(p["span"].strip()))
                for p in parts
                if p["run"]
            ),
        )

    @property
    def all_piece_ids(self) -> tuple[str, ...]:
        return (*self.piece_ids, *(i for basis in self.bases for i in basis.piece_ids))

    @property
    def citation(self) -> str:
        works = (f"{key}, {escape(place)}" if place else key for key, place in self.references)
        names = (*self.piece_ids, *(basis.render() for basis in self.bases), *works)
        return "[" + "; ".join(f"@{name}" for name in names) + "]"

    def render(self) -> str:
        return (
            ("" if self.words is None else f"「{escape(self.words)}」") + self.stop + self.citation
        )


@dataclass(frozen=True)
class Heading:
    level: int
    markdown: str
    line: int = field(default=0, compare=False)

    def render(self) -> str:
        return f"{'#' * self.level} {self.markdown}"


@dataclass(frozen=True)
class Paragraph:
    markdown: str
    line: int = field(default=0, compare=False)

    @classmethod
    def of(cls, parts: Iterable[str | Cited]) -> Self:
        return cls("".join(part if isinstance(part, str) else part.render() for part in parts))

    def parts(self) -> Iterator[str | Cited]:
        """Yield stretches of Markdown and citations in turn."""
        end = 0
        for match in CITED.finditer(self.markdown):
            before, cited = self.markdown[end : match.start()], Cited.of(match)
            loose = cited.words is None and _LOOSELY_QUOTED.search(before)
            yield from (before, replace(cited, loose=unescape(loose[1])) if loose else cited)
            end = match.end()
        yield self.markdown[end:]

    @property
    def is_note(self) -> bool:
        """Whether it is the text of a person's own footnote."""
        return bool(re.match(r"\[\^[^\]\s]+\]:", self.markdown))

    def plain(self) -> str:
        """Return the text as a reader sees it, without citations."""
        return unescape(
            CITED.sub(lambda m: f"「{m['words']}」{m['stop']}" if m["words"] else "", self.markdown)
        )

    def render(self) -> str:
        return self.markdown


@dataclass(frozen=True)
class Quotation:
    text: str
    piece_ids: tuple[str, ...]
    references: tuple[Reference, ...] = ()
    line: int = field(default=0, compare=False)

    @property
    def cited(self) -> Cited:
        return Cited(self.text, self.piece_ids, self.references)

    def render(self) -> str:
        return f"> {escape(self.text)}{self.cited.citation}"


Block = Heading | Paragraph | Quotation


@dataclass(frozen=True)
class Draft:
    blocks: Sequence[Block]

    @classmethod
    def parse(cls, text: str, file: Path) -> Self:
        blocks: list[Block] = []
        lines = text.split("\n")
        for token in _block_parser().parse(_as_commonmark(text)):
            start, end = token.map or (0, 0)
            if token.type == "heading_open":
                level = len(token.markup)
                blocks.append(Heading(level, lines[start][level:].strip(), start + 1))
            elif token.type == "blockquote_open":
                quoted = [line for line in lines[start:end] if line.strip()]  # blank lines trail it
                blocks += _quotations(quoted, start + 1, file)
            elif token.type == "paragraph_open":
                blocks.append(Paragraph("\n".join(lines[start:end]).strip(), start + 1))
        return cls(blocks)

    @classmethod
    def of(cls, text: str) -> Self:
        """From text that Kaoju rendered."""
        return cls.parse(text, Path())

    def render(self) -> str:
        return "\n\n".join(block.render() for block in self.blocks) + "\n"

    def signed(self, except_for: Collection[Block], counter_evidence: Sequence[str] = ()) -> Self:
        """Append the fingerprints of the generated paragraphs, which travel with any edit."""
        marks = [
            fingerprint(block.markdown)
            for block in self.for_print().blocks
            if isinstance(block, Paragraph) and block not in except_for
        ]
        if counter_evidence:
            marks += [_COUNTER_EVIDENCE, *counter_evidence]
        return type(self)([*self.blocks, Paragraph(f"{_GENERATED} {' '.join(marks)} -->")])

    def also_signed(self, generated: Iterable[Block]) -> Self:
        """With the fingerprints of more paragraphs that no person wrote."""
        marks = {fingerprint(b.markdown) for b in generated if isinstance(b, Paragraph)}
        opening = " ".join([_GENERATED, *sorted(marks - set(self._signature.split()))])
        return self.of(self.render().replace(_GENERATED, opening, 1))

    def own_blocks(self) -> list[Block]:
        """Without the list of citations and the signature."""
        return [
            block
            for block in self.blocks
            if type(self)([block]).for_print().blocks
            or (COMMENT.search(block.render()) and _GENERATED not in block.render())
        ]

    def generated(self) -> set[Paragraph]:
        """The paragraphs that no person wrote or changed."""
        marks = set(self._signature.split())
        paragraphs = (block for block in self.for_print().blocks if isinstance(block, Paragraph))
        return {paragraph for paragraph in paragraphs if fingerprint(paragraph.markdown) in marks}

    def counter_evidence(self) -> list[str]:
        """The pieces that were counter-evidence when it was generated, and that it still cites."""
        signed = self._signature.partition(_COUNTER_EVIDENCE)[2].split()
        return [piece_id for piece_id in self.for_print().piece_ids if piece_id in signed]

    @property
    def _signature(self) -> str:
        return self.render().partition(_GENERATED)[2].partition("-->")[0]

    def for_print(self) -> Self:
        """Drop comments and the list of citations, but not what a person wrote below that."""
        blocks: list[Block] = []
        for block in self.blocks:
            if isinstance(block, Paragraph):
                if markdown := _NOT_FOR_PRINT.sub("", block.markdown).strip():
                    blocks.append(
                        Paragraph(_NOTE_WITH_WIDE_COLON.sub(r"\1: ", markdown), block.line)
                    )
            elif block != Heading(1, CITATIONS_HEADING):
                blocks.append(block)
        return type(self)(blocks)

    def sections(self, level: int = 6) -> list[list[Block]]:
        """Cut the draft before each heading down to that level."""
        sections: list[list[Block]] = []
        for block in self.blocks:
            if not sections or (isinstance(block, Heading) and block.level <= level):
                sections.append([])
            sections[-1].append(block)
        return sections

    @property
    def piece_ids(self) -> list[str]:
        """Each piece that is cited, once."""
        return list(dict.fromkeys(i for _, cited in self.citations() for i in cited.all_piece_ids))

    def citations(self) -> Iterator[tuple[Block, Cited]]:
        """Yield every citation in order, with the block that holds it."""
        for block in self.blocks:
            if isinstance(block, Quotation):
                yield block, block.cited
            elif isinstance(block, Paragraph):
                yield from ((block, part) for part in block.parts() if isinstance(part, Cited))


@cache
def _block_parser() -> "MarkdownIt":
    """It only says which lines make a block. Lists, notes and the rest are left to pandoc."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("zero").enable(["heading", "blockquote"])
    return parser.disable(["normalize", "inline", "text_join"])


def _as_commonmark(text: str) -> str:
    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    return text


def _quotations(lines: Sequence[str], number: int, file: Path) -> Iterator[Quotation]:
    """A citation ends a block, even with no blank line after it."""
    ends = {n for n, line in enumerate(lines, start=1) if _CITED_BLOCK.fullmatch(line.rstrip())}
    for start, end in pairwise(sorted({0, *ends, len(lines)})):
        if any(line.strip(">＞ \t") for line in lines[start:end]):
            yield _quotation(lines[start:end], file, number + start)


def _quotation(lines: Iterable[str], file: Path, number: int) -> Quotation:
    text = "\n".join(line.lstrip()[1:].strip(" \t") for line in lines)
    match = _CITED_BLOCK.fullmatch(
        re.sub("(?<=[a-z,.])\n(?=[A-Za-z])", " ", text).replace("\n", "")
    )
    if not match or (cited := Cited.of(match)).bases:
        raise KaojuError(
            "this block quotation does not end in a citation",
            "end it with the id of its piece, as in [@pb:KR1e0122_SBCK_016-3a].",
            file,
            number,
        )
    return Quotation(cited.words or "", cited.piece_ids, cited.references, number)
