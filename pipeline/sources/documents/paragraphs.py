"""What every format is read into: paragraphs, some of them headings."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline.contracts.sources import Pagination
from pipeline.text.markdown import one_line

NOTE_START, NOTE_END = "\ufdd0", "\ufdd1"
"""Stand around a footnote. Unicode sets these two aside, so no text holds them."""

_NUMBER = "[0-9０-９一二三四五六七八九十百千零〇○两兩廿卅]+"
DIVISION = re.compile(
    rf"(?P<number>第 ?{_NUMBER} ?[回卷巻章出齣折则則篇]|[卷巻][之第]?{_NUMBER}|[卷巻][上中下]|楔子)"
    r"(?:[\s:：、.．]*(?P<title>[^。！？；「」“”]{1,50}))?"
)
_SENTENCE_END = re.compile(r"""[。！？…：.!?:][」』”’）)"']*$""")
_INVISIBLE = re.compile("[\u00ad\u200b\ufeff]")
_BLANKS = re.compile("[ \u3000]{2,}")


class Paragraph(NamedTuple):
    text: str
    is_heading: bool = False
    page: str | None = None
    line: int = 0


@dataclass
class Document:
    paragraphs: list[Paragraph]
    title: str = ""
    authors: list[str] = field(default_factory=list)
    pagination: Pagination = "paragraph"


def tidy(text: str) -> str:
    return _BLANKS.sub(
        lambda blanks: blanks[0][0], one_line(_INVISIBLE.sub("", text).replace("\xa0", " "))
    )


def join(left: str, right: str, between_han: str = "") -> str:
    """Join two lines: Western words need a space between them, and Chinese ones do not."""
    if not (left and right):
        return left + right
    return left + (" " if left[-1] < "\u2e80" and right[0] < "\u2e80" else between_han) + right


def is_division(line: str) -> bool:
    """Whether a line reads like 第三回 with a title, and not like a sentence that begins so."""
    match = DIVISION.fullmatch(line)
    return bool(match and not ("，" in line and line[match.end("number")].isalpha()))


def unwrap(lines: Iterable[tuple[int, str]]) -> Iterator[Paragraph]:
    """Make paragraphs of numbered lines, joining those that were only cut to fit a width."""
    numbered = list(lines)
    widths = sorted(len(line) for _, line in numbered if line.strip())
    full = 0.7 * widths[len(widths) * 3 // 4] if widths else 0
    parts: list[str] = []
    first, runs_on = 0, False
    for number, line in numbered:
        text = tidy(line)
        heading = is_division(text)
        if parts and (heading or not text or not runs_on or line[0].isspace()):
            yield Paragraph("".join(parts), is_division(parts[0]), line=first)
            parts = []
        if text:
            first = first if parts else number
            parts.append(join(parts[-1][-1], text)[1:] if parts else text)
            runs_on = not heading and len(line) >= full and not _SENTENCE_END.search(text)
    if parts:
        yield Paragraph("".join(parts), is_division(parts[0]), line=first)
