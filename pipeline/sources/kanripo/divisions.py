"""Tell which 卷 a page belongs to, and whether the author wrote it.

A file's number, and a `JUAN` header that is only a number, often differ from the 卷. So a 卷 is
named only where a header spells it out or the book prints it. A printed 卷 opens and closes with
its title line, and what stands outside the two is a preface or a colophon.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pipeline.contracts.sources import Part
from pipeline.text.folding import fold
from pipeline.text.han import numeral

_NUMBER = "[一二三四五六七八九十百千零〇廿卅]+"
_JUAN = rf"[卷巻][第之]?(?P<juan>{_NUMBER}(?:之(?:{_NUMBER}|[上中下]))?[上中下]?|[上中下首末])"
_NAMED = re.compile(_JUAN)
_TITLE_LINE = re.compile(
    rf"^\W{{0,3}}(?P<title>\w{{1,24}}?){_JUAN}(?P<rest>\w{{0,6}})(?!\w).*", re.MULTILINE
)
_SBCK_FILE = re.compile(r"SB\w+-\d+(?P<work>.+)-(?P<label>.+?)\.?")
_PARATEXT = re.compile("[序叙跋]|目[录次]|总目|凡例|后记|附录|题[辞词]|进.*表")

_PREAMBLE = 40
"""As many characters as may stand before an opening title line, such as 欽定四庫全書."""


class Division(NamedTuple):
    name: str | None = None
    part: Part = "text"
    work: str | None = None
    is_misfiled: bool = False
    """Whether these leaves stand in the file of another 卷, whose numbers their tags carry."""


class _TitleLine(NamedTuple):
    page: int
    start: int
    end: int
    division: Division


def divide(
    pages: Sequence[str], headers: Mapping[str, str], title: str, front: bool
) -> list[Division]:
    """Give the division of each of the pages that stand under the same headers."""
    declared, work = _declared(headers)
    if front:
        return [Division(declared or "卷首", _part(declared) or "paratext", work)] * len(pages)

    lines = list(_title_lines(pages, title, work))
    default = _division(declared or _cbeta_juan(headers), work)
    if not lines:
        return [default] * len(pages)
    preamble = sum(map(len, pages[: lines[0].page])) + lines[0].start
    stretches = _between([line.division for line in lines], default, bool(declared), preamble)

    # A page that a title line cuts in two goes with the larger half.
    divisions, passed = [], 0
    for number, page in enumerate(pages):
        shares: Counter[Division] = Counter()
        start = 0
        while passed < len(lines) and lines[passed].page == number:
            shares[stretches[passed]] += lines[passed].start - start
            opens = stretches[passed + 1] == lines[passed].division
            shares[stretches[passed + opens]] += lines[passed].end - lines[passed].start
            start, passed = lines[passed].end, passed + 1
        shares[stretches[passed]] += len(page) - start
        divisions.append(max(shares, key=shares.__getitem__) if start else stretches[passed])
    return divisions


def after(division: Division) -> Division:
    """Name what follows the end of a 卷."""
    if division.part != "text":
        return division
    return Division(f"{division.name or '卷'}末", "paratext", division.work)


def _between(
    printed: list[Division], default: Division, declared: bool, preamble: int
) -> list[Division]:
    """Give the division before the first title line, and after each."""
    first = printed[0]
    if preamble > _PREAMBLE and first not in printed[1:]:  # it closes a 卷 that began unseen
        ending = first._replace(is_misfiled=declared and first != default)
        stretches, is_open = [default if declared and len(printed) == 1 else ending], True
    elif preamble > _PREAMBLE:
        stretches, is_open = [Division("卷首", "paratext", first.work)], False
    else:
        stretches, is_open = [first], False
    for number, division in enumerate(printed):
        is_open = not is_open or division in printed[number + 1 :]
        stretches.append(division if is_open else after(stretches[-1]))
    return stretches


def _declared(headers: Mapping[str, str]) -> tuple[str, str | None]:
    """Return the label that the headers spell out, and the work that they name."""
    juan = headers.get("JUAN", "")
    label = "" if re.fullmatch("[0-9A-Za-z_.-]*", juan) else juan
    if file := _SBCK_FILE.fullmatch(headers.get("FILE", "")):
        return label or file["label"], file["work"]
    return label, None


def _cbeta_juan(headers: Mapping[str, str]) -> str:
    """CBETA alone numbers its files by 卷."""
    juan = headers.get("JUAN", "")
    numbered = "CBETA_ID" in headers and juan.isdecimal() and int(juan)
    return f"卷{numeral(int(juan))}" if numbered else ""


def _title_lines(pages: Sequence[str], title: str, work: str | None) -> Iterator[_TitleLine]:
    for number, page in enumerate(pages):
        if ("卷" in page or "巻" in page) and _NAMED.search(page):
            for line in _TITLE_LINE.finditer(page):
                is_title = len(line["rest"]) <= 2 or _part(line["rest"])
                if is_title and _resembles(line["title"], title):
                    label = f"卷{line['juan']}"
                    if _part(line["rest"]):
                        label += line["rest"]
                    elif _part(prefix := fold(line["title"]).replace(fold(title), "")):
                        label = line["title"][-len(prefix) :] + label
                    yield _TitleLine(number, *line.span(), _division(label, work))


def _division(label: str, work: str | None) -> Division:
    name = _NAMED.sub(r"卷\g<juan>", label) if _NAMED.match(label) else label
    return Division(name or None, _part(label) or "text", work)


def _part(label: str) -> Part | None:
    words = fold(label)
    if "提要" in words:
        return "tiyao"
    if "考证" in words or "附考" in words:
        return "kaozheng"
    return "paratext" if _PARATEXT.search(words) else None


def _resembles(printed: str, title: str) -> bool:
    """Allow for the variant and miscut characters of a title line."""
    ours, theirs = set(fold(printed)), set(fold(title))
    return 2 * len(ours & theirs) >= max(len(ours), min(len(theirs), 2))
