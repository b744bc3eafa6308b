"""Lay the manuscript out as pandoc Markdown."""

from collections.abc import Iterable, Iterator, Mapping

from pipeline.contracts.draft import Block, Cited, Draft, Paragraph, Quotation
from pipeline.contracts.evidence import Evidence
from pipeline.contracts.manuscript import Abstracts
from pipeline.contracts.project import Style
from pipeline.manuscript.places import Place, places_of
from pipeline.manuscript.references import pandoc_citation
from pipeline.manuscript.typography import ABSTRACT, ENGLISH_TITLE, LABEL, NOTE, TITLE
from pipeline.templating import Phrasebook
from pipeline.text.markdown import escape, one_line

say = Phrasebook("paper")


def compose(
    abstracts: Abstracts, method: str, body: Draft, evidence: Evidence, style: Style
) -> str:
    blocks = [
        _styled(TITLE, escape(abstracts.title)),
        _labelled(say("abstract"), abstracts.abstract),
        _labelled(say("keywords"), "；".join(abstracts.keywords)),
        _labelled(say("method"), method),
        _styled(ENGLISH_TITLE, escape(abstracts.title_en)),
        _labelled("Abstract:", f" {abstracts.abstract_en}"),
        _labelled("Keywords:", f" {'; '.join(abstracts.keywords_en)}"),
        *(_block(block, evidence, style) for block in body.blocks),
        f"# {say('references')}",
    ]
    return "\n\n".join(blocks) + "\n"


def method_statement(model_names: Mapping[str, str | None], places: Iterable[Place]) -> str:
    """Say which models took part, if any, and where the texts came from."""
    editions = [place.locator.edition for place in places]
    return one_line(say("method_statement", cast=model_names, editions=editions))


def _styled(style: str, markdown: str) -> str:
    return f'::: {{custom-style="{style}"}}\n{markdown}\n:::'


def _span(style: str, text: str) -> str:
    return f'[{escape(text)}]{{custom-style="{style}"}}'


def _labelled(label: str, text: str) -> str:
    return _styled(ABSTRACT, _span(LABEL, label) + escape(text))


def _block(block: Block, evidence: Evidence, style: Style) -> str:
    if isinstance(block, Quotation):
        (place,) = places_of(Cited(block.text, block.piece_ids), evidence)
        return (
            f"> {''.join(_with_notes(block.text, place.notes))} {pandoc_citation([place], style)}"
        )
    if isinstance(block, Paragraph):
        return "".join(
            p if isinstance(p, str) else _inline(p, evidence, style) for p in block.parts()
        )
    return block.render()


def _inline(cited: Cited, evidence: Evidence, style: Style) -> str:
    words = "" if cited.words is None else f"「{escape(cited.words)}」"
    # The space keeps pandoc from reading a link or an image, and goes when the note is made.
    return f"{words} {pandoc_citation(places_of(cited, evidence), style)}"


def _with_notes(text: str, notes: list[tuple[int, int]]) -> Iterator[str]:
    done = 0
    for start, end in notes:
        yield escape(text[done:start])
        yield _span(NOTE, text[start:end])
        done = end
    yield escape(text[done:])
