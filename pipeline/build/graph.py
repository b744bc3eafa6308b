"""The steps that `dodo.py` declares, and the files that pass between them."""

import pkgutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, Literal, ParamSpec

from pipeline.contracts.artifact import Artifact, Joined
from pipeline.contracts.receipts import Receipt, receipt_of
from pipeline.contracts.tree import Tree
from pipeline.llm.settings import Role

Input = Artifact[Any] | Joined[Any]
_Fields = ParamSpec("_Fields")

Kind = Literal["paper", "decision"]

Unit = Literal[
    "run", "claim", "batch", "dispute", "study", "scanned page", "final page", "page and kind"
]
"""A run of the step; a claim of the outline; a batch of the screeners, which is counted exactly; a dispute between them;
a new study, whose length is added to what is sent; a page not yet recognised; a page of the final
corpus, once or for each kind of record."""


@dataclass(frozen=True)
class Cost:
    """What a step typically asks of a model for each unit, in requests and tokens."""

    requests: float = 1
    sent: int = 0
    received: int = 0
    per: Unit = "run"
    roles: Sequence[Role] = ()
    """By default, all of the step's."""
    only_if: str | None = None
    pages: float | Literal["all"] = 0
    """How many pages of the evidence are sent as well."""
    reads: float = 0
    writes: float = 0
    """The tokens that are sent and received for each character of the paper's length."""


@dataclass(frozen=True)
class Step:
    id: str
    """The name of its doit task and of its receipt. It never changes."""
    doc: str
    function: str
    """As `module:name` within `pipeline`, so that it is imported only when it must run."""
    _: KW_ONLY
    targets: Sequence[Artifact[Any]]
    inputs: Sequence[Input] = ()
    settings: Sequence[str] = ()
    """Fields of `project.yaml`, or properties of `ProjectFolder`."""
    roles: Sequence[Role] = ()
    prompts: Sequence[str] = ()
    optional: Sequence[Input] = ()
    """Read after the inputs if they are there and current, but never built for this step's sake."""
    after: Sequence[str] = ()
    """The steps that make the optional inputs, where those are to run first after all."""
    only_if: str | None = None
    """The setting that turns it off."""
    kind: Kind | Literal["any"] = "paper"
    tree: Tree | None = None
    """What its first target unfolds into. The function is given the person's edits of it."""
    costs: Sequence[Cost] = ()
    patch: str | None = None
    """The function to call instead when only inputs have changed. It is first given what it recalls."""
    recalls: Sequence[Artifact[Any]] = ()

    def load(self, *, patch: bool = False) -> Callable[..., Any]:
        name = self.patch if patch else self.function
        function: Callable[..., Any] = pkgutil.resolve_name(f"pipeline.{name}")
        return function

    @cached_property
    def receipt(self) -> Artifact[Iterable[Receipt]]:
        return receipt_of(self.id)

    @property
    def outputs(self) -> list[Artifact[Any]]:
        return [*self.targets, self.receipt]

    @cached_property
    def artifacts_read(self) -> list[Artifact[Any]]:
        return _artifacts(self.inputs)

    @cached_property
    def optional_artifacts(self) -> list[Artifact[Any]]:
        return _artifacts(self.optional)


def _artifacts(inputs: Sequence[Input]) -> list[Artifact[Any]]:
    return [a for i in inputs for a in (i.parts if isinstance(i, Joined) else [i])]


class Graph:
    def __init__(self) -> None:
        self.steps: dict[str, Step] = {}
        """By id, each after those whose targets it reads."""
        self.milestones: dict[str, list[str]] = {}
        """Where a person may stop a build, each with the steps that lead there."""
        self.steps_of_articles: dict[str, Step] = {}
        """Under `form: article`, each takes the place of the step with its id."""
        self.step = self._adding(Step, self.steps)
        self.in_an_article = self._adding(Step, self.steps_of_articles)

    def steps_for(self, *, article: bool) -> Iterable[Step]:
        return (self.steps | self.steps_of_articles if article else self.steps).values()

    @staticmethod
    def _adding(make: Callable[_Fields, Step], steps: dict[str, Step]) -> Callable[_Fields, None]:
        def add(*args: _Fields.args, **kwargs: _Fields.kwargs) -> None:
            step = make(*args, **kwargs)
            steps[step.id] = step

        return add

    def receipts_so_far(self) -> Joined[Receipt]:
        """The receipts of the steps added until now, but for those that can run early."""
        steps = (step for step in self.steps.values() if not step.optional)
        return Joined([step.receipt for step in steps])
