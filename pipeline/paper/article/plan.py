"""The planner finds one argument in the evidence. It is kept in the contract's outline.

A section of the article is a chapter there, a subheading a section, and a claim a subsection.
"""

from functools import partial
from itertools import groupby

from pipeline.contracts.base import Line, Model, Some, Text
from pipeline.contracts.editions import ReadingRules
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.literature.library import Library
from pipeline.llm.models import Models
from pipeline.llm.question import InvalidReplyError, Question, Reply
from pipeline.manuscript.cards import Card, card_of, check_quotations
from pipeline.manuscript.draft import fingerprint
from pipeline.manuscript.mentions import Known
from pipeline.manuscript.settings import Form
from pipeline.paper.fulltexts import pages_on
from pipeline.paper.outline import (
    Chapter,
    Outline,
    Section,
    SubSection,
    ThemeFindings,
    ask_of_all_evidence,
    check_shown,
    in_order_of_date,
    unnumbered,
)
from pipeline.paper.proposal import Proposal
from pipeline.paper.scholarship import Listing, with_works
from pipeline.paper.survey import Survey, extents, survey
from pipeline.screening.evidence import Evidence, Witness
from pipeline.screening.settings import Theme
from pipeline.text.han import numeral
from pipeline.text.script import Script, in_script, wholly_in

say, say_offline = Phrasebook("paper/article"), Phrasebook("paper/offline")

MOST_SECTIONS, MOST_CLAIMS, MOST_ANCHORS = 5, 8, 10
"""Each claim is tried, at a cost that grows with its anchors."""
FEWEST_SECTIONS = 3


class PlannedClaim(Reply):
    title: Text
    argument: Text
    evidence_anchors: Some[Text]


class PlannedSection(Reply):
    title: Text
    step: Text
    """What it adds to the argument."""
    objection: Line = ""
    subheadings: bool = False
    """Whether each claim stands under its own title."""
    claims: Some[PlannedClaim]


class Plan(Reply):
    question: Text
    answer: Text
    novelty: Text
    sections: Some[PlannedSection]

    def as_outline(self, script: Script) -> Outline:
        thesis = wholly_in(script, say("thesis")).format(self.question, self.answer, self.novelty)
        chapters = [_chapter(n, section) for n, section in enumerate(self.sections, start=1)]
        return Outline(thesis_statement=thesis, chapters=chapters)


def _chapter(number: int, planned: PlannedSection) -> Chapter:
    def section(title: str, claims: list[PlannedClaim]) -> Section:
        return Section(
            section_title=title,
            section_transition="",
            sub_sections=[
                SubSection(
                    sub_section_title=claim.title,
                    sub_section_argument=claim.argument,
                    evidence_anchors=claim.evidence_anchors,
                )
                for claim in claims
            ],
            counter_arguments_rebuttals=planned.objection * (claims[-1] is planned.claims[-1]),
        )

    return Chapter(
        chapter_title=say(
            "numbered", level=1, number=numeral(number), title=unnumbered(planned.title)
        ),
        chapter_argument=planned.step,
        sections=[section(claim.title, [claim]) for claim in planned.claims]
        if planned.subheadings
        else [section(planned.title, planned.claims)],
    )


class Remark(Model):
    """What the researcher noted on a page in review."""

    piece_id: str
    note: str


def remarks_on(evidence: Evidence) -> list[Remark]:
    noted = (d for d in evidence.review.decisions if d.note and d.piece_id in evidence.by_id)
    return [Remark(piece_id=decision.piece_id, note=decision.note) for decision in noted]


class PlanArticle(Question[Plan]):
    prompt = "article_plan"
    reply_type = Plan

    proposal: str
    themes: list[Theme]
    survey: Survey
    extents: list[str]
    remarks: list[Remark]
    scholars: list[Card]
    length: int | None
    script: Script
    works: list[Listing] = []
    cards: list[Card] = []
    notes: list[ThemeFindings] = []

    def check(self, reply: Plan) -> None:
        outline, claims = reply.as_outline(self.script), [s.claims for s in reply.sections]
        check_shown(outline.anchors, self.cards, self.notes)
        check_quotations(outline.texts(), cards=[])
        fewest = min(FEWEST_SECTIONS, len(self.cards) or FEWEST_SECTIONS)
        if not fewest <= len(reply.sections) <= MOST_SECTIONS:
            raise InvalidReplyError(f"give {fewest} to {MOST_SECTIONS} sections")
        if sum(map(len, claims)) > MOST_CLAIMS:
            raise InvalidReplyError(f"give at most {MOST_CLAIMS} claims in all")
        if any(len(claim.evidence_anchors) > MOST_ANCHORS for some in claims for claim in some):
            raise InvalidReplyError(f"a claim has at most {MOST_ANCHORS} evidence_anchors")

    def offline(self) -> Plan:
        """No argument, but a section for each theme, with its books by date."""
        cards = in_order_of_date(self.cards)
        by_theme = {t: [card for card in cards if t.theme in card.levels] for t in self.themes}
        found = {theme: some for theme, some in by_theme.items() if some}
        return Plan(
            question=say("offline_question", themes=list(found)),
            answer=say_offline("thesis", themes=list(found), cards=cards),
            novelty=say("offline_novelty"),
            sections=[_compiled(theme, some) for theme, some in found.items()],
        )


def _compiled(theme: Theme, cards: list[Card]) -> PlannedSection:
    books = [list(group) for _, group in groupby(cards, key=lambda card: card.book_id)]
    return PlannedSection(
        title=theme.theme,
        step=say("offline_step", theme=theme, books=books),
        subheadings=len(books) > 1,
        claims=[
            PlannedClaim(
                title=say("offline_title", card=some[0]),
                argument=say_offline("sub_section_argument", theme=theme, cards=some),
                evidence_anchors=[piece_id for card in some for piece_id in card.piece_ids],
            )
            for some in books
        ],
    )


async def plan_article(
    proposal: Proposal,
    evidence: Evidence,
    library: Library,
    scholarship: list[Witness] | None,
    *,
    form: Form,
    length: int | None,
    script: Script,
    rules: ReadingRules,
    models: Models,
) -> tuple[Outline, list[str]]:
    themes = proposal.themes(rules)
    bare = PlanArticle(
        proposal=proposal.body,
        themes=themes,
        survey=survey(evidence, ()),
        extents=extents(evidence),
        remarks=remarks_on(evidence),
        scholars=[card_of([page]) for page in pages_on(proposal.body, scholarship or [])],
        length=length,
        script=script,
    )
    bare = await with_works(bare, library, proposal.body, "planner", models)
    question = partial(PlanArticle, **dict(bare))
    plan = await ask_of_all_evidence(question, proposal, themes, evidence, models)
    outline = plan.as_outline(script).reworded(partial(in_script, script))
    outline = outline.reworded(Known.of(library, evidence, rules=rules).mark)
    return outline, [fingerprint(text) for text in outline.texts()]
