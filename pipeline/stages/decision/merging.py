"""A study read in parts gives a result in its abstract, and again wherever it returns to it."""

from collections.abc import Iterable, Mapping, Sequence

from pipeline.contracts.decisions import Finding
from pipeline.contracts.screening import Failure
from pipeline.llm.protocols import Models
from pipeline.llm.questions.studies import FindRepeats
from pipeline.stages.cards import portions
from pipeline.stages.trial.hearing import hear
from pipeline.text.figures import numbers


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
    heard = await hear(models, "planner", [[*map(about, some)] for some in rounds.values()])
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
