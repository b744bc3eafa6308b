"""Escape all that pandoc would take for markup in a person's prose, unless they evidently meant it.

In doubt a mark is printed, since a stray asterisk is seen and a lost one is not. Text that is
escaped already, as all of a model's is, stays as it is.
"""

import re
from collections.abc import Iterator

from pipeline.manuscript.chart import CHART

_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff“”‘’"
_LATIN = re.compile(rf"[^\W_{_WIDE}]")
_ENDING = "，。、；：！？）》」』】”’,.;:!?)]/"
_ESCAPE = r"\\[!-/:-@\[-`{-~＞]"

_IN_PATH = r"[^\s\0，。、；：！？“”「」]"
_DRIVE = r"(?<![A-Za-z])[A-Za-z]:\\(?![\\*\[\]<>{}#@$&|~^`])"
_PATH = re.compile(
    rf"{_IN_PATH}*?{_DRIVE}{_IN_PATH}*(?: [\w ()-]{{1,30}}\\{_IN_PATH}*)*|{_IN_PATH}+"
)

_TOKEN = re.compile(
    rf"""
    (?P<meant>
        {_ESCAPE}
      | ^[ ]*(?:(?:\*[ ]*){{3,}}$|\*(?=[ \t])|:::.*)                     # a rule, a bullet, a div
      | \[\^[^\]\s]+\]:?                                                # a footnote
      | \](?:\((?:https?://|mailto:|\.{{0,2}}/)[^()\n]*\)|\{{custom-style="[^"\n]*"\}})
      | !\[[^\]\n]*\]\((?:[^()\n]+\.(?i:png|jpe?g|gif|svg|tiff?)|{CHART})\)
    )
    | (?P<address>(?:[A-Za-z]{{2,8}}://|www\.)[!-'*-;=?-Z^_a-z~]*[A-Za-z0-9/])
    | (?P<emphasis>\*+|_+)
    | [\\`<&@\#] | (?<=\])[({{:]
    """,
    re.VERBOSE | re.MULTILINE,
)
_CODE = re.compile(
    rf"{_ESCAPE}|(?<![A-Za-z0-9`])(?P<ticks>`+)(?!`)[^\0]+?(?<!`)(?P=ticks)(?![A-Za-z0-9`])"
)

_OPERAND = "[0-9０-９〇一二三四五六七八九十百千万萬长長宽寬广廣高深厚袤]"
_PRODUCT = re.compile(rf"{_OPERAND}\w{{0,2}}(?:\*{_OPERAND}[^\W_]{{0,7}}){{2,}}")

_NUMBERED = re.compile(r"^(?P<indent> *(?:[-+*] +)?)(?P<number>\d+)\.(?=\s|\Z)", re.MULTILINE)
_WIDE_GAP = re.compile(r"^( *(?:[-+*]|\d+\.))[ \t]{2,}", re.MULTILINE)
_TABLE = re.compile(r"^(?P<rule>(?=.*\|)(?=.*-)[-:|+ ]+)\n(?P<rows>(?:.*\|.*\n?)+)", re.MULTILINE)
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def as_typed(markdown: str) -> str:
    """For one paragraph or heading. A NUL may stand in for a citation."""
    text = _outside_code(_WIDE_GAP.sub(r"\1 ", markdown))  # or the item would be a block of code
    return _TABLE.sub(_with_every_cell, text)


def with_numbers_as_typed(markdown: str) -> str:
    """A list is numbered anew, so a number that does not count on, such as a year, starts none."""
    last: dict[str, int] = {}

    def mark(line: re.Match[str]) -> str:
        indent, number = line["indent"], int(line["number"][:9])
        if number not in (1, last.get(indent, 0) + 1):
            return f"\n{indent if indent.strip() else ''}{line['number']}\\."
        last[indent] = number
        return line[0]

    return _NUMBERED.sub(mark, markdown)


def _outside_code(markdown: str) -> str:
    """Emphasis may span code, so the code is taken out and put back."""
    spans: list[str] = []

    def take(match: re.Match[str]) -> str:
        if not match["ticks"]:
            return match[0]
        spans.append(match[0])
        return "\1"

    prose = _PATH.sub(_with_backslashes, _CODE.sub(take, markdown.replace("\1", "")))
    return re.sub("\1", lambda _: spans.pop(0), _escaped(prose))


def _with_backslashes(word: re.Match[str]) -> str:
    """Where one backslash escapes nothing, as in a Windows path, the others do not either."""
    if re.search(_DRIVE, word[0]) or "\\" in re.sub(_ESCAPE, "", word[0]):
        return re.sub(r"\\([*_]*)", lambda m: "".join(f"\\{mark}" for mark in m[0]), word[0])
    return word[0]


def _escaped(text: str) -> str:
    runs = [token for token in _TOKEN.finditer(text) if token["emphasis"]]
    emphasis = {run.start() for run in _paired(runs, text)}

    def escape(token: re.Match[str]) -> str:
        if token["meant"] or token.start() in emphasis:
            return token[0]
        marks = r"[*_&@#^]" if token["address"] else "."
        return re.sub(marks, r"\\\g<0>", token[0])

    return _TOKEN.sub(escape, text)


def _paired(runs: list[re.Match[str]], text: str) -> Iterator[re.Match[str]]:
    """Yield the runs of * or _ that open or close emphasis."""
    in_products = {at for product in _PRODUCT.finditer(text) for at in range(*product.span())}
    unclosed: list[re.Match[str]] = []
    for run in runs:
        if run.start() in in_products or len(run[0]) > 3:
            continue
        for depth in (1, 2):  # as in **a *b***
            openers = unclosed[-depth:]
            if "".join(opener[0] for opener in openers) == run[0] and _closes(run, openers[-1]):
                del unclosed[-depth:]
                yield from (*openers, run)
                break
        else:
            if _opens(run):
                unclosed = [*(opener for opener in unclosed if opener[0] != run[0]), run]


def _neighbours(run: re.Match[str]) -> tuple[str, str]:
    return run.string[run.start() - 1 : run.start()] or " ", run.string[run.end() :][:1] or " "


def _opens(run: re.Match[str]) -> bool:
    before, after = _neighbours(run)
    if after.isspace() or after in _ENDING or before in "/\\":
        return False
    if "_" in run[0]:
        return not (before.isalnum() or before in ".=-")
    return not (_LATIN.match(before) or before == ")") or _is_wide(after)


def _closes(run: re.Match[str], opener: re.Match[str]) -> bool:
    before, after = _neighbours(run)
    words = run.string[opener.end() : run.start()]
    if before.isspace() or before in "/\\(（":
        return False
    if "_" in run[0]:
        is_name = run[0] == "__" and words.isascii() and words.isidentifier()
        return not (is_name or re.match(r"[./\\]?\w", run.string[run.end() :]))
    # Not *kaŋ与*kraŋ, which are two reconstructed words.
    return not _LATIN.match(after) or _is_wide(words[0]) or (len(run[0]) > 1 and _is_wide(before))


def _is_wide(character: str) -> bool:
    return bool(re.match(f"[{_WIDE}]", character))


def _with_every_cell(table: re.Match[str]) -> str:
    """pandoc drops the cells for which a table has no column. They join the last one."""
    columns = len(re.findall("-+", table["rule"]))

    def fitted(row: re.Match[str]) -> str:
        cells = _CELL_BORDER.split(re.sub(r"^ *\||(?<!\\)\| *$", "", row[0]))
        last = "\\|".join(cells[columns - 1 :])
        return f"|{'|'.join([*cells[: columns - 1], last])}|" if cells[columns:] else row[0]

    return f"{table['rule']}\n{re.sub('.+', fitted, table['rows'])}"
