"""Code quotes and cites: it binds a model's words to their source, and checks every quotation."""

from collections.abc import Iterator, Sequence

from pipeline.contracts.draft import Block, Cited, Draft, Heading, Paragraph, Quotation
from pipeline.contracts.evidence import Evidence, Witness, joined_text, runs
from pipeline.errors import KaojuError
from pipeline.manuscript.places import Place
from pipeline.text.markdown import escape
from pipeline.text.quoting import difference, inline_quotations, is_verbatim, locate, without_marks


class UnsourcedError(LookupError):
    """Words in 「」 that none of the sources holds."""


def bind(prose: str, sources: Sequence[Sequence[Witness]]) -> Paragraph:
    """Replace what stands in each 「」 with the source's own characters, and cite it.

    Of several sources that hold the words, the first is cited.
    """
    return Paragraph.of(
        _cite(part, sources) if number % 2 else escape(part)
        for number, part in enumerate(inline_quotations(prose))
    )


def _cite(words: str, sources: Sequence[Sequence[Witness]]) -> Cited:
    for run in sources:
        text = joined_text(run)
        if span := locate(words, text):
            piece_ids = tuple(witness.piece_id for witness in Place(run, span).pieces)
            return Cited(without_marks(text[span]), piece_ids)
    raise UnsourcedError(words)


def is_faithful(words: str, witnesses: Sequence[Witness], *, whole: bool) -> bool:
    """A block is its pieces, whole and in order; inline words are any stretch of them."""
    texts = [joined_text(run) for run in runs(witnesses)]
    return texts == [words] if whole else any(is_verbatim(words, text) for text in texts)


def check_draft(draft: Draft, evidence: Evidence, file: str) -> None:
    """Refuse a draft in which any quotation is not what the piece it cites says."""
    faults = [f"line {block.line}: {fault}" for block, fault in _faults(draft, evidence)]
    if faults:
        raise KaojuError(
            "\n".join(["the quotations do not all match their sources", *faults]),
            "restore the source's characters, as 2_final_corpus.yaml has them. "
            "For words that are not a source's, use “ ” instead of 「」.",
            file,
        )


def _faults(draft: Draft, evidence: Evidence) -> Iterator[tuple[Block, str]]:
    for block in draft.blocks:
        if not isinstance(block, Quotation):
            parts = [block.markdown] if isinstance(block, Heading) else block.parts()
            for part in parts:
                if isinstance(part, str) and (at := max(part.find("「"), part.find("」"))) >= 0:
                    yield (
                        block,
                        f"「」 with no citation after it: …{part[max(0, at - 15) : at + 5]}",
                    )
    for block, cited in draft.citations():
        if unknown := [i for i in cited.piece_ids if i not in evidence.by_id]:
            yield block, f"{unknown[0]} is not in the final corpus"
            continue
        witnesses = evidence.select(cited.piece_ids)
        whole = isinstance(block, Quotation)
        if whole and len(runs(witnesses)) > 1:
            yield block, "one block cites pieces that do not follow each other in the book"
        elif cited.words is not None and not is_faithful(cited.words, witnesses, whole=whole):
            diff = difference(cited.words, joined_text(witnesses))
            yield block, f"the quotation differs from {', '.join(cited.piece_ids)}\n{diff}"
