"""What the verdict hangs on: each finding that would change it if classed otherwise, and a second model's classing."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from pipeline.appraisal.domain import meanings
from pipeline.appraisal.grades import Directness, Ruling
from pipeline.contracts.base import Model
from pipeline.contracts.bilingual import Bilingual
from pipeline.corpus.pieces import Fragment, Locator
from pipeline.decision.domain import DecisionDomain
from pipeline.decision.files import DecisionDomainFile
from pipeline.decision.gate import GateInputs
from pipeline.decision.models import (
    DecisionFrame,
    Direction,
    Extraction,
    FinalVerdict,
    Methodology,
    RawVerdict,
    Skeptic,
    Study,
    Weighed,
)
from pipeline.decision.texts import Numbered, check_figures, full_texts
from pipeline.llm.failures import Failure
from pipeline.llm.models import Models, ask_grouped
from pipeline.llm.question import Question, Reply, check_choice

Trait = Literal["direction", "counts_as", "directness", "in_scope"]

_NEIGHBOURS = {
    "positive": ["neutral"],
    "neutral": ["positive", "negative"],
    "negative": ["neutral"],
}
"""Nobody takes a gain for a harm."""
_OPENING = 2
"""Passages, which hold the abstract."""


class Turn(Model):
    trait: Trait
    to: bool | str
    verdict: Ruling


class Classing(Model):
    category: str
    direction: Direction
    directness: Directness
    in_scope: bool
    why: Bilingual


class Hinge(Model):
    finding: str
    turns: list[Turn]
    second: Classing | Failure | None = None
    """None where a person has classed it, or the auditor has no model."""
    verdict_by_second: Ruling | None = None


class Hinges(Model):
    version: Literal[1] = 1
    findings: list[Hinge]
    is_independent: bool
    """Whether the second model is of another family than the first."""


class Reclassed(Classing, Reply):
    pass


class RecheckFinding(Question[Reclassed]):
    """It does not show how the finding was classed, or what hangs on it."""

    prompt = "finding_recheck"
    reply_type = Reclassed

    frame: DecisionFrame
    passages: list[Numbered]
    span: str
    categories: dict[str, str]

    @property
    def reply_allowance(self) -> int:
        return 500

    def check(self, reply: Reclassed) -> None:
        check_choice("category", reply.category, self.categories)
        check_figures(
            reply, " ".join([self.frame.model_dump_json(), *(p.text for p in self.passages)])
        )


async def find_hinges(
    frame: DecisionFrame,
    final: FinalVerdict,
    extractions: list[Extraction],
    skeptic: Skeptic,
    methodology: Methodology,
    studies: Iterable[Study],
    raw: RawVerdict,
    fragments: Iterable[Fragment],
    locators: Iterable[Locator],
    *,
    domain: DecisionDomainFile,
    second_opinion: bool,
    models: Models,
) -> Hinges:
    rules, texts = domain.read(), full_texts(fragments, locators)
    record = GateInputs(
        frame,
        [*studies],
        extractions,
        final.findings,
        skeptic,
        methodology,
        raw,
        rules,
        final.missing,
    )

    def turns(finding: Weighed) -> Iterator[Turn]:
        for trait, value in _alternatives(finding, rules):
            if (verdict := record.verdict_if(finding, {trait: value})) != final.verdict:
                yield Turn(trait=trait, to=value, verdict=verdict)

    def question(finding: Weighed) -> RecheckFinding:
        text = texts[finding.study]
        shown = [*text.passages[:_OPENING], *text.on_design, *text.around(finding.location, 2)]
        return RecheckFinding(
            frame=frame,
            passages=[passage for passage in text.passages if passage in shown],
            span=finding.span,
            categories=meanings(rules.outcomes),
        )

    def hinge(finding: Weighed, heard: list[Reclassed] | Failure | None) -> Hinge:
        if not isinstance(heard, list):
            return Hinge(finding=finding.id, turns=found[finding.id], second=heard)
        second = Classing(**dict(heard[0]))
        traits = second.model_dump(exclude={"category", "why"}) | {"counts_as": second.category}
        verdict = record.verdict_if(finding, traits)
        return Hinge(
            finding=finding.id, turns=found[finding.id], second=second, verdict_by_second=verdict
        )

    found = {finding.id: [*turns(finding)] for finding in final.findings if finding.quality}
    hinges = [finding for finding in final.findings if found.get(finding.id)]
    heard = await ask_grouped(
        models, "auditor", [[] if f.corrected else [question(f)] for f in hinges]
    )
    return Hinges(findings=[*map(hinge, hinges, heard)], is_independent=second_opinion)


def _alternatives(finding: Weighed, rules: DecisionDomain) -> Iterator[tuple[Trait, Any]]:
    yield from (("direction", other) for other in _NEIGHBOURS[finding.direction])
    yield from (("counts_as", other) for other in rules.outcomes if other != finding.counts_as)
    yield "directness", "indirect" if finding.directness == "direct" else "direct"
    yield "in_scope", not finding.in_scope
