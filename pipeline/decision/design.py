"""`design.yaml`: a study of one's own. It must answer a knowledge gap, and code gives its size."""

import math
from bisect import bisect_left
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from pipeline.contracts.base import Model, Text, Typed, keyword
from pipeline.contracts.errors import KaojuError
from pipeline.decision.domain import DecisionDomain
from pipeline.decision.models import Applicability

ALPHA = 0.05
LEAST_PEOPLE, LEAST_CLUSTERS = 5, 2
"""In each group. With fewer there is no error to estimate, or a mean could give a person away."""

Kind = Literal["two_groups", "ancova", "did"]
_Word = BeforeValidator(keyword)


class Columns(Typed):
    group: Text = "group"
    post: Text = "post"
    pre: Text = "pre"
    cluster: Text = "cluster"


class Grounding(Typed):
    """Gaps are numbered anew with each verdict, so the one that was meant is kept."""

    revision: Text
    gap: Text


class Design(Typed):
    version: Literal[1] = 1
    gap: Annotated[Text, _Word, AfterValidator(str.upper)]
    outcome: Text
    kind: Annotated[Kind, _Word] = "two_groups"
    effect: Annotated[float, Field(ge=0.01, le=3)]
    """The smallest that is worth finding, in standard deviations."""
    power: Annotated[float, Field(ge=0.5, le=0.99)] = 0.8
    correlation: Annotated[float, Field(ge=0, le=0.95)] = 0.5
    cluster_size: Annotated[int, Field(ge=2, le=100_000)] | None = None
    icc: Annotated[float, Field(ge=0, le=0.9)] | None = None
    randomised: bool = False
    category: Annotated[str | None, _Word] = None
    assisted: bool = False
    self_report: bool = False
    higher_is_better: bool = True
    treated: Text | None = None
    columns: Columns = Columns()
    grounded_in: Grounding | None = None

    @model_validator(mode="after")
    def _clusters_are_described(self) -> Self:
        if (self.cluster_size is None) != (self.icc is None):
            raise ValueError("give both 'cluster_size' and 'icc', or neither")
        return self

    def grounded(
        self, known: Applicability, revision: str, rules: DecisionDomain, file: Path
    ) -> Self:
        rules.check_category(self.category, file)
        if self.grounded_in:
            return self
        if self.gap not in known.gaps:
            raise ungrounded(known, file)
        return self.model_copy(
            update={"grounded_in": Grounding(revision=revision, gap=known.gaps[self.gap].en)}
        )


def ungrounded(known: Applicability, file: Path) -> KaojuError:
    gaps = (f"{name}: {gap.en}" for name, gap in known.gaps.items())
    cause = "\n  ".join(["a design must cite the id of one of these knowledge gaps", *gaps])
    return KaojuError(cause, "give the one that the study answers, as --gap G1.", file)


class SampleSize(Model):
    """Of each group, for a two-sided test at 5%, before any drop out."""

    people: int
    clusters: int | None


def sample_size(design: Design) -> SampleSize:
    from statsmodels.stats.power import TTestIndPower

    r, size = design.correlation, design.cluster_size or 1
    variance = {"two_groups": 1, "ancova": 1 - r**2, "did": 2 * (1 - r)}[design.kind]
    effect = design.effect / math.sqrt(variance * (1 + (size - 1) * (design.icc or 0)) / size)
    least = LEAST_CLUSTERS if design.cluster_size else LEAST_PEOPLE

    def is_enough(units: int) -> bool:
        return (
            not TTestIndPower().power(effect, units, ALPHA) < design.power
        )  # it is NaN only next to 1

    units = bisect_left(range(10**7), True, lo=least, key=is_enough)
    return SampleSize(people=units * size, clusters=units if design.cluster_size else None)
