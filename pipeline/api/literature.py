"""Search the modern literature for a project: studies for a decision, and works for a paper's library."""

import asyncio
import logging
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import ValidationError

from pipeline.api import builds
from pipeline.api.proposed_works import Proposal, proposals, subject_of_paper, unconfirmed_searches
from pipeline.api.studies import text_of_file
from pipeline.build.progress import Progress, Watcher, unwatched
from pipeline.contracts.base import Model
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import check_size, write_bytes
from pipeline.decision.files import DECISION_FRAME, DecisionDomainFile
from pipeline.decision.flow import Wanting
from pipeline.decision.studies import subject_of
from pipeline.literature.files import MAX_LIBRARY_BYTES
from pipeline.literature.reader import read_works
from pipeline.literature.search.audit import Attempt, Audit, Outcome, Screened
from pipeline.literature.search.candidates import Candidate
from pipeline.literature.search.downloads import download
from pipeline.literature.search.run import Searcher
from pipeline.literature.search.services import KEY_VARIABLE, Indexes, NotRecordedError
from pipeline.llm.concurrency import run_to_end
from pipeline.llm.policy import Policy, Usage
from pipeline.llm.settings import Role
from pipeline.project.built import Built
from pipeline.project.models import Meter, open_models
from pipeline.project.project import ProjectFolder

log = logging.getLogger(__name__)

ROLES: tuple[Role, ...] = ("planner", "llm1")
_RESUMED_WITHIN = 7 * 24 * 3600
"""Seconds. Or a query that always fails would keep old answers for ever, and hide new retractions."""
MOST = 1000
AT_ONCE, LINKS = 4, 4
"""Downloads at a time, and addresses that are tried for one work."""


class Asked(Model):
    exports: list[Path]
    online: bool
    most: int


@dataclass(frozen=True)
class Searched:
    records: int
    excluded: int
    sought: int
    new: list[str]
    """The titles of those sought that the last search did not have."""
    retracted: list[str]
    not_run: list[Attempt]
    """Running it again asks only for these."""
    fetched: list[str] = field(default_factory=list)
    missing: list[Wanting] = field(default_factory=list)
    proposed: list[Proposal] = field(default_factory=list)
    """For a paper. The two before are for a decision."""
    spent: list[Usage] = field(default_factory=list)


def _recordings(project: ProjectFolder) -> Path:
    return project.workspace.cache / "literature" / project.name


def _waiting(project: ProjectFolder) -> Path:
    """What was asked, while it waits for the relay."""
    return _recordings(project) / "waiting.json"


def search_literature(project: ProjectFolder, asked: Asked, watch: Watcher) -> Searched:
    if not 1 <= asked.most <= MOST:
        raise KaojuError(f"a search takes 1 to {MOST:,} records", "give another number.")
    if not (asked.online or asked.exports):
        raise KaojuError("there is nothing to screen", "name an export, or let it search.")
    policy, unfinished = Policy(), _recordings(project) / "unfinished"
    last = Audit.read(project.search) if project.has_search else None
    if not (unfinished.exists() and time.time() - unfinished.stat().st_mtime < _RESUMED_WITHIN):
        # So that the services are asked again.
        shutil.rmtree(_recordings(project), ignore_errors=True)
        write_bytes(unfinished, b"")
    if asked.online and KEY_VARIABLE not in project.workspace.environment():
        log.warning(
            "OpenAlex allows only a few searches a day without its free key. Set %s in .env.",
            KEY_VARIABLE,
        )
    try:
        _frame(project, policy, watch)
        with project.workspace.locked():
            audit = run_to_end(_search(project, asked, last, policy, watch, is_online=True))
            if project.kind == "decision":
                audit = run_to_end(_with_texts(project, audit, watch, is_online=asked.online))
            audit.write(project.search)
    except KaojuError as error:
        if policy.waiting:
            write_bytes(_waiting(project), asked.model_dump_json().encode())
            error.remedy = (
                f"run 'kaoju relay export {project.name} -o FILE' and 'kaoju relay import FILE'. "
                "Then run this command again."
            )
        raise
    if not audit.not_run:
        unfinished.unlink()
    _waiting(project).unlink(missing_ok=True)
    return summary(project, audit, last, policy.sent)


def go_on(project: ProjectFolder, policy: Policy) -> None:
    """Put the next requests of a search that waits for the relay, as far as it gets with no network."""
    try:
        asked = Asked.model_validate_json(_waiting(project).read_bytes())
    except (FileNotFoundError, ValidationError):
        return
    last = Audit.read(project.search) if project.has_search else None
    with suppress(NotRecordedError, KaojuError):  # the command itself reports a fault
        _frame(project, policy, unwatched)
        run_to_end(_search(project, asked, last, policy, unwatched, is_online=False))
    if not policy.waiting:
        log.warning("The search goes on when you run 'kaoju literature %s' again.", project.name)


def holds_up(project: ProjectFolder) -> bool:
    """Whether a decision's first search is unfinished, so that it is too early to build."""
    return project.kind == "decision" and _waiting(project).exists() and not project.has_search


def _frame(project: ProjectFolder, policy: Policy, watch: Watcher) -> None:
    if project.kind == "decision":
        builds.build(project.workspace, [project.name], "proposal", policy, watch)


async def _search(
    project: ProjectFolder,
    asked: Asked,
    last: Audit | None,
    policy: Policy,
    watch: Watcher,
    *,
    is_online: bool,
) -> Audit:
    workspace, is_paper = project.workspace, project.kind == "paper"
    subject = (
        subject_of_paper(project) if is_paper else subject_of(Built(project).read(DECISION_FRAME))
    )
    key, settings = workspace.environment().get(KEY_VARIABLE, "").strip(), workspace.settings()
    if not (key.isascii() and key.isprintable()):
        raise KaojuError(
            f"the key in {KEY_VARIABLE} holds characters that no key has", "copy it again."
        )
    indexes = (
        Indexes(settings.literature, key, _recordings(project), is_online) if asked.online else None
    )
    exports = {file.name: _exported(file) for file in asked.exports}
    policy.project, policy.budget = project.name, policy.budget or settings.budget
    meter = Meter(workspace, project.name, "literature", watch)
    role_models = {role: project.approved_models[role] for role in ROLES}

    def tell(words: str) -> None:
        watch(Progress(project.name, "literature", "working", words))

    async with open_models(workspace, project.wording, role_models, meter, policy) as models:
        searcher = Searcher(subject, indexes, exports, models, last, tell)
        return await searcher.run(unconfirmed_searches(project) if is_paper else [], asked.most)


def _exported(file: Path) -> list[Candidate]:
    check_size(file, MAX_LIBRARY_BYTES)
    if not (works := read_works([file])):
        raise KaojuError("the file holds no references", "export them again.", file)
    return [Candidate.exported(work, file.name) for work in works]


async def _with_texts(
    project: ProjectFolder, audit: Audit, watch: Watcher, *, is_online: bool
) -> Audit:
    """A text is kept only if it is whole, and is that of its record."""
    services, folder = project.workspace.settings().literature, project.fetch_folder
    least, turn = (
        DecisionDomainFile(project.domain.path).read().least_words,
        asyncio.Semaphore(AT_ONCE),
    )

    def judged(work: Candidate, content: bytes, ending: str) -> Outcome:
        with TemporaryDirectory() as scratch, suppress(KaojuError):
            (file := Path(scratch, f"text{ending}")).write_bytes(content)
            if text := text_of_file(file, project.rules):
                return (
                    "mismatch"
                    if not work.is_text_of(text.text)
                    else "snippet"
                    if text.words < least
                    else "ok"
                )
        return "unreadable"

    async def fetched(record: Screened) -> tuple[Screened, list[Attempt]]:
        if there := next(folder.glob(f"{record.id}.*"), None):
            return record.model_copy(update={"file": there.name, "why_missing": None}), []
        attempts, changes = (
            [],
            dict[str, object](file=None, why_missing=record.why_missing or "not_open"),
        )
        for link in record.work.links[:LINKS] if record.is_sought and is_online else ():
            async with turn:
                watch(
                    Progress(
                        project.name, "literature", "working", f"Fetching: {record.work.title}"
                    )
                )
                outcome, content, ending = await download(
                    link, [services.openalex, services.crossref]
                )
            outcome = judged(record.work, content, ending) if outcome == "ok" else outcome
            attempts.append(
                Attempt(by="download", kind="file", what=link, outcome=outcome, detail=record.id)
            )
            changes["why_missing"] = outcome
            if outcome == "ok":
                write_bytes(folder / (name := record.id + ending), content)
                changes = {"file": name, "why_missing": None}
                break
        return record.model_copy(update=changes if record.is_sought else {}), attempts

    done = await asyncio.gather(*map(fetched, audit.records))
    attempts = [*audit.attempts, *(attempt for _, some in done for attempt in some)]
    return Audit(audit.plan, attempts, [record for record, _ in done])


def summary(
    project: ProjectFolder, audit: Audit, last: Audit | None, spent: Sequence[Usage] = ()
) -> Searched:
    sought, is_paper = [one for one in audit.records if one.is_sought], project.kind == "paper"
    known = {one.id for one in (last.records if last else ()) if one.is_sought}
    wanting = [one for one in sought if not (one.file or is_paper)]
    return Searched(
        records=len(audit.records),
        excluded=len(audit.records) - len(sought),
        sought=len(sought),
        new=[one.work.title for one in sought if one.id not in known],
        retracted=[one.work.title for one in audit.records if one.work.retracted],
        not_run=audit.not_run,
        fetched=[one.file for one in sought if one.file],
        missing=[
            Wanting(title=w.work.title, doi=w.work.doi, why=w.why_missing or "not_open")
            for w in wanting
        ],
        proposed=proposals(project, audit) if is_paper else [],
        spent=[*spent],
    )
