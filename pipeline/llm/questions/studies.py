"""The questions of a decision project that read one study. None shows its file's name."""

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from pipeline.contracts.base import Model
from pipeline.contracts.decisions import (
    Appraised,
    DecisionFrame,
    Effect,
    Observed,
    Opinion,
    Profile,
)
from pipeline.contracts.said import Said
from pipeline.llm.questions.base import InvalidReplyError, Question, Reply, check_choice
from pipeline.text import figures
from pipeline.text.quoting import locate, only_words, whole_words

SHORTEST_SPAN = 12


class Numbered(Model):
    n: int
    text: str


class Part(Model):
    """As much of a study as fits one question."""

    passages: list[Numbered]
    is_whole: bool

    @property
    def text(self) -> str:
        return " ".join(passage.text for passage in self.passages)


class Screened(Opinion, Reply):
    pass


class ScreenStudy(Question[Screened]):
    prompt = "study_screen"
    reply_type = Screened

    frame: DecisionFrame
    part: Part
    reader: Literal["llm1", "llm2", "llm3"]
    """For the offline provider, which plays each in its own way."""
    opinions: list[Opinion] = []

    @property
    def reply_allowance(self) -> int:
        return 700

    def check(self, reply: Screened) -> None:
        if reply.decision != "unclear" and not reply.subject:
            raise InvalidReplyError("say in 'subject' what the study sets out to test")
        check_figures(reply, self.part.text + self.frame.model_dump_json())


class Extracted(Observed, Reply):
    n: int

    def span_in(self, passages: Sequence[Numbered]) -> str:
        """Return the source's own characters, having found in them each number of the effect."""
        text = next((passage.text for passage in passages if passage.n == self.n), "")
        if not (found := locate(self.span, text)) or len(only_words(self.span)) < SHORTEST_SPAN:
            raise InvalidReplyError(
                f"this is not a sentence or clause of passage {self.n}; copy it exactly, "
                f"and from one passage alone: {self.span[:80]}"
            )
        span = text[whole_words(found, text)]
        if self.effect:
            _check_effect(self.effect, span)
        return span


class Reading(Profile, Reply):
    design: str | None = None
    findings: list[Extracted]


class ExtractStudy(Question[Reading]):
    prompt = "study_extract"
    reply_type = Reading

    frame: DecisionFrame
    part: Part
    categories: dict[str, str]
    designs: dict[str, str]

    def check(self, reply: Reading) -> None:
        text = self.part.text
        if reply.design or self.part.is_whole:
            check_choice("design", reply.design or "", self.designs)
        if reply.doi and not (
            figures.dois(reply.doi) == [reply.doi] and figures.holds_doi(text, reply.doi)
        ):
            raise InvalidReplyError(f"the DOI {reply.doi} is not in the text; give null")
        if reply.title and only_words(reply.title).casefold() not in only_words(text).casefold():
            raise InvalidReplyError("the title is not in the text; copy it exactly, or give null")
        check_stated([reply.year, reply.sample_size], text)
        check_figures(reply.population, text)
        for finding in reply.findings:
            check_finding(finding, self.part.passages, self.categories, text)


class Repeats(Reply):
    repeats: list[list[int]]
    """Groups of findings, counted from 1."""


class FindRepeats(Question[Repeats]):
    prompt = "study_repeats"
    reply_type = Repeats

    findings: list[Observed]

    @property
    def reply_allowance(self) -> int:
        return 500

    def check(self, reply: Repeats) -> None:
        numbers = [n for group in reply.repeats for n in group]
        if len(numbers) != len(set(numbers) & set(range(1, len(self.findings) + 1))):
            raise InvalidReplyError(f"use each number from 1 to {len(self.findings)} at most once")
        for group in reply.repeats:
            findings = [self.findings[n - 1] for n in group]
            if len({(finding.category, finding.direction) for finding in findings}) != 1:
                raise InvalidReplyError(f"{group} must have one category and one direction")
            effects = {
                (e.measure.casefold(), Decimal(e.value)) for f in findings if (e := f.effect)
            }
            if len(effects) > len(dict(effects)):
                raise InvalidReplyError(
                    f"{group} give different effects, so they are not one result"
                )


class Appraisal(Reply):
    checks: dict[str, Appraised]


class AuditStudy(Question[Appraisal]):
    """It has no field for the question, the findings or the verdict."""

    prompt = "study_audit"
    reply_type = Appraisal

    part: Part
    checks: dict[str, str]

    def check(self, reply: Appraisal) -> None:
        if reply.checks.keys() != self.checks.keys():
            raise InvalidReplyError(f"answer exactly these checks: {', '.join(self.checks)}")
        if bare := [n for n, a in reply.checks.items() if a.status == "not_met" and not a.note]:
            raise InvalidReplyError(f"{bare[0]} is not met, so it needs a note")
        check_figures(reply, self.part.text)


def check_finding(
    finding: Extracted, passages: Sequence[Numbered], categories: Collection[str], source: str
) -> None:
    check_choice("category", finding.category, categories)
    finding.span_in(passages)
    check_stated([finding.sample_size], source)
    check_figures(finding, source)


def check_stated(given: Sequence[str | None], source: str) -> None:
    stated = set(map(abs, figures.numbers(source)))
    for figure in filter(None, given):
        if Decimal(figure) not in stated:
            raise InvalidReplyError(f"{figure} is not in the text; what is not stated is null")


def check_figures(reply: BaseModel, source: str) -> None:
    """Each number and DOI in the reply's prose must be in what the model was shown."""
    if missing := figures.not_in(source, " ; ".join(prose_of(reply))):
        raise InvalidReplyError(
            f"these are not in the material: {', '.join(dict.fromkeys(missing))}. "
            "Do not work out, round or convert numbers; write a count of your own in words"
        )


def prose_of(value: object) -> Iterator[str]:
    match value:
        case Said():
            yield from (value.zh, value.en)
        case Effect():
            yield value.measure
        case BaseModel():
            yield from prose_of(dict(value))
        case dict():
            yield from prose_of(list(value.values()))
        case list():
            for item in value:
                yield from prose_of(item)


def _check_effect(effect: Effect, span: str) -> None:
    if Decimal(effect.value) not in figures.numbers(span):
        raise InvalidReplyError(f"the effect {effect.value} is not in its span: {span[:80]}")
    if effect.low is None and effect.high is None:
        return
    low, high = (Decimal(bound or "NaN") for bound in (effect.low, effect.high))
    if not (figures.states_interval(span, low, high) and low <= Decimal(effect.value) <= high):
        raise InvalidReplyError(
            f"the span states no interval from {effect.low} to {effect.high} around "
            f"{effect.value}; give null for what is not stated"
        )
