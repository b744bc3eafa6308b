"""A domain file: the checklists, labels, weights and thresholds by which claims are tried."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar, get_args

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

_LABELLED = (Grade, Component, Stance, Layer, State, Basis, Scrutiny, Literal["caution"])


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

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not 0 < self.moderate < self.high <= sum(self.points.values()):
            raise ValueError("needs 0 < moderate < high <= the sum of the points")
        return self


class Domain(Typed):
    version: Literal[1] = 1
    name: Text
    verdicts: Annotated[dict[Ruling, Duty], BeforeValidator(_upper_names)]
    kinds: Named[str, Kind]
    modes: Named[str, Described]
    genres: Named[str, Label]
    near_years: PositiveInt
    distances: Named[Distance, Weighted]
    directness: Named[Directness, Weighted]
    checks: Named[str, Described]
    search: SearchSize
    reuse: Annotated[int, Field(ge=2 * SEED)]
    confidence: Formula
    gate: Named[GateItem, Gate]
    labels: Named[str, Label]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        tables: dict[str, tuple[Container[str], Sequence[str]]] = {
            "verdicts": (self.verdicts, get_args(Ruling)),
            "distances": (self.distances, get_args(Distance)),
            "directness": (self.directness, get_args(Directness)),
            "confidence > points": (self.confidence.points, get_args(Component)),
            "gate": (self.gate, get_args(GateItem)),
            "labels": (self.labels, [name for names in _LABELLED for name in get_args(names)]),
        }
        for title, (table, names) in tables.items():
            if missing := [name for name in names if name not in table]:
                raise ValueError(f"{title} lacks {', '.join(missing)}")
        for name, kind in self.kinds.items():
            if odd := sorted(kind.discounts.keys() - {*self.modes, *self.genres}):
                raise ValueError(f"kinds > {name} > discounts: '{odd[0]}' is no mode or genre")
        return self

    @property
    def reservations(self) -> list[str]:
        """The words by which a draft holds back from a claim."""
        return [word for verdict in self.verdicts.values() for word in verdict.words]


@dataclass(frozen=True)
class DomainFile:
    path: Path

    @property
    def files(self) -> dict[str, Path]:
        return {f"domains/{self.path.name}": self.path}

    def read(self) -> Domain:
        return read_settings(Domain, self.path)
