"""Mark the works and scholars that a model names from memory.

The writer is asked to do so itself, and the editor to report what it sees. Beside that, a title
in 《》 is doubted unless it is known, and so is a name that stands where a scholar's would.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Self

from pipeline.contracts.editions import NEWEST_RULES, ReadingRule, ReadingRules
from pipeline.literature.library import Library
from pipeline.manuscript.draft import CITED, Cited
from pipeline.screening.evidence import Evidence, joined_text
from pipeline.text.folding import fold
from pipeline.text.han import HAN, HAN_RUN, NUMERAL

UNCONFIRMED = "【待核】"
"""Marks a modern work that a model named from memory."""

# The patterns read folded text, and so are written in simplified characters.
_SURNAME = (
    "(?:欧阳|上官|诸葛|[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖萧田董袁潘蒋蔡余杜叶"
    "程苏魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦傅邹孟熊秦邱江尹薛阎闫段雷侯龙陶黎贺顾毛郝龚邵万钱严武戴"
    "孔汤晁葛裘饶邢甘蒲俞詹樊柳童翁瞿卜虞劳])"
)
_NAME = f"{_SURNAME}[{HAN}]??(?![人者家士儒氏帝王子臣民官书传史志注说论代朝则也又亦还所都曾便就即已并更先虽在的何时])[{HAN}]"
_OPENING = f"(?:(?<![{HAN}])|(?<=[如据与和及而但按])|(?<=后来|近年|此后))"
_SAYS = "(?:[则也又亦还曾已更]|早已|进一步)?(?:认为|指出|提出|主张|考证|强调|论证|推测|注意到|的研究|等人?的研究|等人?认为|所言|的观点)"
_YEAR = r"(?:1[89]|20)\d\d[a-z]?年?"
_LETTER = "[A-Za-zÀ-ž'’-]"
_LATIN = f"[A-ZÀ-Þ][a-zß-ž]{_LETTER}*(?:(?:[ .:,]+| & ){_LETTER}+)*"

_TITLE = re.compile("《([^《》]+)》")
_PEOPLE = [
    re.compile(pattern)
    for pattern in (
        f"{_OPENING}({_NAME})(?={_SAYS}|、{_NAME}(?:等人?)?{_SAYS})",
        f"(?<=学者|学家|教授)({_NAME})(?={_SAYS}|[《（(、，]|在)",
        f"({_NAME})(?:先生|教授|院士|研究员)",
        f"([{HAN}]{{1,4}}·[{HAN}]{{2,6}}?)(?={_SAYS}|[《（(、，。]|[的在])",
        f"({_LATIN})",
    )
]
_AUTHOR_AND_YEAR = re.compile(
    rf"(?:([{HAN}]{{1,3}}(?<![年代间朝期末初后前战争动变命])|[A-Z]{_LETTER}+)(?: et al\.)? ?[（(]{_YEAR}(?:[:：,，] ?[\d-]+)?[）)]"
    rf"|[（(]([^（）()\d]{{2,30}}?)[,，] ?{_YEAR}(?:[:：,，] ?[\d-]+)?[）)])"
)
_KEY = re.compile(r"\[@[^\]]*\]")
_NUMBER = r"(?![0０])\d{1,3}"  # a longer one is a year
_CIRCLED = "[①-⑳⑴-⒇❶-❿]"
_BARE_NUMBER = re.compile(
    rf"[\[［〔【] *(?:\^|注|文献)? *{_NUMBER}(?: *[-–—~～－,，、;；] *{_NUMBER})*"
    r"(?: *(?:[:：]|[,，] *(?:第|pp?\.)) *[\d–—-]+页?)? *[\]］〕】](?!\d+号)(?:\d+(?:-\d+)?(?=[，。；]))?"
    # A note's mark ends a clause or follows a quotation, while a list's leads an item.
    rf"|(?<=[{HAN}）。！？])(?<![第见即如与和及至]){_CIRCLED}+(?=[，。；！？]|$)"
    rf"|(?:(?<=[」”』》])|(?<=[」”』][，。！？])){_CIRCLED}+"
)
_LIST_ITEM = re.compile(
    rf"(?:^|(?<=[：:；;。，]))(?<![」”』][，。])({_CIRCLED}) ?(?=[{HAN}《“「A-Za-z])"
)
_CHAPTER_OF = re.compile(f"》(?:卷(?:{NUMERAL}|\\d+)[上中下]?|的|中的|之)?$")
_CHAPTER = re.compile(f"[{HAN}]{{1,6}}(?:[纪传志书表篇训注疏]|世家)[上中下]?")
_QUOTED = re.compile("「[^「」]*」")
_TO_NEXT_PART = re.compile("[^，。；！？、和与及]{0,6}")
_MARK_FOLLOWS = re.compile(f"[^，。；！？、《]{{0,24}}{UNCONFIRMED}")


@dataclass(frozen=True)
class Known:
    """What a model may name: the library, the project's own sources, and the old books."""

    keys: frozenset[str]
    titles: frozenset[str]
    people: frozenset[str]
    years: frozenset[str]
    names: str
    """Folded text in which any name that is known occurs."""
    sources: str
    rules: ReadingRules

    @classmethod
    def of(
        cls,
        library: Library,
        evidence: Evidence | None = None,
        given: Iterable[str] = (),
        rules: ReadingRules = NEWEST_RULES,
    ) -> Self:
        """`given` is text that a person wrote."""
        evidence = evidence or Evidence(themes=[], readings=[], witnesses=[])
        books = [reading.book for reading in evidence.readings]
        locators = [witness.locator for witness in evidence.by_id.values()]
        given = [*given, *(f"{theme.theme} {theme.description}" for theme in evidence.themes)]
        titles = [
            *(work.title for work in library.works),
            *(work.csl.get("container-title", "") for work in library.works),
            *(book.title for book in books),
            *(name or "" for locator in locators for name in (locator.work, locator.division)),
            *(title or "" for locator in locators for _, title in locator.chapters),
        ]
        people = [
            *(name for work in library.works for name in work.people),
            *(person.name for book in books for person in (*book.authors, *book.commentators)),
        ]
        names = [
            *people,
            *(book.edition for book in books),
            *titles,
            *given,
            "Kaoju Kanripo",
        ]
        short = (re.split(f"[：:（(]|——|第{NUMERAL}", title)[0] for title in titles)
        named = (title for text in names for title in _TITLE.findall(text))
        # An old book goes by the end of its title too: 繁露, 左传.
        tails = (book.title[at:] for book in books for at in range(len(book.title) - 1))
        return cls(
            frozenset(library.by_key),
            frozenset(map(_bare, [*titles, *short, *named, *tails])),
            frozenset(map(fold, people)),
            frozenset(work.year for work in library.works if work.year),
            fold("\n".join(dict.fromkeys(names))),
            fold(joined_text(evidence.by_id.values())),
            rules,
        )

    def mark(self, prose: str, *, modern: Iterable[str] = (), english: bool = False) -> str:
        """Put 【待核】 after each doubtful mention that lacks it. A reader may say which are `modern`."""
        text = _blank(_QUOTED, fold(prose))
        words = _blank(_KEY, text)
        spans = {
            *self._keys(text, prose),
            *self._numbers(words),
            *self._mentions(words, english),
            *self._reported(words, modern),
        }
        return _marked(prose, text, spans)

    def mark_numbers(self, prose: str) -> str:
        """For a keyword or an English title, whose words would all pass for names."""
        text = _blank(_QUOTED, fold(prose))
        return _marked(prose, text, set(self._numbers(text)))

    def _numbers(self, text: str) -> Iterator[tuple[int, int]]:
        """A bare [3] would pass for a citation in print, and cites nothing."""
        if ReadingRule.BARE_NUMBERS not in self.rules:
            return
        items = _LIST_ITEM.findall(text)
        for match in _BARE_NUMBER.finditer(text):
            in_context = text[max(0, match.start() - 2) : match.end()]
            is_repeated = in_context in self.names or in_context in self.sources
            if not (is_repeated or match[0] in items):
                yield match.span()

    def _keys(self, text: str, prose: str) -> Iterator[tuple[int, int]]:
        for written in _KEY.finditer(text):
            match = CITED.fullmatch(prose, *written.span())
            cited = match and Cited.of(match)
            if (
                not cited
                or cited.all_piece_ids
                or any(r.key not in self.keys for r in cited.references)
            ):
                yield written.span()

    def _reported(self, text: str, modern: Iterable[str]) -> Iterator[tuple[int, int]]:
        for name in filter(None, (fold(name).strip("《》“” ") for name in modern)):
            if _bare(name) not in self.titles and not self._is_person(name):
                yield from (match.span() for match in re.finditer(f"{re.escape(name)}》?", text))

    def _mentions(self, text: str, english: bool) -> Iterator[tuple[int, int]]:
        for match in _TITLE.finditer(text):
            if not self._is_title(
                match[1], is_chapter=bool(_CHAPTER_OF.search(text[: match.start()]))
            ):
                yield match.span()
        text = _blank(_TITLE, text)
        for match in _AUTHOR_AND_YEAR.finditer(text):
            name = match[1] or match[2]
            is_dated = any(year in match[0] for year in self.years)  # or it is another work
            if not (is_dated and (self._is_person(name) or self._is_person(name[-2:]))):
                yield match.span()
        if not english:
            yield from (m.span() for m in _scholars().finditer(text) if m[0] not in self.names)
            named = (match for pattern in _PEOPLE for match in pattern.finditer(text))
            yield from (match.span() for match in named if not self._is_person(match[1]))

    def _is_title(self, title: str, is_chapter: bool) -> bool:
        book = _bare(re.split("[·・‧•]", title)[0])
        old = _listed("premodern.txt")
        return (
            not self.titles.isdisjoint([_bare(title), book])
            or re.sub("(?:注疏|正义|集解|索隐|[注疏传笺篇训]|[上中下])$", "", book) in old
            or book in old
            or book in self.sources
            or (is_chapter and bool(_CHAPTER.fullmatch(book)))
        )

    def _is_person(self, name: str) -> bool:
        if not HAN_RUN.search(name):
            return all(word in self.names for word in re.findall(r"\w\w+", name))
        # In 王充既认为, the pattern cannot tell where the name ends.
        listed = (
            some in _listed("premodern.txt") or some in self.people for some in (name, name[:-1])
        )
        return any(listed) or name in self.names or name in self.sources


def _marked(prose: str, text: str, spans: set[tuple[int, int]]) -> str:
    """`text` is the prose as the patterns read it. One mark serves a run of mentions."""
    starts = {start for start, _ in spans}
    marked = len(prose) + 1
    for start, end in sorted(spans, key=lambda span: (-span[1], span[0])):
        gap = _TO_NEXT_PART.match(text, end)
        runs_on = end > marked or (gap and not starts.isdisjoint(range(end, gap.end() + 1)))
        if not (runs_on or _MARK_FOLLOWS.match(text, end)):
            prose = prose[:end] + UNCONFIRMED + prose[end:]
        marked = min(marked, start)
    return prose


def _bare(title: str) -> str:
    return "".join(filter(str.isalnum, fold(title).casefold()))


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Hide what stands between a pair of marks, and keep the offsets."""
    return pattern.sub(lambda match: match[0][0] + " " * (len(match[0]) - 2) + match[0][-1], text)


@cache
def _listed(name: str) -> frozenset[str]:
    lines = files(__package__).joinpath(name).read_text("utf-8").splitlines()
    return frozenset(fold(" ".join(line for line in lines if not line.startswith("#"))).split())


@cache
def _scholars() -> re.Pattern[str]:
    return re.compile(
        "|".join(sorted(_listed("scholars.txt"), key=lambda name: (-len(name), name)))
    )
