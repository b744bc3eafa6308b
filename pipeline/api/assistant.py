"""What a chat assistant needs beyond a person's calls: one quotation verified, and being the project's model."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Literal

from pipeline.api import Project, Workspace
from pipeline.api.bench.reading import AROUND, located, shelves, style_of
from pipeline.api.finding import witness_at
from pipeline.api.library import library
from pipeline.api.relay import take_answers, waiting_requests
from pipeline.build.progress import Watcher
from pipeline.build.shipped import SHIPPED
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import write_bytes
from pipeline.corpus.kanripo.scope import portions_of
from pipeline.corpus.kanripo.sequence import check_ranges
from pipeline.corpus.pieces import juan_number
from pipeline.llm.cache import ReplyCache
from pipeline.llm.policy import CANCELLING, Policy
from pipeline.llm.relay.formats import Returned, as_reply
from pipeline.llm.relay.outbox import WAITING, Outbox, Request
from pipeline.llm.settings import OFFLINE, RELAY, ROLES
from pipeline.manuscript.checking.findings import finding_on
from pipeline.manuscript.checking.quoted import SHORTEST
from pipeline.manuscript.citeproc import citations_of
from pipeline.manuscript.finding import find
from pipeline.manuscript.places import Place
from pipeline.text.han import count_han

SKILL = SHIPPED / "SKILL.md"
PART = 20_000
"""Characters of a request's material at a time."""
_SCREENERS = ("llm1", "llm2", "llm3")


@dataclass(frozen=True)
class Verified:
    verified: bool
    status: Literal["exact", "variant", "differs", "not_found"]
    advice: str
    citation: str | None = None
    """Only for words that are the source's."""
    source_text: str | None = None
    piece_id: str | None = None
    speaker: str | None = None
    differences: str | None = None


def verify_quotation(
    workspace: Workspace, project: Project | None, words: str, source: str
) -> Verified:
    if count_han(words) < SHORTEST:
        raise KaojuError(f"a quotation needs {SHORTEST} characters or more", "call search_library.")
    folder = project._folder if project else None
    with shelves(workspace, folder) as some:
        order = ("exact", "variant", "differs", "not_found")
        found = min(
            (finding_on(words, source, shelf) for shelf in some),
            key=lambda f: order.index(f.status),
        )
        if not (found.piece_id and found.source_text):
            advice = "Do not quote it. It is in none of the books on this computer, which does not show that it is in no book."
            if found.not_searched:
                why = "its electronic text lacks 卷" if found.has_gap else "see find_books"
                advice += f" {found.not_searched[0]} could not be searched: {why}."
            return Verified(False, "not_found", advice)
        where = {
            "source_text": found.source_text,
            "piece_id": found.piece_id,
            "speaker": found.voice,
        }
        if found.status == "differs":
            advice = "Do not quote it so. The source reads otherwise; verify its words to get their citation."
            return Verified(False, "differs", advice, **where, differences=found.marked)
        shelf, first = located(some, found.piece_id)
        pages = range(first, min(first + 2 * AROUND, shelf.index.book_of(first).numbers.stop))
        run = [witness_at(shelf, number) for number in pages]
    place = find(found.source_text, run, inline=True, abridged=True) or Place(run[:1])
    (citation,) = citations_of([place], style_of(folder))
    advice = (
        "It is not in the place that you named. " * found.is_misplaced
        + "The book that you named could not be searched. " * bool(found.not_searched)
        + "Quote source_text, with this citation."
    )
    return Verified(True, found.status, advice, citation, **where)


def check_scope(project: Project, scope: Sequence[str]) -> None:
    """So that a title in place of an id, or a 卷 that the book lacks, is refused before it is saved."""
    with library(project._folder.workspace, project._folder.corpus, scope) as shelf:
        for book, portion in portions_of(scope).items():
            locators = map(shelf.index.locator, shelf.index.books[book].numbers)
            present = {juan_number(locator.division) or 0 for locator in locators}
            check_ranges(shelf.index.books[book].book, present - {0}, portion.ranges)


def spends(project: Project) -> bool:
    """Whether a model of the workspace is reached directly, and so may cost money."""
    return any(
        not (model.offline or model.is_relayed) for model in project._folder.role_models.values()
    )


def cancel_by(event: Event) -> None:
    """Whatever this thread does from now on sends nothing once the event is set."""
    CANCELLING.set(event)


def is_waiting(error: KaojuError) -> bool:
    return error.cause == WAITING


def budget_within(project: Project, tokens: int | None) -> int:
    """An assistant may lower the workspace's budget, and never raise it."""
    budget = project._folder.workspace.settings().budget
    return min(tokens or budget, budget)


def become_model(workspace: Workspace, name: str, *, screens: bool) -> None:
    """One name in every role, so that its challenge is labelled self-review."""
    by_wording = () if screens else _SCREENERS
    workspace.connect(
        RELAY, name, roles=["default", *(role for role in ROLES if role not in by_wording)]
    )
    if by_wording:
        workspace.connect(OFFLINE, OFFLINE, roles=by_wording)


@dataclass(frozen=True)
class Question:
    id: str
    waiting: int
    """With this one."""
    instructions: str
    material: str
    part: int
    parts: int


@dataclass
class Queue:
    """The requests that wait for the assistant, so that a round takes one build and not one for each."""

    _waiting: dict[str, list[Request]] = field(default_factory=dict)

    def next(self, project: Project, part: int, watch: Watcher) -> Question | None:
        """Only where it plays every role. Beside another model, its work would pass for independent."""
        cast = project._folder.role_models
        players = {(model.provider, model.model) for model in cast.values() if not model.offline}
        if [provider for provider, _ in players] != [RELAY]:
            raise KaojuError("you are not this workspace's one model", "call act_as_model first.")
        if not self._waiting.get(project.name):
            ids = waiting_requests(project._folder, Policy(relay_all=True), watch)
            with closing(ReplyCache(project._folder.workspace.replies)) as cache:
                requests = [*filter(None, map(Outbox(cache).get, ids))]
            self._waiting[project.name] = [
                r for r in requests if cast[r.role].is_relayed and not r.picture
            ]
        if not (waiting := self._waiting[project.name]):
            return None
        instructions, *rest = (message["content"] for message in waiting[0].body["messages"])
        material = "\n\n".join(rest)
        parts = max(1, -(-len(material) // PART))
        part = min(max(part, 1), parts)
        shown = material[(part - 1) * PART : part * PART]
        return Question(waiting[0].id, len(waiting), instructions * (part == 1), shown, part, parts)

    def forget(self, project: Project) -> None:
        self._waiting.pop(project.name, None)

    def answer(self, project: Project, request: str, answer: object, watch: Watcher) -> list[str]:
        """Return its faults. A faulty one is asked again, with them pointed out."""
        self.next(project, 1, watch)  # the server may have been started since
        waiting = self._waiting.get(project.name, [])
        if request not in (one.id for one in waiting):
            raise KaojuError(f"the request {request} does not wait", "call next_request.")
        words = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
        intake = take_answers(
            project._folder.workspace, [Returned(1, request, body=as_reply(words))]
        )
        waiting[:] = [one for one in waiting if one.id != request]
        return intake.faults


def install_skill(folder: Path) -> Path:
    """One that differs is kept beside it, since a person may have changed it."""
    file, content = folder / "kaoju" / SKILL.name, SKILL.read_bytes()
    if file.exists() and (old := file.read_bytes()) != content:
        write_bytes(file.with_suffix(f".{hashlib.sha256(old).hexdigest()[:8]}.bak"), old)
    write_bytes(file, content)
    return file
