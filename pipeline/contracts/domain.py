"""A domain file: the checklists, labels, weights and thresholds by which claims are tried."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self, TypeVar, get_args

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from pipeline.contracts.base import Line, Text, Typed, lower_names
from pipeline.contracts.claims import (
    Basis,
    Component,
    Directness,
    Distance,
    GateItem,
    Grade,
    Layer,
    Ruling,
    Scrutiny,
    Stance,
    State,
)
from pipeline.contracts.yaml_text import read_settings
from pipeline.text.reuse import SEED

K = TypeVar("K")
V = TypeVar("V")

Share = Annotated[float, Field(ge=0, le=1)]
Points = Annotated[float, Field(ge=0, le=100)]
Named = Annotated[dict[K, V], BeforeValidator(lower_names), Field(min_length=1)]


def _upper_names(fields: object) -> object:
    return {str(n).upper(): v for n, v in fields.items()} if isinstance(fields, dict) else fields


class Label(Typed):
    zh: Text
    en: Text


class Described(Label):
    means: Text


class Weighted(Label):
    weight: Share


class Duty(Label):
    duty: Text
    words: list[Text] = []
    mark: Line = ""


class Kind(Described):
    witnesses: PositiveInt
    discounts: Annotated[dict[str, Share], BeforeValidator(lower_names)] = {}


class Gate(Label):
    cap: Literal["moderate", "low"]
    """Never high, so that no domain lets a claim be adopted past a failed item."""
    remedy: Text


class SearchSize(Typed):
    queries: Annotated[int, Field(ge=1, le=20)]
    pages: Annotated[int, Field(ge=1, le=200)]
    counter_evidence: Annotated[int, Field(ge=1, le=10)]


class Formula(Typed):
    points: Named[Component, Points]
    high: Points
    moderate: Points
    decisive_quality: Share
    refuting_quality: Share

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not 0 < self.moderate < self.high <= sum(self.points.values()):
            raise ValueError("needs 0 < moderate < high <= the sum of the points")
        return self


class Rules(Typed):
    """What every domain has."""

    version: Literal[1] = 1
    name: Text
    verdicts: Annotated[dict[Ruling, Duty], BeforeValidator(_upper_names)]
    directness: Named[Directness, Weighted]
    checks: Named[str, Described]
    search: SearchSize
    confidence: Formula
    gate: Named[str, Gate]
    labels: Named[str, Label]

    gate_items: ClassVar[tuple[str, ...]]
    labelled: ClassVar[tuple[object, ...]] = (Grade, Component, State, Basis, Scrutiny)
    """The types whose every value needs a label."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        labels = ["caution", *(name for names in self.labelled for name in get_args(names))]
        _needs("verdicts", self.verdicts, get_args(Ruling))
        _needs("directness", self.directness, get_args(Directness))
        _needs("confidence > points", self.confidence.points, get_args(Component))
        _needs("labels", self.labels, labels)
        _needs("gate", self.gate, self.gate_items)
        if odd := sorted(self.gate.keys() - set(self.gate_items)):
            raise ValueError(f"gate: there is no item '{odd[0]}'")
        return self


def _needs(title: str, table: Container[str], names: Sequence[str]) -> None:
    if missing := [name for name in names if name not in table]:
        raise ValueError(f"{title} lacks {', '.join(missing)}")


class Domain(Rules):
    """For the claims of a paper."""

    kinds: Named[str, Kind]
    modes: Named[str, Described]
    genres: Named[str, Label]
    near_years: PositiveInt
    distances: Named[Distance, Weighted]
    reuse: Annotated[int, Field(ge=2 * SEED)]

    gate_items = get_args(GateItem)
    labelled = (*Rules.labelled, Stance, Layer)

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        _needs("distances", self.distances, get_args(Distance))
        for name, kind in self.kinds.items():
            if odd := sorted(kind.discounts.keys() - {*self.modes, *self.genres}):
                raise ValueError(f"kinds > {name} > discounts: '{odd[0]}' is no mode or genre")
        return self

    @property
    def reservations(self) -> list[str]:
        """The words by which a draft holds back from a claim."""
        return [word for verdict in self.verdicts.values() for word in verdict.words]


@dataclass(frozen=True)
class DomainPath:
    path: Path

    @property
    def files(self) -> dict[str, Path]:
        return {f"domains/{self.path.name}": self.path}


@dataclass(frozen=True)
class DomainFile(DomainPath):
    def read(self) -> Domain:
        return read_settings(Domain, self.path)
