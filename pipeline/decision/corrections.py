"""`findings.yaml`: a person's own classing of a finding. It is tied to the words, and so outlasts a new reading."""

import logging
from collections.abc import Sequence
from typing import Annotated

from pydantic import BeforeValidator

from pipeline.appraisal.grades import Directness
from pipeline.contracts.attachments import OptionalFile
from pipeline.contracts.base import Text, Typed, keyword, validate
from pipeline.contracts.yaml_text import parse_typed_yaml
from pipeline.decision.domain import DecisionDomain
from pipeline.decision.models import Direction, Finding, Weighed

log = logging.getLogger(__name__)

_Word = BeforeValidator(keyword)


class Reclassing(Typed):
    study: Text
    span: Text
    reason: Text
    direction: Annotated[Direction | None, _Word] = None
    category: Annotated[str | None, _Word] = None
    directness: Annotated[Directness | None, _Word] = None
    in_scope: bool | None = None
    counts: bool = True

    def is_of(self, finding: Finding) -> bool:
        return self.study.casefold() == finding.study.casefold() and finding.has_words(self.span)

    def applied_to(self, finding: Weighed) -> Weighed:
        changes = self.model_dump(
            include={"direction", "category", "directness", "in_scope"}, exclude_none=True
        )
        changes |= {"counts_as": self.category, "reported_as": None} if self.category else {}
        quality = finding.quality * self.counts
        return finding.model_copy(update=changes | {"corrected": self.reason, "quality": quality})


def reclassings_in(file: OptionalFile, rules: DecisionDomain) -> list[Reclassing]:
    typed = validate(list[Reclassing], parse_typed_yaml(file.text(), file.path) or [], file.path)
    for entry in typed:
        rules.check_category(entry.category, file.path)
    return typed


def corrected(
    findings: Sequence[Weighed], file: OptionalFile, rules: DecisionDomain
) -> list[Weighed]:
    """Of two entries on one finding, the later has the last word."""
    done = [*findings]
    for entry in reclassings_in(file, rules):
        if not any(map(entry.is_of, done)):
            log.warning(
                "%s: no finding of %s has the words “%s”, so that entry has no effect. It is kept.",
                file.path,
                entry.study,
                entry.span[:40],
            )
        done = [entry.applied_to(one) if entry.is_of(one) else one for one in done]
    return done
