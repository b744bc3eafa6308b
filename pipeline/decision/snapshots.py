"""Studies that come with their findings: from another project, or from a pilot's own data. No model reads them again."""

from collections.abc import Iterator
from typing import Literal

from pipeline.contracts.artifact import json_file
from pipeline.contracts.base import Model
from pipeline.contracts.errors import KaojuError
from pipeline.decision.domain import DecisionDomain
from pipeline.decision.files import SnapshotFolder
from pipeline.decision.models import Appraised, Details, Finding, Observed, Origin
from pipeline.decision.texts import Extracted, FullText, bind


class KnownStudy(Model):
    text_sha256: str
    """It holds only for this very text."""
    details: Details
    findings: list[Observed]
    audit: dict[str, Appraised] | None

    def bound_to(self, text: FullText, rules: DecisionDomain) -> Iterator[Finding]:
        for label, finding in enumerate(self.findings, start=1):
            holding = [passage.n for passage in text.passages if finding.span in passage.text]
            if not (
                holding
                and finding.category in rules.outcomes
                and self.details.design in rules.designs
            ):
                cause = f"a snapshot's finding does not fit {text.id}: {finding.span[:60]}"
                raise KaojuError(cause, "delete it from snapshots/, and import or analyse again.")
            said = Extracted(n=holding[0], **dict(finding))
            yield bind(said, text.id, text.pieces[said.n - 1], str(label), rules)


class Snapshot(Model):
    version: Literal[1] = 1
    number: int = 0
    """In the order of their making. Of two that have one text, the later holds."""
    origin: Origin
    studies: list[KnownStudy]


SNAPSHOT = json_file("snapshot.json", lambda: Snapshot)


def known_studies(folder: SnapshotFolder) -> dict[str, tuple[Origin, KnownStudy]]:
    """By the hash of their texts."""
    snapshots = sorted(map(SNAPSHOT.read, folder.files.values()), key=lambda one: one.number)
    return {study.text_sha256: (one.origin, study) for one in snapshots for study in one.studies}
