"""The four files in a project's `search/`, which say what was searched and what became of each record."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal, Self

from pipeline.contracts.artifact import json_file, jsonl_file
from pipeline.contracts.base import Line, Model, Text
from pipeline.contracts.files import write_bytes
from pipeline.literature.files import SEARCH_FILES, SearchFolder
from pipeline.literature.search.candidates import Candidate

Ground = Literal["topic", "population", "outcome", "not_a_study"]
Outcome = Literal[
    "ok",
    "exhausted",
    "failed",
    "refused",
    "dead",
    "web_page",
    "too_large",
    "unreadable",
    "mismatch",
    "snippet",
]


class Search(Model):
    words: Text
    purpose: Literal["main", "contrary", "unconfirmed"] = "main"
    """The last is for a work that a draft names from memory."""


class Plan(Model):
    version: Literal[1] = 1
    question: str
    criteria_sha256: str
    searches: list[Search]
    most: int
    """Records for each search of each service."""
    exports: list[str]
    searched_on: date


class Attempt(Model):
    version: Literal[1] = 1
    by: Literal["openalex", "crossref", "export", "download"]
    kind: Literal["main", "contrary", "unconfirmed", "references", "citations", "lookup", "file"]
    what: Line
    outcome: Outcome
    found: int = 0
    available: int | None = None
    """How many the service says that it has."""
    detail: Line = ""


class Screened(Model):
    version: Literal[1] = 1
    id: str
    work: Candidate
    decision: Literal["include", "unsure", "exclude", "unjudged"]
    ground: Ground | None = None
    file: str | None = None
    """In `fetch/`."""
    why_missing: Outcome | Literal["not_open"] | None = None

    @property
    def is_sought(self) -> bool:
        return self.decision != "exclude" and not self.work.retracted


class Exclusion(Model):
    version: Literal[1] = 1
    id: str
    title: str
    doi: str | None
    ground: Ground | Literal["retracted"]


_PLAN = json_file(SEARCH_FILES[0], lambda: Plan)
_ATTEMPTS = jsonl_file(SEARCH_FILES[1], lambda: Attempt)
_SCREENING = jsonl_file(SEARCH_FILES[2], lambda: Screened)
_EXCLUSIONS = jsonl_file(SEARCH_FILES[3], lambda: Exclusion)


@dataclass(frozen=True)
class Audit:
    plan: Plan
    attempts: list[Attempt]
    records: list[Screened]

    @classmethod
    def read(cls, search: SearchFolder) -> Self:
        plan, attempts, records = (search.folder / name for name in SEARCH_FILES[:3])
        return cls(_PLAN.read(plan), [*_ATTEMPTS.read(attempts)], [*_SCREENING.read(records)])

    def write(self, search: SearchFolder) -> None:
        """The plan comes last, since the others count only beside it."""
        contents = {
            _ATTEMPTS.name: _ATTEMPTS.encode(self.attempts),
            _SCREENING.name: _SCREENING.encode(self.records),
            _EXCLUSIONS.name: _EXCLUSIONS.encode(self.exclusions),
            _PLAN.name: _PLAN.encode(self.plan),
        }
        for name, chunks in contents.items():
            write_bytes(search.folder / name, b"".join(chunks))

    @property
    def exclusions(self) -> Iterator[Exclusion]:
        for one in (record for record in self.records if not record.is_sought):
            ground = "retracted" if one.work.retracted else one.ground or "topic"
            yield Exclusion(id=one.id, title=one.work.title, doi=one.work.doi, ground=ground)

    @property
    def not_run(self) -> list[Attempt]:
        """The searches that a service did not answer to their end."""
        return [a for a in self.attempts if a.by in ("openalex", "crossref") and a.outcome != "ok"]
