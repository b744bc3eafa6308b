"""Export what a project waits for, take answers in, and drive a Batch API with both."""

import base64
import logging
import time
from collections.abc import Iterable
from contextlib import closing
from itertools import groupby
from pathlib import Path

from pipeline.api import literature
from pipeline.api.builds import checked
from pipeline.api.revising import go_on
from pipeline.build.progress import Watcher
from pipeline.build.shipped import shipped_graph
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import read_text, replacing, write_bytes
from pipeline.llm.cache import ReplyCache, digest_of
from pipeline.llm.dialects import Completion
from pipeline.llm.failures import PendingError
from pipeline.llm.policy import Policy, Usage
from pipeline.llm.relay import formats
from pipeline.llm.relay.batch_api import BatchApi, Submission, Submissions, in_files
from pipeline.llm.relay.intake import Intake, take_in
from pipeline.llm.relay.outbox import Outbox, Request
from pipeline.llm.servers import key_for
from pipeline.llm.settings import ROLES, Role
from pipeline.llm.tokens import estimate_tokens
from pipeline.llm.truncation import WIDEN
from pipeline.project import journals as ledger
from pipeline.project.builds import build
from pipeline.project.project import ProjectFolder
from pipeline.project.workspace import WorkspaceFolder

log = logging.getLogger(__name__)

MAX_ANSWER_BYTES = 2**30


def export(
    project: ProjectFolder, path: Path, chat: bool, role: str | None, retry: bool, watch: Watcher
) -> int:
    """Build as far as the cache goes, and write the requests that it stops at."""
    if role not in (None, *ROLES):
        raise KaojuError(f"there is no role '{role}'", f"choose from {', '.join(ROLES)}.")
    chat = chat or path.suffix.lower() in (".md", ".txt")
    if chat and path.is_file():
        import_answers(
            project.workspace, path
        )  # it is about to be replaced, and may hold pasted replies
    waiting = waiting_requests(project, Policy(relay_all=True, retry=retry), watch)
    return write_requests(project.workspace, waiting, path, chat, role)


def write_requests(
    workspace: WorkspaceFolder, requests: Iterable[str], path: Path, chat: bool, role: str | None
) -> int:
    write = formats.chat_section if chat else formats.batch_line
    count = 0
    with closing(ReplyCache(workspace.replies)) as cache, replacing(path) as file:
        for request in filter(None, map(Outbox(cache).get, requests)):
            if role in (None, request.role):
                file.write(write(request))
                count += 1
                if chat and request.picture:
                    jpeg = base64.b64decode(request.picture.partition(",")[2])
                    write_bytes(path.parent / formats.picture_name(request), jpeg)
    return count


def import_answers(workspace: WorkspaceFolder, path: Path) -> Intake:
    workspace.check()
    text = read_text(path, MAX_ANSWER_BYTES)
    answers = (
        formats.read_chat(text) if formats.is_chat(text) else formats.read_batch(text.split("\n"))
    )
    return take_answers(workspace, answers)


def submit(project: ProjectFolder, wait: bool, interval: float, watch: Watcher) -> bool:
    """Send each round of requests and take in its answers. Return whether the build is finished."""
    record = project.workspace.cache / "batches" / f"{project.name}.json"
    policy = Policy(budget=project.workspace.settings().budget)
    while True:
        while Submissions.load(record).open and not _collect(project, record):
            if not wait:
                return False
            time.sleep(interval)
        policy.waiting.clear()
        if not (requests := waiting_requests(project, policy, watch)):
            return True
        _send(project, requests, record, policy)


def waiting_requests(project: ProjectFolder, policy: Policy, watch: Watcher) -> list[str]:
    literature.go_on(project, policy)
    if policy.waiting or literature.holds_up(project):
        return list(policy.waiting)
    result = build(project.workspace, [project.name], policy=policy, watch=watch)
    go_on(project, policy)
    if not isinstance(result.failures.get(project.name), PendingError):
        checked(result)
    return list(policy.waiting)


def _load_questions() -> None:
    graph = shipped_graph()
    for step in (*graph.steps.values(), *graph.steps_of_articles.values()):
        if step.roles:
            step.load()
        if step.patch:
            step.load(patch=True)


def take_answers(workspace: WorkspaceFolder, answers: Iterable[formats.Returned]) -> Intake:
    _load_questions()
    role_models = workspace.role_models()

    def enter(request: Request, completion: Completion) -> None:
        messages = request.body["messages"]
        usage = Usage.of(
            request.role,
            role_models[request.role],
            digest_of(messages),
            completion,
            estimate_tokens(messages),
        )
        ledger.record(workspace, request.project, usage._replace(model=request.body["model"]))

    with closing(ReplyCache(workspace.replies)) as cache:
        return take_in(list(answers), cache, role_models, enter)


def _api(project: ProjectFolder, role: Role) -> BatchApi:
    settings = project.role_models[role]
    if not settings.url:
        raise KaojuError(
            f"{role} has no server to submit to",
            "give it a 'base_url', or a preset provider with 'relay: true'.",
            project.workspace.settings_file,
        )
    return BatchApi(settings, key_for(role, settings, project.workspace.environment()))


def _send(project: ProjectFolder, request_ids: list[str], record: Path, policy: Policy) -> None:
    with closing(ReplyCache(project.workspace.replies)) as cache:
        requests = sorted(filter(None, map(Outbox(cache).get, request_ids)), key=lambda r: r.role)
    _load_questions()
    affordable: list[Request] = []
    for request in requests:
        cost = estimate_tokens(request.body["messages"]) + request.question().reply_allowance
        try:
            with policy.reserving(cost):
                policy.spent += cost
        except KaojuError:
            if not affordable:
                raise
            break
        affordable.append(request)
    for role, group in groupby(affordable, key=lambda request: request.role):
        api = _api(project, role)
        for lines in in_files([formats.batch_line(request) for request in group]):
            earlier, file_id = Submissions.load(record).open, api.upload(lines)
            Submissions(open=[*earlier, Submission(role=role, file_id=file_id)]).save(record)
            started = Submission(role=role, file_id=file_id, batch_id=api.start(file_id, False))
            Submissions(open=[*earlier, started]).save(record)
            log.info("Submitted %d requests for %s as %s.", len(lines), role, started.batch_id)


def _collect(project: ProjectFolder, record: Path) -> bool:
    """Take in the batches that have ended. Return whether that was all of them."""
    submissions = Submissions.load(record).open
    for submission in list(submissions):
        api = _api(project, submission.role)
        batch_id = submission.batch_id or api.start(submission.file_id, maybe_started=True)
        state, answers = api.results(batch_id)
        log.info("%s (%s): %s", batch_id, submission.role, state)
        if answers is None:
            continue
        intake = take_answers(project.workspace, answers)
        submissions.remove(submission)
        Submissions(open=submissions).save(record)
        for fault in intake.faults[:10]:
            log.warning("%s, %s", batch_id, fault)
        # In either case it would be sent again without end.
        if intake.cut:
            raise KaojuError(f"the server cut {intake.cut} prompts of the batch {batch_id}", WIDEN)
        if not (intake.answered or intake.reworded):
            raise KaojuError(
                f"the batch {batch_id} ended with no answers: {state}",
                "check the model's name and settings, and the balance. Then run the command again.",
            )
    return not submissions
