"""Find the 篇 headings of a file.

Electronic texts mark them. A woodblock edition only indents them, as it also indents whole
paragraphs, poems and lists. A wrong 篇 is a false citation, so wherever a line might be a heading
that these rules cannot read, the 篇 becomes unknown until the next sure one.
"""

import re
from collections import Counter

from pipeline.sources.kanripo.markup import BREAK, HEADING_END, HEADING_START, SPACE

_MARKED = re.compile(r"^(\x00*)(?:\*+ +[\d.]*|\d+\.\d+(?=[ 　]*《))([^\n\x00]*)", re.MULTILINE)
_NOTES = re.compile(r"\([^()]*\)?")
_NUMBERED = re.compile(r"[^卷巻　]+?(?:第[一二三四五六七八九十百廿卅]+[上中下]?|篇[上中下]?)")
_SIGNATURE = re.compile("[卷巻]|四庫全書|[撰著編輯纂註注修脩譯]$")
_MAX_TITLE = 16
_UNKNOWN = HEADING_START + HEADING_END


def mark_headings(body: str) -> str:
    """Set each heading between HEADING_START and HEADING_END; an empty one means "unknown"."""
    if "* " in body or "《" in body:
        body, marked = _MARKED.subn(_mark, body)
        if marked:
            return body
    lines = [line for line in body.replace(f"\n{BREAK}\n", f"{BREAK}\n").split("\n") if line]
    for number, is_title in _indented_headings(lines).items():
        text = lines[number].rstrip(BREAK)
        if is_title:
            title, bracket, note = text.strip().partition("(")
            marked_line = f"{HEADING_START}{title}{HEADING_END}{bracket}{note}"
        else:
            marked_line = _UNKNOWN + text.lstrip()
        lines[number] = marked_line + lines[number][len(text) :]
    return "\n".join(lines)


def _mark(match: re.Match[str]) -> str:
    title = match[2].strip()
    if "|" in title:  # a row of a table
        return match[1] + title
    return f"{match[1]}{HEADING_START}{title}{HEADING_END}"


def _indented_headings(lines: list[str]) -> dict[int, bool]:
    """Map the number of each line that stands out to whether it is surely a title."""
    indents = {
        number: len(line) - len(line.lstrip(SPACE))
        for number, line in enumerate(lines)
        if line[0] == SPACE
    }
    if not indents:
        return {}
    width = max(_MAX_TITLE, Counter(map(len, lines)).most_common(1)[0][0]) - 1
    full = Counter(
        indent for number, indent in indents.items() if len(lines[number].rstrip(BREAK)) >= width
    )
    titles, standing_out = {}, []
    for number, indent in indents.items():
        if full[indent] < 2:  # running text never starts at this indent
            standing_out.append(number)
        line = lines[number]
        ends_paragraph = indents.get(number - 1) == indent and len(lines[number - 1]) >= width
        if not ends_paragraph and (len(line) < width or "(" in line):
            title = line.partition("(")[0].strip(SPACE + BREAK)
            stands_alone = title == _NOTES.sub("", line).strip(SPACE + BREAK)
            if stands_alone and 0 < len(title) <= _MAX_TITLE and BREAK not in title:
                titles[number] = title

    sure = {number for number, title in titles.items() if _NUMBERED.fullmatch(title)}
    if sure:
        return {n: n in sure for n in {*sure, *standing_out} if n in sure or n - 1 not in sure}
    return {
        number: number in titles
        and SPACE not in titles[number]
        and not _SIGNATURE.search(titles[number])
        and number + 1 < len(lines)
        and indents.get(number + 1, 0) < indents[number]
        and indents.get(number - 1) != indents[number]
        for number in standing_out
    }
