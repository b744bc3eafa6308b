"""Step 3: each included study is read for its findings, each bound to a span."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import chain

from pipeline.appraisal.domain import meanings
from pipeline.contracts.errors import KaojuError
from pipeline.corpus.pieces import Fragment, Locator
from pipeline.decision import figures
from pipeline.decision.domain import DecisionDomain
from pipeline.decision.figures import numbers
from pipeline.decision.files import SOURCES, DecisionDomainFile, SnapshotFolder
from pipeline.decision.models import (
    DecisionFrame,
    Details,
    Extraction,
    Finding,
    Observed,
    Profile,
    Study,
)
from pipeline.decision.snapshots import known_studies
from pipeline.decision.texts import (
    Extracted,
    FullText,
    Part,
    bind,
    check_figures,
    check_finding,
    check_stated,
    full_texts,
)
from pipeline.llm.failures import Failure
from pipeline.llm.models import Models, ask_grouped
from pipeline.llm.question import InvalidReplyError, Question, Reply, check_choice, portions
from pipeline.text.quotations import only_words

log = logging.getLogger(__name__)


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


async def extract(
    frame: DecisionFrame,
    studies: Iterable[Study],
    fragments: Iterable[Fragment],
    locators: Iterable[Locator],
    *,
    domain: DecisionDomainFile,
    snapshots: SnapshotFolder,
    models: Models,
) -> tuple[list[Finding], list[Extraction]]:
    if not models.has_model("planner"):
        raise KaojuError(
            "screening is done, but reading the studies needs a model or the relay",
            "run 'kaoju connect' to set a model, or 'kaoju connect relay --model NAME' to answer "
            "in a chat window.",
            SOURCES.name,
        )
    rules, texts = domain.read(), full_texts(fragments, locators)
    every, known = (
        [texts[s.id] for s in studies if s.status == "included"],
        known_studies(snapshots),
    )
    brought = {text.id: known[text.sha256][1] for text in every if text.sha256 in known}
    included = [text for text in every if text.id not in brought]

    def questions(text: FullText) -> list[ExtractStudy]:
        def on(part: Part) -> ExtractStudy:
            return ExtractStudy(
                frame=frame,
                part=part,
                categories=meanings(rules.outcomes),
                designs=meanings(rules.designs),
            )

        return [*map(on, text.parts(lambda part: models.fits("planner", on(part))))]

    heard = await ask_grouped(models, "planner", [*map(questions, included)])
    read = {t.id: r for t, r in zip(included, heard, strict=True) if isinstance(r, list)}
    outcomes = {t.id: _details(t.id, r or []) for t, r in zip(included, heard, strict=True)}
    outcomes |= {name: study.details for name, study in brought.items()}
    details = {name: one for name, one in outcomes.items() if isinstance(one, Details)}
    originals = _namesakes(details, sorted(details, key=lambda name: -texts[name].words))
    found = {
        n: _findings(texts[n], read[n], rules) for n in read if n in details and n not in originals
    }
    in_parts = {n: f for n, f in found.items() if sum(bool(part.findings) for part in read[n]) > 1}
    found |= {
        n: [*one.bound_to(texts[n], rules)] for n, one in brought.items() if n not in originals
    }
    merged, unmerged = await merge_repeats(in_parts, models)
    return [*chain.from_iterable((found | merged).values())], [
        Extraction(
            study=name, details=one, duplicate_of=originals.get(name), unmerged=unmerged.get(name)
        )
        for name, one in outcomes.items()
    ]


def _findings(text: FullText, parts: Sequence[Reading], rules: DecisionDomain) -> list[Finding]:
    numbered = enumerate((said for part in parts for said in part.findings), start=1)
    return [bind(said, text.id, text.pieces[said.n - 1], str(n), rules) for n, said in numbered]


def _details(name: str, parts: Sequence[Reading] | Failure) -> Details | Failure:
    """The first part holds the title and the abstract. Later ones hold other papers' DOIs."""
    if isinstance(parts, Failure):
        return parts
    if not (design := next((part.design for part in parts if part.design), None)):
        cause = "no part of it tells its design; give the planner a larger 'context'"
        log.warning("%s is left out: %s.", name, cause)
        return Failure(cause="invalid", detail=cause)
    return Details(
        **parts[0].model_dump(exclude={"findings", "design", "sample_size"}),
        design=design,
        sample_size=next((part.sample_size for part in parts if part.sample_size), None),
    )


def _namesakes(details: dict[str, Details], longest_first: list[str]) -> dict[str, str]:
    """Two versions of one paper may share too little text to be told by it."""
    holders: dict[str, str] = {}
    originals = {}
    for name in longest_first:
        doi, title = details[name].doi, only_words(details[name].title or "")
        names = [text.casefold() for text in (doi, title) if text]
        if original := next((holders[text] for text in names if text in holders), None):
            originals[name] = original
        holders = dict.fromkeys(names, original or name) | holders
    return originals


async def merge_repeats(
    studies: Mapping[str, Sequence[Finding]], models: Models
) -> tuple[dict[str, list[Finding]], dict[str, Failure]]:
    """Return the studies that could be merged, and why the others could not."""

    def about(some: list[Finding]) -> FindRepeats:
        return FindRepeats(findings=[*some])

    rounds = {
        name: [*portions(findings, lambda some: models.fits("planner", about(some)))]
        for name, findings in studies.items()
    }
    heard = await ask_grouped(models, "planner", [[*map(about, some)] for some in rounds.values()])
    merged, failures = {}, {}
    for name, replies in zip(rounds, heard, strict=True):
        if isinstance(replies, Failure):
            failures[name] = replies
        elif replies:
            pairs = zip(rounds[name], replies, strict=True)
            merged[name] = [f for some, reply in pairs for f in _once_each(some, reply.repeats)]
    return merged, failures


def _once_each(findings: Sequence[Finding], repeats: Iterable[list[int]]) -> Iterable[Finding]:
    kept = dict(enumerate(findings, start=1))
    for group in map(sorted, repeats):
        best = max(group, key=lambda n: _force(kept[n]))
        places = [kept.pop(n).location for n in group if n != best]
        kept[best] = kept[best].model_copy(update={"repeated_at": places})
    return kept.values()


def _force(finding: Finding) -> tuple[int, ...]:
    """The one that weighs most stays, so that merging hides no harm; then the one with most figures."""
    effect = finding.effect
    detail = bool(effect and effect.low), bool(effect), len(numbers(finding.span))
    return finding.directness == "direct", finding.in_scope, *detail
