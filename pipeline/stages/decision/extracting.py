"""Step 3: each included study is read for its findings, each bound to a span."""

from collections.abc import Iterable, Sequence

from pipeline.contracts.artifacts import SOURCES
from pipeline.contracts.decision_domain import DecisionDomainFile
from pipeline.contracts.decisions import DecisionFrame, Details, Extraction, Finding, Study
from pipeline.contracts.screening import Failure, Fragment
from pipeline.contracts.sources import Locator
from pipeline.errors import KaojuError
from pipeline.llm.protocols import Models
from pipeline.llm.questions.studies import ExtractStudy, Part, Reading
from pipeline.stages.decision.texts import FullText, bind, full_texts
from pipeline.stages.trial.hearing import hear, meanings
from pipeline.text.quoting import only_words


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
    details = {name: _details(replies) for name, replies in read.items()}
    originals = _namesakes(details, sorted(read, key=lambda name: -texts[name].words))
    findings = [
        bind(said, name, texts[name].pieces[said.n - 1], str(number), rules)
        for name, replies in read.items()
        if name not in originals
        for number, said in enumerate((f for reply in replies for f in reply.findings), start=1)
    ]
    return findings, [
        Extraction(
            study=text.id,
            details=outcome if isinstance(outcome, Failure) else details[text.id],
            duplicate_of=originals.get(text.id),
        )
        for text, outcome in zip(included, heard, strict=True)
    ]


def _details(replies: Sequence[Reading]) -> Details:
    """The first part holds the title and the abstract. Later ones hold other papers' DOIs."""
    sample_size = next((reply.sample_size for reply in replies if reply.sample_size), None)
    return Details(**replies[0].model_dump(exclude={"findings"}) | {"sample_size": sample_size})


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
