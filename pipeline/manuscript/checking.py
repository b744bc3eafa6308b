"""Hold every quotation of a draft to the piece that it cites."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from pipeline.contracts.draft import CITED, Block, Cited, Draft, Heading, Quotation
from pipeline.contracts.evidence import Evidence, joined_text, runs
from pipeline.contracts.library import Library
from pipeline.contracts.project import Extent
from pipeline.errors import KaojuError
from pipeline.manuscript.places import find
from pipeline.text.punctuation import MARKS, is_unpunctuated, without_punctuation
from pipeline.text.quoting import difference, without_marks

_STRAY = re.compile(r"(?P<quotation>「[^「」]*」?|」)|(?<![\\\w])@\w")
_UNCITED = "「」 with no citation after it; [@piece_id], with no page, must follow at once"
_STRAY_AT = "an @ outside [@piece_id] or [@key, page] must be written \\@"
_OWN_NOTE = re.compile(r"(?<!\\)\[\^([^\]\s]+)\](:?)")


@dataclass(frozen=True)
class Checker:
    evidence: Evidence
    library: Library
    quotation: Extent = "whole"
    punctuate: bool = False

    def check(self, draft: Draft, file: str) -> None:
        faults = (
            (f"line {block.line + below}", fault)
            for block in draft.blocks
            for below, fault in self.faults(block)
        )
        refuse([*faults, *_unpaired_notes(draft)], file)

    def faults(self, block: Block) -> Iterator[tuple[int, str]]:
        """Yield each fault, with how many lines below the block's first it is."""
        if isinstance(block, Quotation):
            yield from ((0, fault) for fault in self._faults_of(block.cited, inline=False))
            return
        text = block.markdown
        if not isinstance(block, Heading):
            for match in CITED.finditer(text):
                below = text.count("\n", 0, match.start())
                yield from ((below, f) for f in self._faults_of(Cited.of(match), inline=True))
            text = CITED.sub(lambda match: " " + "\n" * match[0].count("\n"), text)
        for stray in _STRAY.finditer(text):
            what = _UNCITED if stray["quotation"] else _STRAY_AT
            shown = text[max(0, stray.start() - 6) : stray.start() + 24].partition("\n")[0]
            yield text.count("\n", 0, stray.start()), f"{what}: …{shown}…"

    def _faults_of(self, cited: Cited, *, inline: bool) -> Iterator[str]:
        for key, _ in cited.references:
            if key not in self.library.by_key:
                close = get_close_matches(key, [*self.library.by_key, *self.evidence.by_id], n=1)
                hint = (
                    f"did you mean {close[0]}?" if close else "'kaoju cite FILE --keys' lists them"
                )
                yield f"{key} is not a key of the project's references.*; {hint}"
        if unknown := [i for i in cited.piece_ids if i not in self.evidence.by_id]:
            yield self.evidence.why_missing(unknown[0])
        elif cited.piece_ids and cited.words is not None:
            yield from filter(None, [self._mismatch(cited.words, cited.piece_ids, inline=inline)])

    def _mismatch(self, words: str, piece_ids: tuple[str, ...], *, inline: bool) -> str | None:
        sources = runs(self.evidence.select(piece_ids))
        if len(sources) > 1 and not inline:
            return "one block cites pieces that do not follow each other in the book"
        whole = not inline and self.quotation == "whole"
        hint = "\n  A quotation cannot hold emphasis." if "*" in words else ""
        if self.punctuate and not set(words).isdisjoint("「」『』…—,.;:"):
            hint += f"\n  Only these marks may be added: {MARKS}"
        for place in filter(None, (find(words, run, inline=inline) for run in sources)):
            if place.punctuated and not self.punctuate:
                hint = "\n  To add punctuation, set 'punctuate: true' in project.yaml."
            elif whole and place.span:
                hint = "\n  To quote part of a piece, set 'quotation: excerpt' in project.yaml."
            else:
                return None
        source = joined_text(self.evidence.select(piece_ids))
        if self.punctuate and is_unpunctuated(source):
            words = without_punctuation(words)
        if inline:
            words, source = without_marks(words), without_marks(source)
        diff = difference(words, source, whole=whole)
        return f"the quotation differs from {', '.join(piece_ids)}\n{diff}{hint}"


def _unpaired_notes(draft: Draft) -> Iterator[tuple[str, str]]:
    found = [
        (block.line + block.markdown.count("\n", 0, match.start()), match[1], bool(match[2]))
        for block in draft.blocks
        if not isinstance(block, Quotation)
        for match in _OWN_NOTE.finditer(block.markdown)
    ]
    counts = Counter((name, is_text) for _, name, is_text in found)
    for line, name, _ in found:
        if not counts[name, False] or counts[name, True] != 1:
            yield f"line {line}", f"the note [^{name}] needs a call, and one line '[^{name}]: text'"


def refuse(faults: Iterable[tuple[str, str]], file: str) -> None:
    """Report every fault at once, each after the place where it is."""
    if lines := [f"{place}: {fault}" for place, fault in faults]:
        raise KaojuError(
            "\n".join(["some quotations or citations are at fault", *lines]),
            "correct each of these. 2_final_corpus.yaml has the sources' characters, and "
            "'kaoju review' can add a piece to it; "
            "for words that are not a source's, use “ ” instead of 「」.",
            file,
        )
