"""One search from end to end: plan, ask, screen, follow the citations a step, and screen again."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from pipeline.literature.search.audit import Attempt, Audit, Plan, Screened, Search
from pipeline.literature.search.candidates import Candidate, without_duplicates
from pipeline.literature.search.questions import Subject, plan_searches, screen
from pipeline.literature.search.services import Indexes
from pipeline.llm.models import Models

SEEDS = 10
"""The works whose references and citations are followed."""


@dataclass(frozen=True)
class Searcher:
    subject: Subject
    indexes: Indexes | None
    """None to screen only the exports."""
    exports: Mapping[str, Sequence[Candidate]]
    models: Models
    last: Audit | None
    tell: Callable[[str], None]

    @property
    def _criteria(self) -> str:
        judge = str(self.models.has_model("llm1"))
        return hashlib.sha256((self.subject.model_dump_json() + judge).encode()).hexdigest()

    async def run(self, also: Sequence[Search], most: int) -> Audit:
        """Every record of an earlier search stays."""
        indexes, exports, searches = self.indexes, self.exports, list[Search]()
        found = [one for some in exports.values() for one in some]
        if indexes:
            searches = [*await plan_searches(self.subject, self.models), *also]
            for search in searches:
                self.tell(f"Searching: {search.words}")
                found += indexes.search(search, most)
        records = await self._screened(self._earlier(), found)
        if indexes:
            unknown = [
                r.work.doi for r in records if r.is_sought and r.work.doi and not r.work.openalex
            ]
            records = await self._screened(records, indexes.lookup(unknown))
            for seed in [*filter(_is_seed, records)][:SEEDS]:
                self.tell(f"Following citations: {seed.work.title}")
                found += indexes.neighbours(seed.work, most // 2 or 1)
            records = await self._screened(records, found)

        read = [
            Attempt(by="export", kind="file", what=n, outcome="ok", found=len(w))
            for n, w in exports.items()
        ]
        kept = self._standing
        plan = Plan(
            question=self.subject.question,
            criteria_sha256=self._criteria,
            searches=searches or (self.last.plan.searches if self.last else []),
            most=most,
            exports=[one.what for one in (*kept, *read) if one.by == "export"],
            searched_on=self.last.plan.searched_on if self.last and not indexes else date.today(),
        )
        return Audit(plan, [*kept, *read, *(indexes.attempts if indexes else ())], records)

    @property
    def _standing(self) -> list[Attempt]:
        """Of the last search, what this one does not do again."""
        redone = ("download", "openalex", "crossref") if self.indexes else ("download",)
        attempts = self.last.attempts if self.last else ()
        return [
            a
            for a in attempts
            if a.by not in redone and not (a.by == "export" and a.what in self.exports)
        ]

    def _earlier(self) -> list[Screened]:
        """Under other criteria, each is judged anew. What found it is said only of this search."""
        if not self.last:
            return []
        is_same = self.last.plan.criteria_sha256 == self._criteria
        verdict = {} if is_same else {"decision": "unjudged", "ground": None}
        standing = {f"export: {a.what}" for a in self._standing if a.by == "export"}

        def work(old: Candidate) -> Candidate:
            by = [
                b
                for b in old.found_by
                if b in standing or not (self.indexes or b.startswith("export"))
            ]
            return old.model_copy(update={"found_by": by})

        return [
            one.model_copy(update={**verdict, "work": work(one.work)}) for one in self.last.records
        ]

    async def _screened(
        self, known: Sequence[Screened], found: Sequence[Candidate]
    ) -> list[Screened]:
        works = without_duplicates(found, after=[one.work for one in known])
        records = [
            one.model_copy(update={"work": work}) for one, work in zip(known, works, strict=False)
        ]
        records += [Screened(id=w.id, work=w, decision="unjudged") for w in works[len(known) :]]
        due = [
            at
            for at, one in enumerate(records)
            if one.decision == "unjudged" and not one.work.retracted
        ]
        said = await screen(self.subject, [records[at].work for at in due], self.models)
        for at, one in zip(due, said, strict=True):
            records[at] = records[at].model_copy(
                update={"decision": one.decision, "ground": one.ground}
            )
        return records


def _is_seed(record: Screened) -> bool:
    """One that was itself reached by a citation is not, so that searching again goes no further."""
    is_searched = any(
        not by.startswith(("openalex: references", "openalex: citations"))
        for by in record.work.found_by
    )
    return record.decision == "include" and record.is_sought and is_searched
