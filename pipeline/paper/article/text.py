"""What the steps that write an article share: the rules of its text, and its finishing."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from pipeline.contracts.base import Model
from pipeline.contracts.editions import ReadingRules
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.corpus.pieces import LEVELS
from pipeline.literature.library import Library
from pipeline.llm.question import InvalidReplyError
from pipeline.manuscript.draft import Block, Cited, Draft, Heading, Paragraph, Quotation
from pipeline.manuscript.mentions import Known
from pipeline.manuscript.quotations import QuotationBinder
from pipeline.paper.article.cases import is_table
from pipeline.paper.article.notation import Notation, Source
from pipeline.paper.article.years import Calendar
from pipeline.paper.claims.brief import Brief, brief
from pipeline.paper.claims.domain import PaperDomain
from pipeline.paper.claims.models import Claim
from pipeline.screening.evidence import Evidence
from pipeline.text.folding import fold
from pipeline.text.han import NUMERAL, count_as_word_does
from pipeline.text.markdown import unescape
from pipeline.text.script import Script, in_script

say = Phrasebook("paper/article")

MOST_IN_BLOCKS = 0.3
"""Of a section's characters."""
_SERIAL = re.compile(f"第{NUMERAL}.*")
_CAPTION = re.compile(r"表\d+\u3000|!\[")


class Manner(Model):
    """What the project's settings ask of the writer."""

    script: Script
    punctuate: bool
    omissions: bool
    journal: str | None

    def notation(self, sources: Sequence[Source]) -> Notation:
        return Notation(sources, self.punctuate, self.omissions)


class Counter(Model):
    piece_ids: list[str]
    span: str


class Duty(Model):
    """What the trial of a claim asks of the section that makes it."""

    brief: Brief
    counter: list[Counter]
    remarks: list[str]
    """The auditor's, on its sources."""

    @classmethod
    def of(cls, claim: Claim, rules: PaperDomain) -> "Duty":
        counter = [Counter(piece_ids=s.piece_ids, span=s.span) for s in claim.counter_evidence]
        audited = (source for source in claim.sources if source.audit and source.audit.remark)
        remarks = [say("remark", source=source) for source in audited]
        return cls(brief=brief(claim, rules), counter=counter, remarks=remarks)

    def owing(self, is_owed: Callable[[list[str]], bool]) -> "Duty":
        """An article answers each piece of counter-evidence once, in whichever section."""
        return self.model_copy(
            update={"counter": [c for c in self.counter if is_owed(c.piece_ids)]}
        )


def check_section(blocks: Sequence[Block], duties: Iterable[Duty]) -> None:
    faults, quoted = [*unmet(duties, blocks)], (b for b in blocks if isinstance(b, Quotation))
    if length_of(quoted) > MOST_IN_BLOCKS * length_of(blocks):
        faults.append(f"blocks may be at most {MOST_IN_BLOCKS:.0%} of a section")
    if faults:
        raise InvalidReplyError("\n".join(faults))


def unmet(duties: Iterable[Duty], blocks: Sequence[Block]) -> Iterator[str]:
    prose = fold("".join(b.plain() for b in blocks if isinstance(b, Paragraph)))
    cited = set(Draft(blocks).piece_ids)
    for duty in duties:
        if (words := duty.brief.words) and not any(word in prose for word in words):
            yield f"the verdict on {duty.brief.title} needs one of {'、'.join(words)}"
        absent = (counter for counter in duty.counter if cited.isdisjoint(counter.piece_ids))
        yield from (f"quote or paraphrase the counter-evidence {c.span}" for c in absent)


def is_running_text(block: Block) -> bool:
    """Not a heading, nor a table, a figure or a caption, which are code's."""
    if isinstance(block, Paragraph):
        return not (is_table(block) or _CAPTION.match(block.markdown))
    return isinstance(block, Quotation)


def length_of(blocks: Iterable[Block]) -> int:
    return count_as_word_does("\n".join(map(plain, filter(is_running_text, blocks))))


def plain(block: Block) -> str:
    """As a model is shown it, where it has only to read."""
    if isinstance(block, Quotation):
        return f"> {block.text}"
    return unescape(block.markdown) if isinstance(block, Heading) else block.plain()


@dataclass(frozen=True)
class Finisher:
    """Does to a model's prose what it is not trusted to do itself."""

    evidence: Evidence
    library: Library
    script: Script
    rules: ReadingRules

    def prose(self, blocks: Iterable[Block]) -> list[Block]:
        """One script, the library's citations, and 【待核】 after what is named from memory."""
        return [self._paragraph(b) if isinstance(b, Paragraph) else b for b in blocks]

    def words(self, text: str) -> str:
        return self._known.mark(in_script(self.script, text))

    def draft(self, blocks: Iterable[Block], after: Iterable[Block] = ()) -> Draft:
        """Give each date its year, unless it stands in the text that they come `after`."""
        dated = partial(self._calendar.with_years, seen=set())
        for block in after:
            dated(plain(block))
        return Draft(
            [
                Paragraph.of(_reworded(block, dated))
                if isinstance(block, Paragraph) and is_running_text(block)
                else block
                for block in blocks
            ]
        )

    def _paragraph(self, paragraph: Paragraph) -> Paragraph:
        def marked(markdown: str) -> str:
            stretches = self.words(unescape(markdown)).split("\0")
            cited = (QuotationBinder(self.library).cite(stretch) for stretch in stretches)
            return "\0".join(Paragraph.of(parts).markdown for parts in cited)

        return Paragraph.of(_reworded(paragraph, marked))

    @cached_property
    def _calendar(self) -> Calendar:
        return Calendar(self.evidence)

    @cached_property
    def _known(self) -> Known:
        """An article names a 篇 by any one of its headings: 《薛廣德傳》."""
        paths = (path for w in self.evidence.by_id.values() for _, path in w.locator.chapters)
        titles = (_SERIAL.sub("", title) for path in paths for title in (path or "").split(LEVELS))
        return Known.of(self.library, self.evidence, {f"《{t}》" for t in titles}, self.rules)


def _reworded(paragraph: Paragraph, reword: Callable[[str], str]) -> Iterator[str | Cited]:
    """Its prose is passed as a whole, with a NUL for each citation."""
    parts = list(paragraph.parts())
    parts[::2] = reword("\0".join(map(str, parts[::2]))).split("\0")
    return iter(parts)
