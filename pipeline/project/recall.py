"""The version that a step patches. It is stored like a reply, and its receipt names it.

The same inputs always get the same version, so an edit that is undone brings back the old paper.
"""

import json
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from pipeline.contracts.artifact import Artifact, Last
from pipeline.contracts.base import Model, validate
from pipeline.contracts.files import write_bytes
from pipeline.contracts.receipts import Receipt, Recipe, ReplyUsed
from pipeline.llm.cache import ReplyCache, digest_of, key_of
from pipeline.paper.files import REVISIONS
from pipeline.project.history import History
from pipeline.project.jobs import Job, jobs_of
from pipeline.project.staleness import Staleness
from pipeline.project.workspace import OUTPUTS, PACKAGED

log = logging.getLogger(__name__)


class _Base(Model):
    version: Literal[1] = 1
    files: dict[str, str]
    replies: list[ReplyUsed]
    """Those that it was made from, and so whatever is patched from it too."""


def is_intact(base: str, cache: ReplyCache) -> bool:
    return base == _key((cache.get(base) or {}).get("reply"))


def _key(content: object) -> str:
    return key_of("reply", "base", content)


@dataclass(frozen=True)
class Recall:
    job: Job
    recipe: Recipe
    """Of the run that is about to begin."""
    cache: ReplyCache

    async def base(self, is_paid_for: Callable[[], Awaitable[bool]]) -> str | None:
        """None if the step is to work afresh, as it does whenever that costs nothing."""
        if not self.job.step.patch:
            return None
        if (recorded := self.cache.get(self._situation)) and is_intact(recorded, self.cache):
            return str(recorded)
        if not (last := History(self.job.project).last_receipt(self.job.step.receipt)):
            base = self._packaged()
        elif not self._follows(last.recipe) or await is_paid_for():
            return None
        else:
            base = self._stored(last)
        if base:
            self.cache.put({self._situation: base})
        return base

    @contextmanager
    def opened(self, base: str) -> Iterator[Last]:
        texts = self._read(base).files
        with TemporaryDirectory() as folder:
            for name in texts.keys() & {artifact.name for artifact in self.job.step.recalls}:
                write_bytes(Path(folder, name), texts[name].encode())
            yield Last(Path(folder))

    def replies(self, base: str | None, new: list[ReplyUsed]) -> list[ReplyUsed]:
        every = {*new, *(self._read(base).replies if base else ())}
        return sorted(every, key=lambda reply: (reply.role, reply.key, reply.sha256))

    def _read(self, base: str) -> _Base:
        return validate(
            _Base, json.loads(self.cache.get(base)["reply"]), self.job.project.workspace.replies
        )

    @property
    def _situation(self) -> str:
        """All that a person can change. Our own prompts are left out, as the edition names them."""
        own = self.job.project.wording.changed_prompts
        prompts = {name: digest for name, digest in self.recipe.prompts.items() if name in own}
        return key_of("base", self.recipe.model_dump(mode="json") | {"prompts": prompts})

    def _follows(self, last: Recipe) -> bool:
        """Whether this run goes on from that one, and does not repeat it or make another paper."""
        is_a_repeat = last.inputs == self.recipe.inputs and not last.base
        return not (is_a_repeat or Staleness(self.job).has_other_terms(last))

    def _packaged(self) -> str | None:
        project, receipt = self.job.project, self.job.step.receipt
        file = project.workspace.root / PACKAGED / OUTPUTS / project.name / receipt.name
        with suppress(FileNotFoundError, ValueError):
            base = Receipt.model_validate_json(file.read_bytes()).recipe.base
            return base if base and is_intact(base, self.cache) else None
        return None

    def _stored(self, last: Receipt) -> str | None:
        texts, history = {}, History(self.job.project)
        for artifact in self.job.step.recalls:
            if artifact is REVISIONS:
                texts[artifact.name] = self.job.project.revisions.text()
            elif digest := self._digest(artifact, last):
                if (value := history.read(artifact, digest)) is None:
                    log.warning(
                        "The last version of %s is no longer stored, so %s is done afresh.",
                        *(artifact.name, self.job.task),
                    )
                    return None
                texts[artifact.name] = b"".join(artifact.encode(value)).decode()
        replies = [reply for reply in last.recipe.replies if self._is_stored(reply)]
        reply = _Base(files=texts, replies=replies).model_dump_json()
        self.cache.put({_key(reply): {"model": {}, "messages": [], "reply": reply}})
        return _key(reply)

    def _is_stored(self, reply: ReplyUsed) -> bool:
        """A failure is left out, since a retry may replace it."""
        stored = self.cache.get(reply.key) or {"failure": None}
        return "failure" not in stored and digest_of(stored["reply"]) == reply.sha256

    def _digest(self, artifact: Artifact[Any], last: Receipt) -> str | None:
        """As the step last read or made it, or as a later step made it from what this one did."""
        if made := last.outputs.get(artifact.name):
            return made.generated_sha256
        if artifact in self.job.step.artifacts_read:
            return last.recipe.inputs.get(artifact.name)
        ours = {(name, made.sha256) for name, made in last.outputs.items()}
        for job in jobs_of(self.job.project):
            if artifact in job.step.targets:
                later = History(job.project).last_receipt(job.step.receipt)
                if later and not ours.isdisjoint(later.recipe.inputs.items()):
                    return later.outputs[artifact.name].generated_sha256
        return None
