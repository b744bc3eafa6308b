"""The files of a decision project, from its frame to its evaluation plan."""

from operator import not_
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveInt

from pipeline.appraisal.grades import (
    Basis,
    Confidence,
    Directness,
    Grade,
    Query,
    Ruling,
    Scrutiny,
    State,
)
from pipeline.contracts.base import Line, Model, Some, Text
from pipeline.contracts.bilingual import Bilingual
from pipeline.corpus.pieces import Pagination
from pipeline.decision.figures import numbers
from pipeline.llm.failures import Failure
from pipeline.text.quotations import only_words

Direction = Literal["positive", "neutral", "negative"]
"""For adopting, neither, or against it."""
Conformity = Literal["met", "not_met", "unclear", "not_applicable"]
Moment = Literal["baseline", "post", "retention", "transfer"]
DecisionGate = Literal[
    "frame",
    "sources",
    "evidence",
    "deduplication",
    "counter_search",
    "method_audit",
    "claim_alignment",
    "outcome_mapping",
    "scope_boundary",
    "independent_studies",
    "confidence",
    "action",
]


def _one_number(typed: str) -> str:
    if len(found := numbers(typed)) != 1:
        raise ValueError("must be one number, or null")
    return f"{found[0]:f}"


Figure = Annotated[str, AfterValidator(_one_number)]


class Wanted(Model):
    category: Text
    outcome: Bilingual


class DecisionFrame(Model):
    version: Literal[1] = 1
    domain: str
    question: str
    """As the person asked it. With no model, the rest is empty."""
    fields: dict[str, Bilingual] = {}
    essence: Bilingual | None = None
    """What makes the intervention what it is. A study of anything that lacks it is off the topic."""
    outcomes: list[Wanted] = []
    include: list[Bilingual] = []
    exclude: list[Bilingual] = []


class Opinion(Model):
    subject: Bilingual | None = None
    """What the study sets out to test, as against all that it uses. Wording alone cannot tell."""
    decision: Literal["include", "exclude", "unclear"]
    full_text: bool
    reason: Bilingual


class Origin(Model):
    """Of a study that came with its findings."""

    kind: Literal["import", "pilot", "simulated"]
    project: str | None = None
    revision: str | None = None


Ground = Literal["criteria", "abstract", "duplicate", "unjudged", "retracted", "snapshot"]


class Study(Model):
    """A line of `sources.jsonl`."""

    version: Literal[1] = 1
    id: str
    """The name of its file."""
    text_sha256: str
    words: int
    status: Literal["included", "excluded", "unresolved"]
    ground: Ground
    reason: Bilingual
    duplicate_of: str | None = None
    overlaps: list[str] = []
    """Other files with which it shares much text, but too little to be a copy."""
    opinions: dict[str, Opinion | Failure] = {}
    origin: Origin | None = Field(default=None, exclude_if=not_)


class Profile(Model):
    """What a study says of itself. Whatever it does not say is None."""

    title: Line | None = None
    year: Figure | None = None
    doi: Line | None = None
    sample_size: Figure | None = None
    population: Bilingual


class Details(Profile):
    design: Text


class Extraction(Model):
    study: str
    details: Details | Failure
    duplicate_of: str | None = None
    """The file that is counted in its place, having the same DOI or title."""
    unmerged: Failure | None = None
    """Why results that several parts give are still listed more than once."""


class Effect(Model):
    measure: Text
    value: Figure
    low: Figure | None = None
    high: Figure | None = None


class Observed(Model):
    """A result as a model reads it."""

    span: Text
    outcome: Bilingual
    category: Text
    direction: Direction
    assisted: bool
    """Whether the intervention's help was at hand during the measurement."""
    self_report: bool
    compared: bool
    """Whether it comes from measuring against a comparison, and is no mere impression."""
    directness: Directness
    in_scope: bool
    """Whether the people and the setting are those of the frame."""
    effect: Effect | None = None
    sample_size: Figure | None = None
    summary: Bilingual

    def has_words(self, words: str) -> bool:
        """Whether its span holds them, or they hold it. Two readings seldom cut one alike."""
        ours, theirs = (only_words(text).casefold() for text in (self.span, words))
        return bool(theirs) and (ours in theirs or theirs in ours)


class Location(Model):
    piece_id: str
    pagination: Pagination
    page: str | None
    heading: str | None


class Finding(Observed):
    """A line of `evidence.jsonl`. Its span is the source's own characters."""

    version: Literal[1] = 1
    id: str
    study: str
    location: Location
    repeated_at: list[Location] = []
    """Where a study that was read in parts gives the same result again."""
    reported_as: str | None = None
    """The category that the model gave, where code has given another."""


class Objection(Model):
    check: str
    outcome: Literal["passed", "caution", "failed"]
    basis: Basis
    note: Bilingual
    findings: list[str]


class Skeptic(Model):
    version: Literal[1] = 1
    review: Scrutiny = "not_run"
    failure: Failure | None = None
    queries: list[Query] = []
    passages_read: list[str] = []
    checks: list[Objection] = []
    counter_evidence: list[Finding] = []


class Appraised(Model):
    status: Conformity
    note: Bilingual | None = None


class Methodology(Model):
    version: Literal[1] = 1
    studies: dict[str, dict[str, Appraised] | Failure | None]
    """None where no auditor has a model."""


class Weighed(Finding):
    counts_as: str
    """Its category, unless the audit has found that it measures no such thing."""
    quality: float
    corrected: str | None = Field(default=None, exclude_if=not_)
    """Why a person has classed it so."""


class Assertion(Model):
    text: Bilingual
    category: Text
    direction: Direction
    findings: Some[Text]


class Proposed(Model):
    verdict: Ruling
    confidence: Grade
    rationale: Bilingual
    may_claim: list[Assertion]
    may_not_claim: Some[Bilingual]
    would_change: Some[Bilingual]


class RawVerdict(Model):
    version: Literal[1] = 1
    draft: Proposed | Failure | None
    """None where there is no evidence to ask about."""


class GateReport(Model):
    version: Literal[1] = 1
    items: dict[DecisionGate, State]
    causes: dict[DecisionGate, list[str]]
    """The studies, findings or checks for which an item failed."""


class Missing(Model):
    """What a search of the literature did not get."""

    sought: int
    not_retrieved: int
    searches: int

    @property
    def is_much(self) -> bool:
        return self.searches > 0 or 5 * self.not_retrieved > self.sought


class FinalVerdict(Model):
    """It holds all that `kaoju diff` compares, so that an old one can be read alone."""

    version: Literal[1] = 1
    question: str
    verdict: Ruling
    confidence: Confidence
    draft_verdict: Ruling | None
    review: Scrutiny
    evidence_sha256: str
    bound_to: dict[str, str]
    """The hash of each file that it was reached from."""
    gate: dict[DecisionGate, State]
    may_claim: list[Assertion]
    may_not_claim: list[Bilingual]
    would_change: list[Bilingual]
    supporting_studies: list[str]
    contrary_studies: list[str]
    refuted_by: list[str]
    """The findings that force a rejection."""
    studies: dict[str, str]
    findings: list[Weighed]
    missing: Missing | None = Field(default=None, exclude_if=not_)
    simulated: list[str] = Field(default=[], exclude_if=not_)
    """The studies whose data were made up."""
    revision: str | None = Field(default=None, exclude_if=not_)
    """The SHA-256 of `evidence_graph.json`."""


class Boundaries(Model):
    for_whom: Bilingual
    setting: Bilingual
    outcomes: Bilingual
    conditions: Bilingual
    not_for: Bilingual


class Applicability(Boundaries):
    version: Literal[1] = 1
    gaps: dict[str, Bilingual]
    """What is not known, as G1, G2 and so on."""


class Grounded(Model):
    text: Bilingual
    basis: Some[Text]
    """Ids of findings and of gaps."""


class Phase(Grounded):
    name: Bilingual
    weeks: PositiveInt


class Pilot(Model):
    phases: Some[Phase]
    guardrails: Some[Grounded]
    stop_conditions: Some[Grounded]


class Intervention(Model):
    version: Literal[1] = 1
    pilot: Pilot | None
    """None for what is rejected."""


class Measure(Model):
    category: Text
    instrument: Bilingual
    week: int
    assisted: bool
    success: Bilingual
    stop: Bilingual


class Trial(Model):
    design: Bilingual
    measures: dict[Moment, Measure]
    indicators: Some[Measure]
    """Of process and risk."""


class Evaluation(Model):
    version: Literal[1] = 1
    plan: Trial | None
