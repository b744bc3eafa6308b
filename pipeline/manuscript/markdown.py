"""Lay the manuscript out as pandoc Markdown, and convert that without reading any file that it names."""

import json
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pipeline.contracts.editions import ReadingRule, ReadingRules
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.pandoc import PandocError, convert
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.literature.library import CslItem
from pipeline.manuscript import typography as styles
from pipeline.manuscript.chart import CHART
from pipeline.manuscript.citeproc import Node, plain, word
from pipeline.manuscript.csl import Style
from pipeline.manuscript.draft import Block, Cited, Heading, Paragraph, Quotation
from pipeline.manuscript.figures import FIGURES, Figures
from pipeline.manuscript.files import DRAFT
from pipeline.manuscript.finding import places_of
from pipeline.manuscript.literal import as_typed, with_numbers_as_typed
from pipeline.manuscript.paper import Method, Paper
from pipeline.manuscript.places import Place
from pipeline.manuscript.references import pandoc_citation
from pipeline.manuscript.typography import CITATION
from pipeline.text.markdown import escape, one_line

log = logging.getLogger(__name__)
say = Phrasebook("manuscript/wording")

_LINK_OPENING = re.compile(r"^(?:[({]|\[(?!\^))")
"""Straight after a citation, pandoc would take it for part of a link or a span."""

_FIXED_WORDS = ("abstract", "keywords", "method", "references")

# Start from the barest reader, so that quotes, dashes, raw blocks and metadata all stay text.
_READER = (
    "markdown_strict-raw_html-shortcut_reference_links-spaced_reference_links"
    "+citations+fenced_divs+bracketed_spans+all_symbols_escapable+pipe_tables"
    "+east_asian_line_breaks+space_in_atx_header+footnotes+inline_notes"
    "+lists_without_preceding_blankline"
)


def method_statement(method: Method, paper: Paper) -> str:
    """Say how the paper was made, which models took part, and where the texts came from."""
    editions = [place.locator.edition for place in paper.places if not place.book.work]
    punctuated = any(place.punctuated for place in paper.places)
    facts = {"editions": editions, "punctuated": punctuated, "is_article": bool(paper.article)}
    return paper.in_script(one_line(say("method_statement", method=method, **facts)))


@dataclass(frozen=True)
class Composer:
    paper: Paper
    style: str
    rules: ReadingRules

    def compose(self, method: Method, author: str, affiliation: str) -> str:
        front = {name: self._block(text) for name, text in self.paper.front.items()}
        words = {n: self.paper.in_script(say(n)) for n in _FIXED_WORDS}
        blocks = [
            _styled(styles.TITLE, front["title"]),
            _styled(styles.AUTHOR, escape(author)),
            _styled(styles.AFFILIATION, escape(affiliation)),
            _styled(styles.ABSTRACT, _label(words["abstract"]) + front["abstract"]),
            _styled(styles.ABSTRACT, _label(words["keywords"]) + front["keywords"]),
            _styled(styles.ENGLISH_TITLE, front["title_en"]),
            _styled(styles.ENGLISH_ABSTRACT, f"{_label('Abstract:')} {front['abstract_en']}"),
            _styled(styles.ENGLISH_ABSTRACT, f"{_label('Keywords:')} {front['keywords_en']}"),
            self._body(),
            _styled(
                styles.METHOD,
                _label(words["method"]) + escape(method_statement(method, self.paper)),
            ),
            f"# {words['references']}",
        ]
        return "\n\n".join(filter(None, blocks)) + "\n"

    def _body(self) -> str:
        if ReadingRule.LITERAL_PROSE not in self.rules:
            return "\n\n".join(filter(None, map(self._block, self.paper.body.blocks)))
        blocks = (self._block(block, as_typed) for block in self.paper.body.blocks)
        return with_numbers_as_typed("\n\n".join(filter(None, blocks)))

    def _block(self, block: Block, prose: Callable[[str], str] = str) -> str:
        if isinstance(block, Quotation):
            return "> " + "".join(self._cited(block.cited, inline=False))
        if isinstance(block, Paragraph):
            parts = (
                [_LINK_OPENING.sub(r"\\\g<0>", part) if number else part]
                if isinstance(part, str)
                else self._cited(part, inline=True)
                for number, part in enumerate(_parts(block, prose))
            )
            return "".join(text for part in parts for text in part)
        return Heading(block.level, prose(block.markdown)).render()

    def _cited(self, cited: Cited, *, inline: bool) -> Iterator[str]:
        places = places_of(cited, self.paper.evidence, inline=inline)
        if cited.words is not None:
            words = _with_notes(cited.words, next((p for p in places if p.quoted), None))
            yield f"「{words}」{cited.stop}" if inline else words
        if self.paper.article:  # its statement of method says that once for all
            places = [replace(place, punctuated=False) for place in places]
        # The space keeps pandoc from reading a link or an image, and goes when the note is made.
        yield " " + pandoc_citation(places, cited.references, self.paper.library, self.style)


def _parts(paragraph: Paragraph, prose: Callable[[str], str]) -> list[str | Cited]:
    """Its prose is rewritten as a whole, since emphasis or a note may span a citation."""
    parts = list(paragraph.parts())
    parts[::2] = prose("\0".join(str(part).replace("\0", "") for part in parts[::2])).split("\0")
    return parts


def _with_notes(words: str, place: Place | None) -> str:
    """Set notes in small type among the text. Part of a note, quoted alone, needs no such help."""
    if not place or (place.voice == "note" and "（" not in words.replace("）（", "")):
        return escape(words)
    return "".join(
        _span(styles.NOTE, text) if noted else escape(text) for noted, text in place.by_voice(words)
    )


def _styled(style: str, markdown: str) -> str:
    return f'::: {{custom-style="{style}"}}\n{markdown}\n:::' if markdown else ""


def _span(style: str, text: str) -> str:
    return f'[{escape(text)}]{{custom-style="{style}"}}'


def _label(text: str) -> str:
    return _span(styles.LABEL, text)


def to_docx(
    markdown: str,
    items: Sequence[CslItem],
    style: Style,
    reference_docx: Path | None,
    rules: ReadingRules,
    figures: Figures,
    reword: Callable[[str], str] = str,
) -> bytes:
    """`reword` is applied to the text of the citations and of the reference list."""
    reader = _READER + ("+startnum" if ReadingRule.LITERAL_PROSE in rules else "")
    tree = json.loads(_run(markdown, reader, "json", []), object_hook=_without_links)
    tree["blocks"] = _with_figures(tree["blocks"], figures)
    worded = word(list(_cites(tree["blocks"])), items, style).reworded(reword)
    blocks = _Setter(iter(worded.citations), style.in_footnotes).set(tree["blocks"])
    listing = {"t": "Div", "c": [["refs", [], []], list(worded.entries.values())]}
    options = [f"--reference-doc={reference_docx}"] if reference_docx else []
    return _run(json.dumps(tree | {"blocks": [*blocks, listing]}), "json", "docx", options)


def _without_links(node: Node) -> Node:
    return _words_of(node) if node.get("t") == "Link" else node


def _words_of(link_or_image: Node) -> Node:
    return {"t": "Span", "c": [["", [], []], link_or_image["c"][1]]}


def _with_figures(tree: Any, figures: Figures | None) -> Any:
    """An image alone in its paragraph is set over its caption. Of any other, only the words stay."""
    match tree:
        case {"t": "Para", "c": [{"t": "Image", "c": [_, caption, [address, _]]}]} if (
            address == CHART
        ):
            return _figure({"t": "Str", "c": CHART}, caption)
        case {"t": "Para", "c": [{"t": "Image", "c": [attributes, caption, [address, _]]}]} if (
            figures and (uri := figures.embedded(unquote(address)))
        ):
            return _figure({"t": "Image", "c": [attributes, [], [uri, ""]]}, caption)
        case {"t": "Image", "c": [_, _, [address, _]]}:
            log.warning(
                "Only the caption of the picture %s is printed. Put it in the project's %s/ folder "
                "as PNG, JPEG or GIF, and give it a paragraph of its own in the draft.",
                *(unquote(address), FIGURES),
            )
            return _with_figures(_words_of(tree), figures)
        case {"c": content}:
            return tree | {"c": _with_figures(content, figures)}
        case list():
            return [_with_figures(node, figures) for node in tree]
    return tree


def _figure(picture: Node, caption: list[Node]) -> Node:
    lines = {styles.FIGURE: [picture], styles.FIGURE_CAPTION: _with_figures(caption, None)}
    return _div([_div([{"t": "Para", "c": line}], name) for name, line in lines.items()])


def _div(blocks: list[Node], style: str = "") -> Node:
    return {"t": "Div", "c": [["", [], [["custom-style", style]] if style else []], blocks]}


def _cites(tree: Any) -> Iterator[Node]:
    if isinstance(tree, list):
        for node in tree:
            yield from _cites(node)
    elif isinstance(tree, dict):
        yield from [tree] if tree.get("t") == "Cite" else _cites(tree.get("c"))


class _Setter:
    """Puts each worded citation where its key stood: as a footnote, or in the line."""

    def __init__(self, citations: Iterator[list[Node]], in_footnotes: bool) -> None:
        self._citations = citations
        self._in_footnotes = in_footnotes

    def set(self, tree: Any, in_note: bool = False) -> Any:
        if isinstance(tree, dict) and "c" in tree:
            return tree | {"c": self.set(tree["c"], in_note or tree["t"] == "Note")}
        if not isinstance(tree, list):
            return tree
        done: list[Any] = []
        for node in tree:
            if isinstance(node, dict) and node.get("t") == "Cite":
                if done and done[-1] == {"t": "Space"}:
                    done.pop()
                done.append(
                    self._citation(in_note, after_quotation=plain(done[-1:]).endswith("」"))
                )
            else:
                done.append(self.set(node, in_note))
        return done

    def _citation(self, in_note: bool, after_quotation: bool) -> Node:
        inlines = next(self._citations)
        if self._in_footnotes and not in_note:
            return {"t": "Note", "c": [{"t": "Para", "c": inlines}]}
        if self._in_footnotes:  # inside a person's own note, whose sentence goes on
            inlines = _without_stop(inlines)
            if after_quotation:
                inlines = [{"t": "Str", "c": "（"}, *inlines, {"t": "Str", "c": "）"}]
        return {"t": "Span", "c": [["", [], [["custom-style", CITATION]]], inlines]}


def _without_stop(inlines: list[Node]) -> list[Node]:
    match inlines:
        case [*before, {"t": "Str", "c": str(last)}]:
            return [*before, {"t": "Str", "c": last.removesuffix("。").removesuffix(".")}]
    return inlines


def _run(source: str, reader: str, writer: str, options: list[str]) -> bytes:
    try:
        return convert(
            source.encode(), reader, writer, [*options, "--sandbox", "--fail-if-warnings"]
        )
    except PandocError as error:
        raise KaojuError(
            f"pandoc could not typeset the manuscript: {error}",
            "correct the Markdown that it names, such as a footnote [^a] that nothing calls.",
            DRAFT.name,
        ) from None
