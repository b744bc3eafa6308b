"""A file of the build, and how each format is read and written.

The model of a file is given as a function, so that `dodo.py` can name every file without
importing every model. That keeps a build with nothing to do quick.
"""

import importlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Generic, Protocol, Self, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from pipeline.contracts.base import Model, describe, validate
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import read_text
from pipeline.contracts.yaml_text import dump_yaml, parse_output

T = TypeVar("T")
M = TypeVar("M", bound=Model)

MAX_ARTIFACT_BYTES = 512 * 2**20

INTERMEDIATE = "_processed_data/"
"""Where the files are that only pass between steps."""

_REBUILD = "run 'kaoju build', which makes the file anew."


class LazyModule:
    """A module of `pipeline` that is imported when something in it is first asked for."""

    def __init__(self, name: str) -> None:
        self._name = f"pipeline.{name}"

    def __getattr__(self, attribute: str) -> Any:
        return getattr(importlib.import_module(self._name), attribute)


@dataclass(frozen=True)
class Artifact(Generic[T]):
    name: str
    read: Callable[[Path], T]
    encode: Callable[[T], Iterable[bytes]]
    editable: bool = False
    """Whether a person's edit of the file is an input of the build."""
    bulky: bool = False
    """Whether the store of versions keeps only its hash."""
    disposable: bool = False
    """Whether `doit clean` drops it, and a package leaves it out."""
    has_failures: Callable[[T], bool] | None = None
    """Tells whether it records a question that `--retry` would ask again."""
    shape: Callable[[], Any] | None = None
    """Gives the type of its content, or of one of its lines, if it is YAML or JSON."""


@dataclass(frozen=True)
class Last:
    """Some files as they were when a step last ran."""

    folder: Path

    def __getitem__(self, artifact: Artifact[T]) -> T:
        return artifact.read(self.folder / artifact.name)

    def get(self, artifact: Artifact[T]) -> T | None:
        """None if the project had no such file."""
        return self[artifact] if (self.folder / artifact.name).exists() else None


@dataclass(frozen=True)
class Lines(Generic[M]):
    """The records of a JSONL file, read anew on each pass so that memory stays flat."""

    path: Path
    shape: type[M]

    def __iter__(self) -> Iterator[M]:
        with self.path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                try:
                    yield self.shape.model_validate_json(line)
                except ValidationError as error:
                    raise KaojuError(describe(error), _REBUILD, self.path, number) from None


@dataclass(frozen=True)
class Joined(Generic[M]):
    """JSONL files of one kind, which a step reads as one."""

    parts: Sequence[Artifact[Iterable[M]]]


@dataclass(frozen=True)
class Chained(Generic[M]):
    streams: Sequence[Iterable[M]]

    def __iter__(self) -> Iterator[M]:
        return chain.from_iterable(self.streams)


class Document(Protocol):
    @classmethod
    def parse(cls, text: str, file: Path) -> Self: ...

    def render(self) -> str: ...


D = TypeVar("D", bound=Document)


def jsonl_file(name: str, shape: Callable[[], type[M]], **traits: Any) -> Artifact[Iterable[M]]:
    def encode(records: Iterable[M | None]) -> Iterator[bytes]:
        """None writes nothing, and lets streams of unequal length be written in step."""
        to_json = shape().__pydantic_serializer__.to_json
        return (b"" if record is None else to_json(record) + b"\n" for record in records)

    return Artifact(name, lambda path: Lines(path, shape()), encode, shape=shape, **traits)


def yaml_file(name: str, shape: Callable[[], type[T]], **traits: Any) -> Artifact[T]:
    def parse(text: str, path: Path) -> T:
        return parse_output(shape(), text, path)

    def render(value: T) -> str:
        return dump_yaml(to_jsonable_python(value))

    return _text_file(name, parse, render, shape=shape, **traits)


def json_file(name: str, shape: Callable[[], type[T]], **traits: Any) -> Artifact[T]:
    def parse(text: str, path: Path) -> T:
        try:
            return validate(shape(), json.loads(text), path)
        except (ValueError, RecursionError) as error:
            mend = "correct it there, with plain quotation marks and commas."
            remedy = mend if traits.get("editable") else _REBUILD
            raise KaojuError(f"this is not valid JSON: {error}", remedy, path) from None

    def render(value: T) -> str:
        return TypeAdapter(shape()).dump_json(value, indent=2).decode() + "\n"

    return _text_file(name, parse, render, shape=shape, **traits)


def document_file(name: str, kind: Callable[[], type[D]]) -> Artifact[D]:
    """Markdown that a person may edit, and that is read back."""
    return _text_file(
        name, lambda text, path: kind().parse(text, path), lambda d: d.render(), editable=True
    )


def plain_file(name: str) -> Artifact[str]:
    return _text_file(name, lambda text, _: text, str)


def binary_file(name: str) -> Artifact[bytes]:
    return Artifact(name, Path.read_bytes, lambda data: [data], bulky=True)


def _text_file(
    name: str, parse: Callable[[str, Path], T], render: Callable[[T], str], **traits: Any
) -> Artifact[T]:
    return Artifact(
        name,
        lambda path: parse(read_text(path, MAX_ARTIFACT_BYTES), path),
        lambda value: [render(value).encode()],
        **traits,
    )
