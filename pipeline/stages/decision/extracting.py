"""Step 3: each included study is read for its findings, each bound to a span."""

import logging
from collections.abc import Iterable, Sequence
from itertools import chain

from pipeline.contracts.artifacts import SOURCES
from pipeline.contracts.decision_domain import DecisionDomain, DecisionDomainFile
from pipeline.contracts.decisions import DecisionFrame, Details, Extraction, Finding, Study
from pipeline.contracts.screening import Failure, Fragment
from pipeline.contracts.sources import Locator
from pipeline.errors import KaojuError
from pipeline.llm.protocols import Models
from pipeline.llm.questions.studies import ExtractStudy, Part, Reading
from pipeline.stages.decision.merging import merge_repeats
from pipeline.stages.decision.texts import FullText, bind, full_texts
from pipeline.stages.trial.hearing import hear, meanings
from pipeline.text.quoting import only_words

log = logging.getLogger(__name__)


async def extract(
    frame: DecisionFrame,
    studies: Iterable[Study],
    fragments: Iterable[Fragment],
    locators: Iterable[Locator],
    *,
    domain: DecisionDomainFile,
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
    included = [texts[study.id] for study in studies if study.status == "included"]

    def questions(text: FullText) -> list[ExtractStudy]:
        def on(part: Part) -> ExtractStudy:
            return ExtractStudy(
                frame=frame,
                part=part,
                categories=meanings(rules.outcomes),
                designs=meanings(rules.designs),
            )

        return [*map(on, text.parts(lambda part: models.fits("planner", on(part))))]

    heard = await hear(models, "planner", [*map(questions, included)])
    read = {t.id: r for t, r in zip(included, heard, strict=True) if isinstance(r, list)}
    outcomes = {t.id: _details(t.id, r or []) for t, r in zip(included, heard, strict=True)}
    details = {name: one for name, one in outcomes.items() if isinstance(one, Details)}
    originals = _namesakes(details, sorted(details, key=lambda name: -texts[name].words))
    found = {n: _findings(texts[n], read[n], rules) for n in details if n not in originals}
    in_parts = {n: f for n, f in found.items() if sum(bool(part.findings) for part in read[n]) > 1}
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
