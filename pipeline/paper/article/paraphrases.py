"""A second model judges each paraphrase against the span that it rests on."""

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pipeline.contracts.base import Line, Model
from pipeline.contracts.errors import KaojuError
from pipeline.literature.library import Library
from pipeline.llm.models import Models, ask_grouped
from pipeline.llm.question import Question, Reply, portions
from pipeline.manuscript.cards import Card, card_of
from pipeline.manuscript.draft import Block, Draft, Paragraph
from pipeline.manuscript.files import DRAFT
from pipeline.manuscript.finding import places_of
from pipeline.manuscript.paper import Article, Paraphrase, Polished
from pipeline.manuscript.places import Place
from pipeline.manuscript.quotations import QuotationChecker
from pipeline.paper.article.cases import false_cells
from pipeline.paper.claims.exhibits import check_numbers
from pipeline.paper.polish import checked
from pipeline.paper.scholarship import Listing, listing
from pipeline.screening.evidence import Evidence, joined_text
from pipeline.text.markdown import unescape
from pipeline.text.script import Script

if TYPE_CHECKING:
    from pipeline.paper.article.referee import Refereed

AROUND = 60
"""Characters shown on each side of a span and before a statement, to tell who is meant."""
MOST_PAIRS = 15


class Span(Model):
    card: Card
    """Without its text."""
    before: str
    words: str
    after: str


class Pair(Model):
    lead: str
    statement: str
    spans: list[Span]
    works: list[Listing]
    """Cited with no text at hand, and so only for what their entries say."""

    def judged(self, supported: bool | None, reason: str) -> Paraphrase:
        return Paraphrase(
            statement=self.statement,
            spans=[
                *(span.words for span in self.spans),
                *(w.abstract or w.title for w in self.works),
            ],
            piece_ids=[
                *(i for s in self.spans for i in s.card.piece_ids),
                *(w.key for w in self.works),
            ],
            supported=supported,
            reason=reason,
        )


class Support(Reply):
    n: int
    supported: bool
    reason: Line = ""


class Supports(Reply):
    support: list[Support]


class JudgeParaphrases(Question[Supports]):
    prompt = "article_support"
    reply_type = Supports

    pairs: list[Pair]

    def check(self, reply: Supports) -> None:
        check_numbers("support", [one.n for one in reply.support], len(self.pairs))

    def stand_in(self) -> Supports:
        return Supports(support=[Support(n=0, supported=True)] * len(self.pairs))


class Judged(NamedTuple):
    block: Block
    paraphrase: Paraphrase


async def judge(
    draft: Draft,
    generated: Collection[Block],
    evidence: Evidence,
    library: Library,
    known: Sequence[Paraphrase],
    models: Models,
) -> list[Judged]:
    """A pair that is `known` is not asked about again, nor a section in which nothing changed."""

    def fits(some: list[Pair]) -> bool:
        return len(some) <= MOST_PAIRS and models.fits("auditor", JudgeParaphrases(pairs=some))

    sections = [
        [(b, pair) for b in blocks for pair in _pairs(b, b in generated, evidence, library)]
        for blocks in draft.sections(1)
    ]
    verdicts = {_key(one): one for one in known if one.supported is not None}
    new = ([p for _, p in some if _key(p.judged(None, "")) not in verdicts] for some in sections)
    batches = [batch for pairs in new for batch in portions(pairs, fits)]
    outcomes = await ask_grouped(models, "auditor", [[JudgeParaphrases(pairs=b)] for b in batches])
    for batch, outcome in zip(batches, outcomes, strict=True):
        if isinstance(outcome, list):
            said = zip(batch, outcome[0].support, strict=True)
            judged = [pair.judged(one.supported, one.reason) for pair, one in said]
        else:
            judged = [pair.judged(None, outcome.detail if outcome else "") for pair in batch]
        verdicts |= {_key(one): one for one in judged}
    return [Judged(b, verdicts[_key(p.judged(None, ""))]) for some in sections for b, p in some]


def _key(paraphrase: Paraphrase) -> tuple[str, ...]:
    return paraphrase.statement, *paraphrase.spans, *paraphrase.piece_ids


def _pairs(
    block: Block, is_generated: bool, evidence: Evidence, library: Library
) -> Iterator[Pair]:
    """A statement is all that stands since the last note. A person has read the works they cite."""
    lead = statement = ""
    for part in block.parts() if isinstance(block, Paragraph) else ():
        if isinstance(part, str):
            statement += unescape(part)
            continue
        statement += f"「{part.words}」" if part.words else ""
        works = [listing(library.by_key[key]) for key, _ in part.references if is_generated]
        if part.bases or works:
            places = (p for p in places_of(part, evidence, inline=True) if p.span or p.quoted)
            stated, spans = statement.lstrip("。，；！？"), [*map(_span, places)]
            yield Pair(lead=lead[-AROUND:], statement=stated, spans=spans, works=works)
        lead, statement = lead + statement, ""


def _span(place: Place) -> Span:
    text = joined_text(place.run)
    start, stop, _ = (place.span or slice(None)).indices(len(text))
    return Span(
        card=card_of(place.run).model_copy(update={"text": ""}),
        before=text[:start][-AROUND:],
        words=place.text,
        after=text[stop:][:AROUND],
    )


async def check_article(
    draft: Draft,
    evidence: Evidence,
    library: Library,
    refereed: "Refereed",
    *,
    script: Script,
    punctuate: bool,
    omissions: bool,
    models: Models,
) -> Polished:
    """No word of the draft changes here: it was revised before a person saw it."""
    generated = draft.generated()
    draft = checked(draft, QuotationChecker(evidence, library, "excerpt", punctuate, omissions))
    if faults := [f"{line}: {fault}" for line, fault in false_cells(draft, evidence)]:
        raise KaojuError(
            "\n".join(["a table of cases departs from the evidence", *faults]),
            "put the cells back, and correct a date or a speaker in the project's documents.yaml. "
            "To make the table your own, change its header.",
            DRAFT.name,
        )
    judged = await judge(draft, generated, evidence, library, refereed.paraphrases, models)
    return Polished(
        body=draft.render(),
        revisions=[],
        left_alone=sum(isinstance(b, Paragraph) and b not in generated for b in draft.blocks),
        article=Article(
            script=script,
            points=refereed.points,
            paraphrases=[one.paraphrase for one in judged],
            shortfalls=refereed.shortfalls,
        ),
    )
