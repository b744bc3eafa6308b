"""Take one mandoku file apart into stretches of text, each under its page tag and headers."""

import re
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, Self

from pipeline.contracts.files import read_text
from pipeline.sources.kanripo import markup
from pipeline.sources.kanripo.headings import mark_headings
from pipeline.sources.kanripo.tags import PageTag, is_reprint_mark

_TAG_OR_COMMENT = re.compile(r"(<pb:[^<>\n]*>|\n#[^\n]*)")
_HEADER = re.compile(r"#\+(?:PROPERTY:\s*(\w+)|(\w+):)\s*(.*?)[\s¶]*", re.IGNORECASE)
_TAG = re.compile(r"<(pb:[^<>]*)>")
_TEXT_IN_COMMENT = re.compile(r"# i#(?!\[)(.*)")
_SHORT_LINE = 12


class Stretch(NamedTuple):
    """The text between two breaks, with the signs of `markup` in it."""

    text: str
    tag: PageTag | None
    """None before the file's first tag."""
    headers: dict[str, str]
    line: int


@dataclass(frozen=True)
class TextFile:
    path: Path
    stretches: list[Stretch]
    entities: list[str]
    layout: str
    """The body with its indents still in it."""

    @classmethod
    def read(cls, path: Path) -> Self:
        tokens = _TAG_OR_COMMENT.split("\n" + markup.CONTROL.sub("", read_text(path)))
        scanner = _Scanner(tokens)
        body = markup.strip_tags("".join(scanner.body))
        entities = markup.ENTITY.findall(body)
        marked = markup.mark_notes(mark_headings(markup.ENTITY.sub(markup.GLYPH, body)))
        texts = marked.split(markup.BREAK)
        stretches = [Stretch(text, *at) for text, at in zip(texts, scanner.breaks, strict=True)]
        return cls(path, stretches, entities, body)

    def sunken_ending(self) -> int | None:
        """Find the line of the new leaf from which all the rest is set lower than the text.

        At the end of a book, that is how a colophon with no heading shows itself.
        """
        depths = [_depth(page) for page in self.layout.split(markup.BREAK)]
        pages = [(s, d) for s, d in zip(self.stretches, depths, strict=True) if d is not None]
        base = min((depth for _, depth in pages), default=0)
        ending = list(takewhile(lambda page: page[1] >= base + 2, reversed(pages)))
        first = ending[-1][0] if len(ending) > 1 else None
        starts_leaf = first and first.tag and (first.tag.page or "").endswith("a")
        return first.line if first and starts_leaf else None

    def header(self, name: str) -> str:
        """Return the first value given for the header."""
        return next((s.headers[name] for s in self.stretches if name in s.headers), "")


def _depth(page: str) -> int | None:
    """Return the least indent of the page's full lines."""
    lines = [line for line in page.split("\n") if len(line) > _SHORT_LINE]
    return min((len(line) - len(line.lstrip(markup.SPACE)) for line in lines), default=None)


class _Scanner:
    """Separates the body from the tags and comments, and notes what holds at each break."""

    def __init__(self, tokens: list[str]) -> None:
        self.body = [tokens[0]]
        self.breaks: list[tuple[PageTag | None, dict[str, str], int]] = [(None, {}, 1)]
        self._line = tokens[0].count("\n")
        self._has_text = bool(tokens[0].strip())
        has_leaves = any(t[0] == "<" and not is_reprint_mark(t) for t in tokens[1::2])
        for mark, text in zip(tokens[1::2], tokens[2::2], strict=True):
            if mark[0] == "\n":
                self._line += 1
                self._comment(mark[1:])
            elif not (has_leaves and is_reprint_mark(mark)):
                self._break(PageTag.parse(mark[1:-1]), self.breaks[-1][1])
            self.body.append(text)
            self._line += text.count("\n")
            self._has_text = self._has_text or bool(text.strip("¶\n 　"))

    def _comment(self, comment: str) -> None:
        tag, headers, _ = self.breaks[-1]
        if header := _HEADER.fullmatch(comment):
            name, value = (header[1] or header[2]).upper(), header[3]
            if name == "LASTPB" and (last := _TAG.search(value)):
                tag = PageTag.parse(last[1])
            self._break(tag, headers | {name: value})
        elif words := _TEXT_IN_COMMENT.fullmatch(comment):
            self.body.append("\n" + words[1])
        elif "image missing" in comment and tag and self._has_text:
            self._break(tag.without_page(), headers)  # the leaves that follow have no tags

    def _break(self, tag: PageTag | None, headers: dict[str, str]) -> None:
        self.body.append(markup.BREAK)
        self.breaks.append((tag, headers, self._line))
        self._has_text = False
