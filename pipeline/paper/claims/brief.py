"""What a verdict lets the writer say, and whether the finished text keeps to that."""

from collections.abc import Iterator

from pipeline.contracts.base import Model
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.manuscript.draft import Block, Draft, Heading, Paragraph
from pipeline.manuscript.paper import Paper
from pipeline.paper.claims.domain import PaperDomain
from pipeline.paper.claims.models import Claim, Claims, Source
from pipeline.text.folding import fold
from pipeline.text.han import numeral
from pipeline.text.markdown import unescape

say = Phrasebook("paper/trial")


class Brief(Model):
    """What the trial of a subsection's claim lets the writer say."""

    title: str
    verdict: str
    duty: str
    words: list[str]
    """If there are any, the subsection must close with a paragraph that holds one."""
    may_claim: str
    may_not_claim: str
    applies_to: str
    sources: list[str]
    doubts: list[str]


def brief(claim: Claim, rules: PaperDomain) -> Brief:
    verdict = rules.verdicts[claim.verdict]
    return Brief(
        title=claim.sub_section_title,
        verdict=verdict.zh,
        duty=verdict.duty,
        words=verdict.words,
        **claim.bounds.model_dump(exclude={"would_change"}),
        sources=[describe(source, rules) for source in claim.sources],
        doubts=doubts(claim, rules),
    )


def describe(source: Source, rules: PaperDomain) -> str:
    return say("source", source=source, rules=rules, ids=False)


def doubts(claim: Claim, rules: PaperDomain) -> list[str]:
    checks = claim.challenge.checks if claim.challenge else []
    return [say("check", check=c, rules=rules) for c in checks if c.outcome != "passed"]


def unmet_duties(
    claims: Claims, paper: Paper, rules: PaperDomain
) -> Iterator[tuple[Claim, Source | None]]:
    """Yield each claim with counter-evidence that is not quoted, or with None if it is not hedged.

    A claim whose heading is gone is held against the whole text.
    """
    tried = [claim for claim in claims.claims if claim.was_tried]
    sections = (_in_an_article if paper.article else _in_chapters)(tried, paper.body)
    for claim, section in zip(tried, sections, strict=True):
        prose = "".join(b.plain() for b in section.blocks if isinstance(b, Paragraph))
        words = rules.verdicts[claim.verdict].words
        if words and not any(fold(word) in fold(prose) for word in words):
            yield claim, None
        answering = paper.body if paper.article else section
        cited = (cited for _, cited in answering.citations() if cited.words or cited.bases)
        quoted = {piece_id for one in cited for piece_id in one.all_piece_ids}
        yield from ((claim, s) for s in claim.counter_evidence if quoted.isdisjoint(s.piece_ids))


def _in_chapters(claims: list[Claim], body: Draft) -> Iterator[Draft]:
    sections = [blocks for blocks in body.sections() if _heading(blocks).level > 2]
    for claim in claims:
        titled = (s for s in sections if claim.sub_section_title in unescape(_heading(s).markdown))
        section = next(titled, body.blocks)
        sections = [other for other in sections if other is not section]
        yield Draft(section)


def _in_an_article(claims: list[Claim], body: Draft) -> Iterator[Draft]:
    sections = {_heading(blocks).markdown.partition("、")[0]: blocks for blocks in body.sections(1)}
    return (Draft(sections.get(numeral(int(c.number.split(".")[0])), body.blocks)) for c in claims)


def _heading(section: list[Block]) -> Heading:
    return section[0] if isinstance(section[0], Heading) else Heading(0, "")
