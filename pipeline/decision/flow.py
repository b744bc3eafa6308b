"""The PRISMA flow: how many records were found, and what became of them."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import Literal

from pipeline.contracts.base import Model
from pipeline.corpus.pieces import Fragment, Locator
from pipeline.decision.models import Extraction, Missing, Study
from pipeline.decision.texts import full_texts
from pipeline.decision.weights import counted_studies
from pipeline.literature.files import SearchFolder
from pipeline.literature.search.audit import Audit


class Wanting(Model):
    title: str
    doi: str | None
    why: str


class Flow(Model):
    version: Literal[1] = 1
    searched_on: date
    identified: dict[str, int]
    """By the service, by citations, or from an export; `earlier` were found only by an earlier search."""
    duplicates: int
    retracted: int
    screened: int
    excluded: dict[str, int]
    sought: int
    not_retrieved: int
    supplied: int
    """Files that answer to no record that was sought."""
    assessed: int
    excluded_in_full: dict[str, int]
    included: int
    wanting: list[Wanting]
    not_run: list[str]

    @property
    def missing(self) -> Missing:
        return Missing(
            sought=self.sought, not_retrieved=self.not_retrieved, searches=len(self.not_run)
        )


def count_flow(
    studies: Iterable[Study],
    extractions: list[Extraction],
    fragments: Iterable[Fragment],
    locators: Iterable[Locator],
    *,
    search: SearchFolder,
) -> Flow:
    audit = Audit.read(search)
    texts, counted, records = (
        full_texts(fragments, locators),
        counted_studies(extractions),
        audit.records,
    )
    files = [*studies]
    whole = [study.id for study in files if study.ground != "abstract"]
    sought = [record for record in records if record.is_sought]
    wanting = [r for r in sought if not any(r.work.is_text_of(texts[name].text) for name in whole)]
    retracted = sum(record.work.retracted for record in records)
    identified = Counter[str]()
    for attempt in (a for a in audit.attempts if a.by != "download" and a.kind != "lookup"):
        identified["citations" if attempt.kind in ("references", "citations") else attempt.by] += (
            attempt.found
        )
    identified["earlier"] = sum(not record.work.found_by for record in records)

    def ground(study: Study) -> str:
        is_read = study.id in (one.study for one in extractions if one.duplicate_of)
        return (
            "duplicate" if is_read else "unjudged" if study.status == "included" else study.ground
        )

    return Flow(
        searched_on=audit.plan.searched_on,
        identified=+identified,
        duplicates=identified.total() - len(records),
        retracted=retracted,
        screened=len(records) - retracted,
        excluded=Counter(one.ground for one in audit.exclusions if one.ground != "retracted"),
        sought=len(sought),
        not_retrieved=len(wanting),
        supplied=max(0, len(files) - len(sought) + len(wanting)),
        assessed=len(files),
        excluded_in_full=Counter(ground(study) for study in files if study.id not in counted),
        included=len(counted),
        wanting=[
            Wanting(title=r.work.title, doi=r.work.doi, why=r.why_missing or "not_open")
            for r in wanting
        ],
        not_run=[f"{attempt.by}: {attempt.what}" for attempt in audit.not_run],
    )
