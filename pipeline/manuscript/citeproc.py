"""Have pandoc word the citations and the reference list, apart from the text that they belong to."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pipeline.contracts.errors import KaojuError
from pipeline.contracts.pandoc import PandocError, convert
from pipeline.literature.library import NAME_VARIABLES, CslItem, is_foreign
from pipeline.literature.surnames import EASTERN, pinyin_order
from pipeline.manuscript.csl import Style
from pipeline.manuscript.house_style import for_style, with_worded_numbers
from pipeline.manuscript.places import Place
from pipeline.manuscript.references import csl_items, say, source_cite

Node = dict[str, Any]
"""An element of pandoc's JSON tree."""

_API_VERSION = [1, 23]
_QUOTES, _STAND_INS = "“”‘’", "\ufdd0\ufdd1\ufdd2\ufdd3"

_LOCATOR, _SUFFIX = "\ufde0", "\ufde1"

_COMMA, _INERT, _RANKED = "\ufdd4", "\ufdd5", "\ufdd6"
_RANK = re.compile(rf"\d{{7}}{_RANKED}")
_UNSHIELDED = str.maketrans(_STAND_INS + _COMMA, _QUOTES + ",", _INERT)
_TITLES = ("title", "title-short")


@dataclass(frozen=True)
class Worded:
    citations: list[list[Node]]
    entries: dict[str, Node]
    """By the id of their item, in the order of the list."""

    def reworded(self, reword: Callable[[str], str]) -> "Worded":
        def visit(node: Node) -> Node:
            return node | {"c": reword(node["c"])} if node.get("t") == "Str" else node

        return Worded(*json.loads(json.dumps([self.citations, self.entries]), object_hook=visit))


def word(
    cites: Sequence[Node], items: Sequence[CslItem], style: Style, *, numbered: bool = True
) -> Worded:
    """A style speaks one language at a time, so foreign works may take a second pass."""
    foreign = {item["id"] for item in items if is_foreign(item)}
    chinese_xml = style.for_pandoc(foreign=False, numbered=numbered)
    foreign_xml = style.for_pandoc(foreign=True, numbered=numbered)
    items = _prepared(items, style)
    first = second = _run(cites, items, style, chinese_xml)
    if foreign and foreign_xml != chinese_xml:
        second = _run(cites, items, style, foreign_xml)
    citations = [
        _closed_up(
            _with_latin_stop(abroad) if cite["c"][0][-1]["citationId"] in foreign else at_home
        )
        for cite, at_home, abroad in zip(cites, first.citations, second.citations, strict=True)
    ]
    entries = {key: (second if key in foreign else first).entries[key] for key in first.entries}
    return Worded(citations, entries)


def reference_lines(items: Sequence[CslItem], style: Style) -> list[str]:
    """Word each item as plain text, in the order given."""
    listed = [item | {"id": f"item{number}"} for number, item in enumerate(items)]
    entries = word([], listed, style, numbered=False).entries if listed else {}
    return [plain(entries.get(item["id"], item["title"])).strip() for item in listed]


def plain(tree: object) -> str:
    return "".join(_words(tree))


def _words(tree: object) -> Iterator[str]:
    match tree:
        case str():
            yield tree
        case {"t": "Space" | "SoftBreak" | "LineBreak"}:
            yield " "
        case {"t": "Str", "c": text}:
            yield text
        case {"t": "Quoted", "c": [kind, content]}:
            opening, closing = "“”" if kind["t"] == "DoubleQuote" else "‘’"
            yield from (opening, plain(content), closing)
        case {"t": "Div" | "Span" | "Link", "c": [_, content, *_]} | {"c": content}:
            yield from _words(content)
        case list():
            for node in tree:
                yield from _words(node)


def _prepared(items: Sequence[CslItem], style: Style) -> list[CslItem]:
    if not style.as_exported:
        return [for_style(item, style.name) for item in items]
    worded = (with_worded_numbers(item, style.name) for item in items)
    prepared = [_with_inert_numbers(for_style(item, style.name)) for item in worded]
    return _ranked(prepared) if style.sorts_by_words else prepared


def _with_inert_numbers(item: CslItem) -> CslItem:
    """pandoc would put a space in the pages 3,5, and make 3rd–4th of the edition 3-4."""
    item = dict(item)
    if "page" in item:
        item["page"] = re.sub(",(?! )", _COMMA, item["page"])
    if re.fullmatch(r"\d+(?:\W+\d+)+", item.get("edition", "")):
        item["edition"] = _INERT + item["edition"]
    return item


def _ranked(items: list[CslItem]) -> list[CslItem]:
    """Put before each Chinese name and title its rank by pinyin, which pandoc does not know.

    Digits sort before letters, so Western works follow. Since it is still pandoc that sorts, the
    list, its numbers and the letters of 2018a and 2018b agree. The ranks are taken out afterwards.
    """
    names = (name for item in items for role in NAME_VARIABLES for name in item.get(role, []))
    sorted_by = {(name.get("literal", ""), True) for name in names}
    sorted_by |= {(item.get(title, ""), False) for item in items for title in _TITLES}
    chinese = [pair for pair in sorted(sorted_by) if EASTERN.search(pair[0])]
    chinese.sort(key=lambda pair: pinyin_order(pair[0], is_name=pair[1]))
    ranked = {pair: f"{rank:07}{_RANKED}{pair[0]}" for rank, pair in enumerate(chinese)}

    def with_ranks(fields: CslItem, keys: Sequence[str], is_name: bool) -> CslItem:
        return fields | {
            k: ranked[p] for k in keys if (p := (fields.get(k, ""), is_name)) in ranked
        }

    return [
        with_ranks(item, _TITLES, is_name=False)
        | {
            role: [with_ranks(name, ["literal"], is_name=True) for name in item[role]]
            for role in NAME_VARIABLES
            if role in item
        }
        for item in items
    ]


def _run(cites: Sequence[Node], items: Sequence[CslItem], style: Style, xml: bytes) -> Worded:
    everything = {"t": "Cite", "c": [[mention(item["id"]) for item in items], []]}
    document = {
        "pandoc-api-version": _API_VERSION,
        "meta": {"nocite": {"t": "MetaInlines", "c": [everything]}},
        "blocks": [{"t": "Para", "c": [_with_literal_locators(cite)]} for cite in cites],
    }
    with TemporaryDirectory() as folder:
        csl, bibliography = Path(folder, "style.csl"), Path(folder, "items.json")
        csl.write_bytes(xml)
        bibliography.write_bytes(_shielded(items))
        options = ["--citeproc", f"--csl={csl}", f"--bibliography={bibliography}"]
        options += ["--metadata=link-bibliography:false", "--fail-if-warnings"]
        try:
            worded = convert(_shielded(document), "json", "json", options).decode()
        except PandocError as error:
            cause = f"pandoc could not word the references in this style: {error}"
            raise KaojuError(cause, "choose another style.", style.file) from None
    blocks = json.loads(_RANK.sub("", worded).translate(_UNSHIELDED))["blocks"]
    listed = [entry for block in blocks[len(cites) :] for entry in block["c"][1]]
    return Worded(
        [block["c"][0]["c"][1] for block in blocks[: len(cites)]],
        {entry["c"][0][0].removeprefix("ref-"): entry for entry in listed},
    )


def _shielded(data: object) -> bytes:
    """Hide quotation marks, which pandoc would turn into the locale's: 《》 in Chinese."""
    return (
        json.dumps(data, ensure_ascii=False).translate(str.maketrans(_QUOTES, _STAND_INS)).encode()
    )


def mention(key: str, suffix: str = "", unsigned: bool = False) -> Node:
    return {
        "citationId": key,
        "citationPrefix": [],
        "citationSuffix": [{"t": "Str", "c": suffix}],
        "citationMode": {"t": "SuppressAuthor" if unsigned else "NormalCitation"},
        "citationNoteNum": 0,
        "citationHash": 0,
    }


def _with_literal_locators(cite: Node) -> Node:
    """Give each locator the label "page", lest pandoc take its own 卷 or "p." for one and drop it."""

    def labelled(citation: Node) -> Node:
        suffix = plain(citation["citationSuffix"])
        if not suffix.startswith("{") or suffix.startswith("{}"):
            return citation
        return citation | {"citationSuffix": [{"t": "Str", "c": "{页 " + suffix[1:]}]}

    return {"t": "Cite", "c": [[labelled(citation) for citation in cite["c"][0]], []]}


def _closed_up(inlines: list[Node]) -> list[Node]:
    """pandoc puts a space after 参见."""
    return [
        node
        for before, node in pairwise([{}, *inlines])
        if not (node == {"t": "Space"} and plain(before).endswith(say("see")))
    ]


def _with_latin_stop(inlines: list[Node]) -> list[Node]:
    match inlines:
        case [*before, {"t": "Str", "c": str(last)}] if last.endswith("。"):
            return [*before, {"t": "Str", "c": last[:-1].rstrip(".") + "."}]
    return inlines


def citations_of(places: Sequence[Place], style: str) -> list[str]:
    """pandoc words one pattern for each book, since thousands of citations would keep it long."""
    cites = [source_cite(place, style) for place in places]
    blanks = [cite._replace(locator=cite.locator and _LOCATOR, suffix=_SUFFIX) for cite in cites]
    distinct = list(dict.fromkeys(blanks))
    nodes: list[Node] = [
        {"t": "Cite", "c": [[mention(key, f"{{{locator}}}{suffix}", unsigned)], []]}
        for key, locator, suffix, unsigned in distinct
    ]
    worded = word(nodes, csl_items(places, []), Style.of(style)).citations if places else []
    patterns = dict(zip(distinct, map(plain, worded), strict=True))
    return [
        patterns[blank].replace(_SUFFIX, cite.suffix).replace(_LOCATOR, cite.locator, 1)
        for cite, blank in zip(cites, blanks, strict=True)
    ]
