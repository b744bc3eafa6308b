"""Step 4: the skeptic searches the full texts for what the extraction left out."""

from collections.abc import Iterable, Mapping, Sequence

from pipeline.contracts.decision_domain import DecisionDomainFile
from pipeline.contracts.decisions import DecisionFrame, Extraction, Finding, Objection, Skeptic
from pipeline.contracts.screening import Fragment
from pipeline.contracts.sources import Locator
from pipeline.llm.protocols import Models
from pipeline.llm.questions.decisions import ChallengeDecision, Doubts, Hit, PlanDecisionChallenge
from pipeline.stages.cards import portions
from pipeline.stages.decision.texts import bind, full_texts
from pipeline.stages.decision.weighing import case_of, counted_studies, weigh
from pipeline.stages.trial.hearing import WORST_FIRST, hear, meanings, warn_of_self_review
from pipeline.stages.trial.searching import Hunt, search


async def challenge(
    frame: DecisionFrame,
    findings: Iterable[Finding],
    extractions: list[Extraction],
    fragments: Iterable[Fragment],
    locators: Iterable[Locator],
    *,
    domain: DecisionDomainFile,
    self_review: bool,
    models: Models,
) -> Skeptic:
    rules, all_texts = domain.read(), full_texts(fragments, locators)
    texts = [all_texts[name] for name in counted_studies(extractions)]
    languages = sorted({"zh" if text.is_chinese else "en" for text in texts})
    plan = PlanDecisionChallenge(frame=frame, languages=languages, most=rules.search.queries)
    (planned,) = await hear(models, "skeptic", [[plan] if texts else []])
    if not isinstance(planned, list):
        return Skeptic(failure=planned)
    if self_review:
        warn_of_self_review()

    weighed = weigh(findings, extractions, None, rules)
    pieces = {piece.locator.piece_id: piece for text in texts for piece in text.pieces}
    study_of = {piece.locator.piece_id: text.id for text in texts for piece in text.pieces}
    known = {place.piece_id for f in weighed for place in (f.location, *f.repeated_at)}
    hunt = Hunt(planned[0].queries, rules.search.pages, known)
    search([hunt], [piece.fragment for piece in pieces.values()])
    found = [pieces[piece_id] for piece_id in hunt.piece_ids]
    hits = [
        Hit(n=n, text=piece.fragment.original_text, study=study_of[piece.locator.piece_id])
        for n, piece in enumerate(found, start=1)
    ]

    def about(some: list[Hit]) -> ChallengeDecision:
        return ChallengeDecision(
            case=case_of(frame, weighed, extractions, rules),
            queries=hunt.queries,
            hits=some,
            categories=meanings(rules.outcomes),
            checks=meanings(rules.checks),
            most=rules.search.counter_evidence,
        )

    rounds = [*portions(hits, lambda some: models.fits("skeptic", about(some)))] or [[]]
    (replies,) = await hear(models, "skeptic", [[*map(about, rounds)]])
    if not isinstance(replies, list):
        return Skeptic(failure=replies)
    said = [counter for reply in replies for counter in reply.counter_evidence]
    counter = [
        bind(c, hits[c.n - 1].study, found[c.n - 1], f"s{n}", rules)
        for n, c in enumerate(said, start=1)
    ]
    check_of = {finding.id: c.check for finding, c in zip(counter, said, strict=True)}
    return Skeptic(
        review="self-review" if self_review else "independent",
        queries=hunt.queries,
        passages_read=hunt.piece_ids,
        checks=[_objection(name, replies, check_of) for name in rules.checks],
        counter_evidence=counter,
    )


def _objection(name: str, replies: Sequence[Doubts], check_of: Mapping[str, str]) -> Objection:
    doubt = min((r.checks[name] for r in replies), key=lambda d: WORST_FIRST.index(d.outcome))
    findings = [*doubt.findings, *(i for i, check in check_of.items() if check == name)]
    return Objection(
        check=name,
        outcome=doubt.outcome,
        basis="evidence" if findings else "reasoning",
        note=doubt.note,
        findings=findings,
    )
