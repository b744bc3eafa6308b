"""The calls of `api.bench` as routes: what each is given and gives, and the schema of all that."""

import importlib
import inspect
import json
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, TypeAdapter, create_model
from pydantic.json_schema import GenerateJsonSchema

from pipeline.api import KaojuError, Project, Workspace, bench
from pipeline.api.bench import Download, Upload
from pipeline.build.progress import Watcher


@dataclass(frozen=True)
class Route:
    function: Callable[..., Any]

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self.function, include_extras=True)

    @property
    def gives(self) -> Any:
        return self._hints["return"]

    @cached_property
    def asks(self) -> type[BaseModel]:
        """A project and an upload are given by their names."""
        as_sent = {Project: str, Upload: str, Upload | None: str | None}
        fields: dict[str, Any] = {
            name: (
                next((s for t, s in as_sent.items() if t == self._hints[name]), self._hints[name]),
                ...,
            )
            for name in inspect.signature(self.function).parameters
            if name not in ("workspace", "progress")
        }
        name = f"{self.function.__name__.title().replace('_', '')}Asks"
        return create_model(name, __config__=ConfigDict(extra="forbid"), **fields)

    def run(
        self,
        workspace: Workspace,
        body: bytes | str,
        uploads: Path,
        progress: Watcher | None = None,
    ) -> Any:
        given: dict[str, Any] = dict(self.asks.model_validate_json(body))
        for name, hint in self._hints.items():
            if hint is Workspace:
                given[name] = workspace
            elif hint is Project:
                given[name] = workspace.project(given[name])
            elif hint in (Upload, Upload | None) and given[name]:
                given[name] = _uploaded(uploads, given[name])
        return self.function(**given, **({"progress": progress} if progress else {}))

    def encoded(self, result: object) -> bytes:
        return _adapter(self.gives).dump_json(result)


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def _uploaded(uploads: Path, name: str) -> Path:
    folders = (folder for folder in uploads.iterdir() if folder.name == name)
    if file := next((file for folder in folders for file in folder.iterdir()), None):
        return file
    raise KaojuError("the file that was sent is no longer here", "choose it again.")


@cache
def routes() -> tuple[dict[str, Route], dict[str, Route]]:
    """The calls, and the jobs."""
    for module in pkgutil.iter_modules(bench.__path__):
        importlib.import_module(f"{bench.__name__}.{module.name}")
    calls, jobs = (
        {n: Route(f) for n, f in sorted(some.items())} for some in (bench.CALLS, bench.JOBS)
    )
    return calls, jobs


class _AsSent(GenerateJsonSchema):
    def field_is_required(self, field: Any, total: bool) -> bool:
        """What is sent has every field, default or not."""
        return self.mode == "serialization" or super().field_is_required(field, total)

    def list_schema(self, schema: Any) -> dict[str, Any]:
        """The server checks its length. On the page it is a plain array."""
        return {"type": "array", "items": super().list_schema(schema)["items"]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema(more: Mapping[str, Any]) -> str:
    """From which the page's types are generated. `more` has those that no route names."""
    calls, jobs = routes()
    every = calls | jobs
    wanted: list[Any] = [
        *(((name, "asks"), "validation", _adapter(route.asks)) for name, route in every.items()),
        *(
            ((n, "gives"), "serialization", _adapter(None if r.gives is Download else r.gives))
            for n, r in every.items()
        ),
        *(((name, "more"), "serialization", _adapter(shape)) for name, shape in more.items()),
    ]
    found, definitions = TypeAdapter.json_schemas(wanted, schema_generator=_AsSent)
    parts = {key: part for (key, _), part in found.items()}

    def closed(properties: Mapping[str, Any]) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": properties,
            "required": [*properties],
            "additionalProperties": False,
        }

    def table(names: list[str]) -> dict[str, Any]:
        return closed(
            {n: closed({side: parts[n, side] for side in ("asks", "gives")}) for n in names}
        )

    files = [name for name, route in calls.items() if route.gives is Download]
    tables = {
        "calls": table([n for n in calls if n not in files]),
        "files": table(files),
        "jobs": table([*jobs]),
    }
    whole = closed(tables | {name: parts[name, "more"] for name in more})
    text = json.dumps({"title": "Api", **whole, **definitions}, ensure_ascii=False)
    return text.replace(
        '"prefixItems"', '"items"'
    )  # the generator reads tuples as draft 4 has them
