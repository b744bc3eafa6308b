"""Tell which 卷 a stretch of a file belongs to, and whether the author wrote it.

A file's number, and a `JUAN` header that is only a number, often differ from the 卷. So a 卷 is
named only where a header spells it out or the page itself prints it.
"""

import re
from typing import NamedTuple

from pipeline.contracts.sources import Part
from pipeline.text.folding import fold
from pipeline.text.han import numeral

_NUMBER = "[一二三四五六七八九十百千零〇廿卅]+"
_JUAN = rf"[卷巻][第之]?(?P<juan>{_NUMBER}(?:之(?:{_NUMBER}|[上中下]))?[上中下]?|[上中下首末])"
_NAMED = re.compile(_JUAN)
_PRINTED = re.compile(rf"^[　 ]*(?P<title>\w{{1,24}}?){_JUAN}(?P<rest>\w{{0,2}})(?!\w)", re.M)
_SBCK_FILE = re.compile(r"SB\w+-\d+(?P<work>.+)-(?P<label>.+?)\.?")
_PARATEXT = re.compile("[序叙跋]|目[录次]|总目|凡例|后记|附录|题[辞词]|进.*表")
_OPENING_LINES = 8


class Division(NamedTuple):
    name: str | None = None
    part: Part = "text"
    work: str | None = None


def division_of(headers: dict[str, str], opening: str, title: str, front: bool) -> Division:
    """Weigh the headers in force against the first lines printed after them."""
    label, work = headers.get("JUAN", ""), None
    if label.isdecimal():
        # CBETA alone numbers its files by 卷.
        label = f"卷{numeral(int(label))}" if "CBETA_ID" in headers and int(label) else ""
    if file := _SBCK_FILE.fullmatch(headers.get("FILE", "")):
        label, work = label or file["label"], file["work"]
    if front:
        return Division(label or "卷首", _part(label) or "paratext", work)

    lines = [line for line in opening.split("\n") if line][:_OPENING_LINES]
    printed = next(
        (m for m in _PRINTED.finditer("\n".join(lines)) if _resembles(m["title"], title)), None
    )
    if printed and _part(printed["title"] + printed["rest"], title):
        label = printed[0].strip()[len(printed["title"]) :] if printed["rest"] else printed["title"]
    elif printed and not label:
        label = f"卷{printed['juan']}"
    name = _NAMED.sub(r"卷\g<juan>", label) if _NAMED.match(label) else label
    return Division(name or None, _part(label) or "text", work)


def _part(label: str, title: str = "") -> Part | None:
    """Return the part that a label announces, unless the word belongs to the book's title."""
    words = fold(label).replace(fold(title), "")
    if "提要" in words:
        return "tiyao"
    if "考证" in words:
        return "kaozheng"
    return "paratext" if _PARATEXT.search(words) else None


def _resembles(printed: str, title: str) -> bool:
    """Allow for the variant and miscut characters of a title line."""
    ours, theirs = set(fold(printed)), set(fold(title))
    return 2 * len(ours & theirs) >= max(len(ours), min(len(theirs), 2))
