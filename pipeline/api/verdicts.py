"""What changed between two verdicts of a decision project."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import ValidationError

from pipeline.api.versions import stored_version
from pipeline.appraisal.grades import Ruling
from pipeline.contracts.errors import KaojuError
from pipeline.decision.files import FINAL_VERDICT, SKEPTIC, DecisionDomainFile
from pipeline.decision.models import FinalVerdict, Skeptic, Weighed
from pipeline.project.history import History
from pipeline.project.project import ProjectFolder

Changes = dict[str, tuple[str | None, str | None]]
"""By name: what it was and what it is. None where it was not, or is no longer, there."""


@dataclass(frozen=True)
class Comparison:
    snapshots: tuple[str, str]
    summary: Changes
    studies: Changes
    findings: Changes
    gate: Changes
    verdict: Ruling
    """The later one."""
    challenge: Changes
    """The skeptic's checks whose outcome changed, with the later one's reason."""
    gate_items: dict[str, str]
    """What each item of `gate` asks."""


def compare_verdicts(project: ProjectFolder, old: str | None, new: str | None) -> Comparison:
    """By default the last two."""
    history, path = History(project), project.path(FINAL_VERDICT)
    digests = [v.sha256 for v in history.versions(FINAL_VERDICT.name) if v.origin == "generated"]
    if len(digests) < (1 if old else 2):
        raise KaojuError(
            f"{project.name} has no two verdicts to compare",
            "a decision project keeps one for each build that changes it; add a study and build.",
        )

    def snapshot(prefix: str) -> tuple[str, FinalVerdict]:
        digest, content = stored_version(history, FINAL_VERDICT, prefix.lower(), path)
        try:
            return digest, FinalVerdict.model_validate_json(content)
        except ValidationError:
            raise KaojuError(f"{digest[:12]} is not a verdict", "name another.", path) from None

    (first, was), (second, now) = snapshot(old or digests[-2]), snapshot(new or digests[-1])
    gate = _changes(*({str(item): state for item, state in v.gate.items()} for v in (was, now)))
    items = DecisionDomainFile(project.domain.path).read().gate
    return Comparison(
        snapshots=(first, second),
        summary=_changes(_summary(was), _summary(now)),
        studies=_changes(was.studies, now.studies),
        findings=_changes(*({f.id: _finding(f) for f in v.findings} for v in (was, now))),
        gate=gate,
        verdict=now.verdict,
        challenge=_challenge(
            *(history.read(SKEPTIC, v.bound_to[SKEPTIC.name]) for v in (was, now))
        ),
        gate_items={name: items[name].en for name in gate},
    )


def _challenge(was: Skeptic | None, now: Skeptic | None) -> Changes:
    before = {one.check: one.outcome for one in was.checks} if was else {}
    return {
        one.check: (before[one.check], f"{one.outcome}: {one.note.en}")
        for one in (now.checks if now else [])
        if before.get(one.check, one.outcome) != one.outcome
    }


def _changes(was: Mapping[str, str], now: Mapping[str, str]) -> Changes:
    pairs = {name: (was.get(name), now.get(name)) for name in {**was, **now}}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def _summary(verdict: FinalVerdict) -> dict[str, str]:
    return {
        "question": verdict.question,
        "verdict": verdict.verdict,
        "confidence": f"{verdict.confidence.level}, {verdict.confidence.points:g} points",
        "review": verdict.review,
        "evidence": verdict.evidence_sha256[:12],
        "revision": (verdict.revision or "")[:12],
        "not retrieved": f"{gap.not_retrieved} of {gap.sought}" if (gap := verdict.missing) else "",
        "simulated data": ", ".join(verdict.simulated) or "none",
        "may claim": " ".join(claim.text.en for claim in verdict.may_claim),
        "may not claim": " ".join(said.en for said in verdict.may_not_claim),
    }


def _finding(finding: Weighed) -> str:
    traits = f"{finding.direction}, {finding.counts_as}, {finding.directness}"
    traits += ", out of scope" * (not finding.in_scope) + ", as you classed it" * bool(
        finding.corrected
    )
    return f"{traits}, quality {finding.quality:g}: {finding.summary.en}"
