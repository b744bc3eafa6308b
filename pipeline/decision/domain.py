"""The domain file of a decision project: its frame, outcomes, designs and method checks."""

from pathlib import Path
from typing import Self, get_args

from pydantic import PositiveInt, model_validator

from pipeline.appraisal.domain import Described, DomainRules, Named, Share
from pipeline.contracts.errors import KaojuError
from pipeline.decision.models import DecisionGate


class Category(Described):
    primary: bool = False
    """Only direct evidence on such an outcome can lead to adoption."""
    refutes: bool = False
    """Whether direct evidence against, on this outcome, rejects the intervention."""
    if_assisted: str | None = None
    if_self_report: str | None = None
    """What a finding counts as when it was measured so."""
    guard: str | None = None
    """The method check without which its findings count as if assisted."""


class Design(Described):
    weight: Share


class DecisionDomain(DomainRules):
    frame: Named[str, Described]
    outcomes: Named[str, Category]
    designs: Named[str, Design]
    methods: Named[str, Described]
    least_words: PositiveInt
    studies_needed: PositiveInt

    gate_items = get_args(DecisionGate)

    @property
    def primary(self) -> list[str]:
        return [name for name, category in self.outcomes.items() if category.primary]

    def check_category(self, typed: str | None, file: Path | str) -> None:
        if typed is not None and typed not in self.outcomes:
            cause = f"'{typed}' is not an outcome category of {self.name}"
            raise KaojuError(cause, f"use one of {', '.join(self.outcomes)}.", file)

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if not self.primary:
            raise ValueError("outcomes: one must be primary")
        for name, category in self.outcomes.items():
            for other in filter(None, (category.if_assisted, category.if_self_report)):
                if other not in self.outcomes:
                    raise ValueError(f"outcomes > {name}: there is no outcome category '{other}'")
            if category.guard and not (category.guard in self.methods and category.if_assisted):
                raise ValueError(f"outcomes > {name} > guard: needs a method check and if_assisted")
        return self
