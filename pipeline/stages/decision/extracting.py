"""Step 3: each included study is read for its findings, each bound to a span."""

from collections.abc import Iterable, Sequence

from pipeline.contracts.artifacts import SOURCES
from pipeline.contracts.decision_domain import DecisionDomain, DecisionDomainFile
from pipeline.contracts.decisions import DecisionFrame, Details, Extraction, Finding, Study
from pipeline.contracts.screening import Failure, Fragment
from pipeline.contracts.sources import Locator
from pipeline.errors import KaojuError
from pipeline.llm.protocols import Models
from pipeline.llm.questions.studies import ExtractStudy, FindRepeats, Part, Reading
from pipeline.stages.decision.texts import FullText, bind, full_texts
from pipeline.stages.trial.hearing import hear, meanings
from pipeline.text.figures import numbers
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
    details = {name: _details(replies, rules) for name, replies in read.items()}
    originals = _namesakes(details, sorted(read, key=lambda name: -texts[name].words))
    counted = [(texts[name], replies) for name, replies in read.items() if name not in originals]
    return await _findings(counted, rules, models), [
        Extraction(
            study=text.id,
            details=outcome if isinstance(outcome, Failure) else details[text.id],
            duplicate_of=originals.get(text.id),
        )
        for text, outcome in zip(included, heard, strict=True)
    ]


async def _findings(
    studies: Sequence[tuple[FullText, list[Reading]]], rules: DecisionDomain, models: Models
) -> list[Finding]:
    """A study read in parts gives a result once in its abstract, and again wherever it returns to it."""
    found, questions = [], []
    for text, parts in studies:
        numbered = enumerate((said for part in parts for said in part.findings), start=1)
        some = [bind(said, text.id, text.pieces[said.n - 1], str(n), rules) for n, said in numbered]
        may_repeat = sum(bool(part.findings) for part in parts) > 1
        found.append(some)
        questions.append([FindRepeats(findings=[*some])] if may_repeat else [])
    return [
        finding
        for some, heard in zip(found, await hear(models, "planner", questions), strict=True)
        for finding in _once_each(some, heard[0].repeats if isinstance(heard, list) else [])
    ]


def _once_each(findings: Sequence[Finding], repeats: Iterable[list[int]]) -> Iterable[Finding]:
    """The one that weighs most stays, so that merging hides no harm; then the one with most figures."""

    def force(finding: Finding) -> tuple[int, ...]:
        effect, is_direct = finding.effect, finding.directness == "direct"
        detail = bool(effect and effect.low), bool(effect), len(numbers(finding.span))
        return is_direct, finding.in_scope, *detail

    kept = dict(enumerate(findings, start=1))
    for group in map(sorted, repeats):
        best = max(group, key=lambda n: force(kept[n]))
        places = [kept.pop(n).location for n in group if n != best]
        kept[best] = kept[best].model_copy(update={"repeated_at": places})
    return kept.values()


def _details(replies: Sequence[Reading], rules: DecisionDomain) -> Details:
    """The first part holds the title and the abstract. Later ones hold other papers' DOIs."""
    weakest = min(reversed(rules.designs), key=lambda name: rules.designs[name].weight)
    return Details(
        **replies[0].model_dump(exclude={"findings", "design", "sample_size"}),
        design=next((reply.design for reply in replies if reply.design), weakest),
        sample_size=next((reply.sample_size for reply in replies if reply.sample_size), None),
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
