"""Turn a writer's loose copy into the source's own characters, and hold each quotation to its piece."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from pipeline.contracts.errors import KaojuError
from pipeline.literature.library import Library
from pipeline.manuscript.draft import CITED, Block, Cited, Draft, Heading, Paragraph, Quotation
from pipeline.manuscript.finding import find, place_of
from pipeline.manuscript.places import Place
from pipeline.manuscript.settings import Extent
from pipeline.screening.evidence import Evidence, Witness, joined_text, runs
from pipeline.text.markdown import escape
from pipeline.text.omissions import ELLIPSIS, SHORTEST_PART, has_short_part, parts_of
from pipeline.text.quotations import (
    MARKS,
    difference,
    inline_quotations,
    is_unpunctuated,
    locate,
    with_its_marks,
    with_marks_of,
    without_marks,
    without_punctuation,
)

Run = Sequence[Witness]

_STRAY = re.compile(r"(?P<quotation>「[^「」]*」?|」)|(?<![\\\w])@\w")
_UNCITED = "「」 with no citation after it; [@piece_id], with no page, must follow at once"
_STRAY_AT = "an @ outside [@piece_id] or [@key, page] must be written \\@"
_PARTS = (
    f"  Its parts must stand in the source in this order, with words between them, and each must "
    f"have {SHORTEST_PART} characters or more. A note that is quoted with its text keeps both brackets."
)
_OWN_NOTE = re.compile(r"(?<!\\)\[\^([^\]\s]+)\](:?)")


class UnsourcedError(LookupError):
    """Words that none of the sources holds."""


@dataclass(frozen=True)
class QuotationBinder:
    library: Library = field(default_factory=Library)
    punctuate: bool = False
    """Whether to keep the punctuation that a writer added inside 「」."""

    def bind(self, prose: str, sources: Sequence[Run] = ()) -> Paragraph:
        """Of several sources that hold the words in 「」, the first is cited."""
        shown = {witness.piece_id for run in sources for witness in run}

        def without_own_citation(match: re.Match[str]) -> str:
            cited = Cited.of(match)
            is_needless = cited.words and not cited.references and shown.issuperset(cited.piece_ids)
            return f"「{match['words']}」{cited.stop}" if is_needless else match[0]

        stretches = enumerate(inline_quotations(CITED.sub(without_own_citation, prose)))
        return Paragraph.of(
            part
            for number, text in stretches
            for part in ([self._quote(text, sources)] if number % 2 else self.cite(text))
        )

    def cite(self, prose: str) -> Iterator[str | Cited]:
        """Make citations of the library's keys. All else is text, whatever it looks like."""
        done = 0
        for match in CITED.finditer(prose):
            cited = Cited.of(match)
            if not cited.all_piece_ids and all(
                r.key in self.library.by_key for r in cited.references
            ):
                yield escape(prose[done : match.start("keys") - 1].rstrip(" "))
                yield Cited(None, (), cited.references)
                done = match.end()
        yield escape(prose[done:])

    def _quote(self, words: str, sources: Sequence[Run]) -> Cited:
        for run in sources:
            if span := locate(words, joined_text(run)):
                place = Place(run, span)
                may_mark = self.punctuate and place.can_be_punctuated
                marked = with_marks_of(words, place.text) if may_mark else None
                return Cited(marked or without_marks(place.text), place.piece_ids)
        raise UnsourcedError(words)


def cut(words: str, run: Run) -> Place:
    """Cut from the source the excerpt that the words stand for."""
    text = joined_text(run)
    if span := locate(words, text):
        return Place(run, with_its_marks(span, text))
    raise UnsourcedError(words)


@dataclass(frozen=True)
class QuotationChecker:
    evidence: Evidence
    library: Library
    quotation: Extent = "whole"
    punctuate: bool = False
    omissions: bool = False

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
        if unknown := [i for i in cited.all_piece_ids if i not in self.evidence.by_id]:
            yield self.evidence.why_missing(unknown[0])
            return
        if cited.piece_ids and cited.words is not None:
            yield from filter(None, [self._mismatch(cited.words, cited.piece_ids, inline=inline)])
        elif cited.bases and cited.words is not None:
            yield "words in 「」 need a piece of their own, with no { } after it"
        for basis in (basis for basis in cited.bases if not place_of(basis, self.evidence)):
            yield f"the words {{{basis.words}}} are not in {', '.join(basis.piece_ids)}, in this order"

    def _mismatch(self, words: str, piece_ids: tuple[str, ...], *, inline: bool) -> str | None:
        pieces = self.evidence.select(piece_ids)
        sources = runs(pieces)
        if len(sources) > 1 and not inline:
            return "one block cites pieces that do not follow each other in the book"
        hints = [*self._settings_needed(words, sources, inline=inline)]
        if "" in hints:
            return None
        lines = [f"the quotation differs from {', '.join(piece_ids)}"]
        parts = parts_of(words) if self.omissions and not hints else [words]
        if parts != [words]:  # show the first part that is at fault, if one is
            absent = (
                part for part in parts if not find(part, pieces, inline=inline, abridged=True)
            )
            if has_short_part(words) or not (words := next(absent, "")):
                return "\n".join([*lines, _PARTS])
        whole = not inline and self.quotation == "whole" and len(parts) == 1
        lines.append(self._difference(words, joined_text(pieces), inline=inline, whole=whole))
        return "\n  ".join(["\n".join(lines), *(hints[-1:] or self._marks_at_fault(words))])

    def _settings_needed(
        self, words: str, sources: Sequence[Run], *, inline: bool
    ) -> Iterator[str]:
        """For each source that holds the words, what would allow them. Blank if they are allowed."""
        for run in sources:
            unbroken = find(words, run, inline=inline)
            if not (place := unbroken or find(words, run, inline=inline, abridged=True)):
                continue
            if not (unbroken or self.omissions):
                yield "To leave out words or notes, set 'omissions: true' in project.yaml."
            elif place.punctuated and not self.punctuate:
                yield "To add punctuation, set 'punctuate: true' in project.yaml."
            elif place.span and not inline and self.quotation == "whole":
                yield "To quote part of a piece, set 'quotation: excerpt' in project.yaml."
            else:
                yield ""

    def _marks_at_fault(self, words: str) -> Iterator[str]:
        if "*" in words:
            yield "A quotation cannot hold emphasis."
        if self.omissions and re.search(r"…|\.\.|。。|⋯", words):
            yield f"Mark an omission with {ELLIPSIS} exactly."
        if self.punctuate and not set(words).isdisjoint("「」『』…—,.;:"):
            yield f"Only these marks may be added: {MARKS}"

    def _difference(self, words: str, source: str, *, inline: bool, whole: bool) -> str:
        if self.punctuate and is_unpunctuated(source):
            words = without_punctuation(words)
        if inline:
            words, source = without_marks(words), without_marks(source)
        return difference(words, source, whole=whole)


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
