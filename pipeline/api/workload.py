"""What some steps will ask, reckoned from their `costs` in `dodo.py`."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import ceil
from typing import NamedTuple

from pipeline.build.graph import Cost
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import sha256_of
from pipeline.corpus.pieces import unzip
from pipeline.decision.files import DECISION_FRAME, SOURCES
from pipeline.decision.snapshots import known_studies
from pipeline.decision.texts import full_texts
from pipeline.literature.reader import read_references
from pipeline.llm.client import ModelClient
from pipeline.llm.concurrency import run_to_end
from pipeline.llm.policy import Policy
from pipeline.llm.prompts import Prompts
from pipeline.llm.settings import ModelSettings, Role, RoleModels
from pipeline.llm.tokens import estimate_tokens, likely
from pipeline.paper.files import OUTLINE, PROPOSAL
from pipeline.paper.proposal import write_proposal
from pipeline.project.built import SCREENERS, Built
from pipeline.project.edits import EditGuard
from pipeline.project.history import History
from pipeline.project.jobs import Job
from pipeline.project.models import Meter, open_models
from pipeline.scans.files import SCAN_PAGES
from pipeline.screening.batches import Verdicts, batches
from pipeline.screening.files import DOCUMENTS, EVIDENCE, PLAN
from pipeline.screening.plan import ReadingPlan, plan_reading
from pipeline.screening.pool import Assignments
from pipeline.screening.settings import Theme, check_number
from pipeline.screening.vocabulary import vocabulary_of
from pipeline.text.folding import fold

REPLY_PER_PASSAGE, REPLY_PER_VERDICT = 8, 16
RELEVANT_SHARE = 0.05
DISPUTED_SHARE = 0.03
USUAL_LENGTH = 10_000
USUAL_CLAIMS = {"article": 7, "chapters": 8}
FEWEST_FOUND = 10
AMPLE_EVIDENCE = 50
"""With fewer pages than this, each question shows fewer."""
AROUND_A_PAGE = 70
"""Tokens that say where it is from."""
_SAMPLE = 2000
STAND_IN_THEMES = [Theme(theme=f"主题{n}", description="说" * 70) for n in "甲乙丙"]


@dataclass(frozen=True)
class Item:
    task: str
    role: Role
    model: str
    requests: int
    prompt_tokens: int
    completion_tokens: int
    cost: float | None
    counted: bool
    """Whether the requests were counted, and not taken from a typical paper."""


def cost_of(items: Iterable[Item]) -> float | None:
    costs = [item.cost for item in items]
    return None if None in costs else sum(filter(None, costs))


def item_of(
    task: str,
    role: Role,
    role_models: RoleModels,
    requests: int,
    sent: int,
    received: int,
    *,
    counted: bool,
) -> Item:
    cost = price.of(sent, received) if (price := role_models[role].price) else None
    return Item(task, role, role_models[role].model or "", requests, sent, received, cost, counted)


class _Reading(NamedTuple):
    """What the screeners will be given, as far as the cache can tell."""

    themes: list[Theme]
    plan: ReadingPlan
    is_answered: dict[str, bool]
    """For the proposal and the plan, whether the cache holds every reply."""


class _Batches(NamedTuple):
    requests: int
    sent: int
    received: int
    pairs: int
    """Of page and theme."""


class Workload:
    """How many of each unit the next build has before it."""

    def __init__(self, built: Built) -> None:
        self._built = built
        self._project = built.project
        self.once_built = {version.file for version in History(built.project).versions()}
        self.once_built |= built.origins.keys()
        self._stale: set[str] = set()

    def items(self, steps: Collection[str], *, only_runs: bool = False) -> list[Item]:
        """For these steps, and those that depend on them. `only_runs` leaves out work by the page."""
        project, self._stale = self._project, set()
        for job in self._built.jobs.values():
            if job.step.id in steps or any(a.name in self._stale for a in job.step.artifacts_read):
                self._stale.update(target.name for target in job.step.targets)
        return [
            item
            for job in self._built.jobs.values()
            if job.step.targets[0].name in self._stale
            for cost in job.step.costs
            if not cost.only_if or project.setting(cost.only_if)
            if not only_runs or cost.per in ("run", "claim")
            for item in self._items(job, cost)
            if item.requests and not project.role_models[item.role].offline
        ]

    @property
    def batches(self) -> int:
        return sum(some.requests for some in self._batches.values())

    def _items(self, job: Job, cost: Cost) -> Iterator[Item]:
        role_models = self._project.role_models
        if cost.per == "batch":
            themes, _, is_answered = self._reading
            counted = is_answered[PLAN.name] and themes is not STAND_IN_THEMES
            for role, (requests, sent, received, _) in self._batches.items():
                yield item_of(
                    job.step.id, role, role_models, requests, sent, received, counted=counted
                )
            return
        units = self._units(job, cost)
        texts = sum(self._new_studies) if cost.per == "study" else 0
        sent = round(units * (cost.sent + self._shown(cost))) + texts
        received = round(units * (cost.received + cost.writes * self._length))
        sizes = ceil(units * cost.requests), sent, received
        for role in cost.roles or job.step.roles:
            yield item_of(job.step.id, role, role_models, *sizes, counted=False)

    def _shown(self, cost: Cost) -> float:
        if not cost.pages:
            return cost.reads * self._length
        found = self._final_pages
        pages = found if cost.pages == "all" else cost.pages * min(1, found / AMPLE_EVIDENCE)
        return cost.reads * self._length + pages * self._page

    @property
    def _length(self) -> int:
        return self._project.settings.length or USUAL_LENGTH

    @cached_property
    def _page(self) -> int:
        """The tokens of a usual one, as a question shows it."""
        sample = [fragment.original_text for fragment in islice(self._built.sources, _SAMPLE)]
        tokens = likely(estimate_tokens([{"role": "user", "content": "".join(sample)}]))
        return tokens // max(len(sample), 1) + AROUND_A_PAGE

    @cached_property
    def _final_pages(self) -> int:
        """Until the final corpus is built, it is taken to be the pages that have a theme's words."""
        built = self._built
        if built.has(EVIDENCE):
            return len(built.read(EVIDENCE).witnesses) + ceil(self._new_pairs * RELEVANT_SHARE)
        if (themes := self._reading.themes) is STAND_IN_THEMES:
            return ceil(self._corpus_pages * RELEVANT_SHARE)
        vocabularies = [*map(vocabulary_of, themes)]
        texts = (fold(fragment.original_text) for fragment in built.sources)
        found = sum(any(words.core_words(text) for words in vocabularies) for text in texts)
        return min(max(found, FEWEST_FOUND), self._corpus_pages)

    @cached_property
    def _claims(self) -> int:
        if self._built.has(OUTLINE):
            with suppress(KaojuError):
                return len([*self._built.read(OUTLINE).numbered()])
        return min(USUAL_CLAIMS[self._project.settings.form], max(self._final_pages // 7, 3))

    def _units(self, job: Job, cost: Cost) -> int:
        target, role_models = job.step.targets[0].name, self._project.role_models
        match cost.per:
            case "dispute":
                can_disagree = (
                    role_models["llm1"].offline
                    or role_models["llm1"].identity != role_models["llm2"].identity
                )
                return round(self._new_pairs * DISPUTED_SHARE) * can_disagree
            case "claim":
                return self._claims
            case "study":
                return len(self._new_studies)
            case "scanned page":
                return self._unread_scans
            case "final page":
                return self._unmarked_pages
            case "page and kind":
                return self._corpus_pages * len(self._project.settings.extract)
            case _ if target in (PROPOSAL.name, PLAN.name):
                return not self._reading.is_answered[target]
            case _:
                return 1

    @property
    def _new_pairs(self) -> int:
        return max((some.pairs for some in self._batches.values()), default=0)

    @cached_property
    def _corpus_pages(self) -> int:
        """Until the final corpus is built, every page may be in it."""
        built = self._built
        is_known = built.has(EVIDENCE) and not self._new_pairs
        pages = len(built.read(EVIDENCE).witnesses) if is_known else sum(1 for _ in built.sources)
        return min(pages, self._project.settings.limit or pages)

    @property
    def _unmarked_pages(self) -> int:
        is_marked = self._built.has(DOCUMENTS)
        return ceil(self._new_pairs * RELEVANT_SHARE) if is_marked else self._final_pages

    @cached_property
    def _unread_scans(self) -> int:
        if SCAN_PAGES.name not in self._stale:
            return 0
        from pipeline.scans.reader import unread_pages

        read = self._built.read(SCAN_PAGES) if self._built.has(SCAN_PAGES) else ()
        known = {page.sheet.id for page in read}
        return sum(page.sheet.id not in known for page in unread_pages(self._project.sources))

    @cached_property
    def _new_studies(self) -> list[int]:
        """The tokens of each, as if all were included. All are new to a new frame."""
        built = self._built
        is_framed = built.has(SOURCES) and DECISION_FRAME.name not in self._stale
        known = {study.text_sha256 for study in built.read(SOURCES)} if is_framed else set()
        known |= known_studies(self._project.snapshots).keys()
        return [
            likely(estimate_tokens([{"role": "user", "content": text.text}]))
            for text in full_texts(*unzip(list(built.sources.pieces()))).values()
            if text.sha256 not in known
        ]

    @cached_property
    def _batches(self) -> dict[Role, _Batches]:
        """Form the very requests that a build would send. Two roles of one model pay once."""
        role_models, prompts = self._project.role_models, Prompts(self._project.wording.prompts)
        pool = Assignments(self._built.sources, self._reading.themes, self._reading.plan)
        found: dict[Role, _Batches] = {}
        with self._built.cache() as cache:
            for role in SCREENERS:
                if role_models[role].offline or any(
                    role_models[r].identity == role_models[role].identity for r in found
                ):
                    continue
                verdicts = Verdicts.of(role_models[role], prompts, cache)
                lacking = (
                    (passage, tuple(t for t in themes if not verdicts.entry(passage, t)))
                    for _, passage, themes in pool
                )
                requests = sent = received = pairs = 0
                for batch in batches((entry for entry in lacking if entry[1]), role_models[role]):
                    requests += 1
                    sent += likely(estimate_tokens(prompts.messages(batch)))
                    pairs += len(batch.passages) * len(batch.themes)
                    received += REPLY_PER_PASSAGE * len(batch.passages)
                found[role] = _Batches(requests, sent, received + REPLY_PER_VERDICT * pairs, pairs)
        return found

    @cached_property
    def _reading(self) -> _Reading:
        return run_to_end(self._read_from_the_cache())

    async def _read_from_the_cache(self) -> _Reading:
        project, settings = self._project, self._project.settings
        is_answered = {PROPOSAL.name: False, PLAN.name: False}
        themes = settings.themes or STAND_IN_THEMES

        def models(role_models: RoleModels) -> ModelClient:
            meter = Meter(project.workspace, project.name)
            return open_models(
                project.workspace, project.wording, role_models, meter, Policy(frozen=True)
            )

        async def plan_with(models: ModelClient) -> ReadingPlan:
            return await plan_reading(
                self._built.sources,
                themes,
                limit=settings.limit,
                prefilter=settings.prefilter,
                models=models,
            )

        library = read_references(references=project.references)
        _ = project.selection  # a wrong scope is an error, and not a missing reply
        async with (
            models(project.role_models) as frozen,
            models({"planner": ModelSettings()}) as lexical,
        ):
            with suppress(KaojuError):
                proposal = await write_proposal(
                    library,
                    idea=settings.idea,
                    themes=settings.themes,
                    rules=project.rules,
                    models=frozen,
                )
                themes, is_answered[PROPOSAL.name] = proposal.themes(project.rules), True
            themes = self._edited_themes() or themes
            with suppress(KaojuError):
                return _Reading(themes, await plan_with(frozen), is_answered | {PLAN.name: True})
            return _Reading(themes, await plan_with(lexical), is_answered)

    def _edited_themes(self) -> list[Theme] | None:
        guard = EditGuard(self._project)
        for file in (self._project.path(PROPOSAL), guard.edit_of(PROPOSAL)):
            if file.is_file() and sha256_of(file) != guard.generated_digest(PROPOSAL):
                themes = PROPOSAL.read(file).themes(self._project.rules)
                check_number(themes, self._project.theme_limit, file)
                return themes
        return None
