"""YAML as people read and type it."""

import math
import re
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from pipeline.contracts.base import InvalidError, T, validate
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import MAX_SETTINGS_BYTES, read_text

MAX_DEPTH = 40
MAX_ALIASED_NODES = 100_000

_BLOCK_FIELDS = {"original_text", "notes"}

# What a Chinese input method makes of YAML's own punctuation.
_RETYPINGS: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"\A\s*```\w*$|^```\s*\Z", ""),  # pasted from a manual or a chat
        (r"^[ \t\u3000\xa0]+", lambda m: re.sub("[\t\u3000]", "  ", m[0]).replace("\xa0", " ")),
        (r"^( *)[-－][ \u3000]*(?=[A-Za-z{]|[^\x00-\x7f])", r"\1- "),
        (
            r"^(?! *- (?:pb|doc):\S)( *(?:- )?(?:[A-Za-z][A-Za-z0-9_]*|[^\s:：#\"'{\[][^\n:：#]*\.[A-Za-z]+)) *(?:：|:(?!//))[ \xa0\u3000]*",
            r"\1: ",
        ),
        (r"\{.*\}", lambda m: re.sub(r"(?:(\{)|[,，]) *([a-z_]+)：", _flow_name, m[0])),
    )
]


def _flow_name(match: re.Match[str]) -> str:
    return f"{match[1] or ', '}{match[2]}: "


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        """Refuse a repeated name, of which YAML would silently keep the last."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"'{key.value}' is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


class _TextLoader(_Loader):
    """Leaves 12:30, 1.10 and "no" as they were typed."""

    def construct_object(self, node: yaml.Node, deep: bool = False) -> object:
        if isinstance(node, yaml.ScalarNode) and not node.tag.endswith(":null"):
            return node.value
        return super().construct_object(node, deep)


class _Dumper(yaml.SafeDumper):
    """Not the C dumper, which drops `|` blocks and escapes characters beyond the BMP."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_fields(self, fields: dict[str, object]) -> yaml.MappingNode:
        node = self.represent_dict(fields)
        for key, value in node.value:
            if key.value in _BLOCK_FIELDS:
                value.style = "|"
        return node


_Dumper.add_representer(dict, _Dumper.represent_fields)


def parse_yaml(
    text: str,
    file: Path,
    first_line: int = 1,
    *,
    as_text: bool = False,
    amend: Callable[[yaml.Node], yaml.Node] = lambda root: root,
) -> object:
    try:
        _check_bounds(text)
        loader = (_TextLoader if as_text else _Loader)(text)
        root = loader.get_single_node()
        return root and loader.construct_document(amend(root))
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        raise KaojuError(
            f"this is not valid YAML: {getattr(error, 'problem', None) or error}",
            "indent with spaces only, and put a value that holds ': ' or '#' in quotation marks.",
            file,
            mark.line + first_line if mark else None,
        ) from None


def parse_typed_yaml(text: str, file: Path, first_line: int = 1) -> object:
    """Parse what a person typed, perhaps with full-width colons and spaces."""
    return parse_yaml(retyped(text), file, first_line)


def parse_output(shape: type[T], text: str, file: Path) -> T:
    """Parse a file that we wrote, and that a person may have changed."""
    try:
        return validate(shape, parse_yaml(text, file), file)
    except KaojuError as error:
        as_written = error
    try:  # only now, so that a line of a source's text is never taken for a mistyped name
        return validate(shape, parse_typed_yaml(text, file), file)
    except KaojuError as error:  # the reading with more faults has made some of them itself
        raise min(error, as_written, key=_faults) from None


def _faults(error: KaojuError) -> float:
    return error.faults if isinstance(error, InvalidError) else math.inf


def value_of(scalar: yaml.Node) -> object:
    """What YAML makes of it, if that is a number or a truth value."""
    with suppress(ValueError):
        if scalar.tag.endswith((":int", ":float", ":bool")):
            return _Loader("").construct_document(scalar)
    return None


def retyped(text: str) -> str:
    for pattern, replacement in _RETYPINGS:
        text = pattern.sub(replacement, text)
    return text


# Most steps of a build read the domain file.
_parse_settings = lru_cache(maxsize=8)(parse_typed_yaml)


def read_settings(shape: type[T], file: Path) -> T:
    typed = _parse_settings(read_text(file, MAX_SETTINGS_BYTES), file)
    return validate(shape, {} if typed is None else typed, file)


def _check_bounds(text: str) -> None:
    """Refuse a small file that would unfold into a huge or bottomless value."""
    sizes: dict[str | None, int] = {}
    unclosed: list[tuple[str | None, int]] = []
    nodes = aliased = 0
    for event in yaml.parse(text, _Loader):
        nodes += 1
        if isinstance(event, yaml.CollectionStartEvent):
            unclosed.append((event.anchor, nodes))
            sizes[event.anchor] = MAX_ALIASED_NODES + 1  # until it closes: it cannot hold itself
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = unclosed.pop()
            sizes[anchor] = nodes - start
        elif isinstance(event, yaml.AliasEvent):
            nodes += sizes.get(event.anchor, 1)
            aliased += sizes.get(event.anchor, 1)
        if aliased > MAX_ALIASED_NODES:
            raise ValueError(f"its aliases (*name) stand for over {MAX_ALIASED_NODES:,} values")
        if len(unclosed) > MAX_DEPTH:
            raise ValueError(f"it is nested more than {MAX_DEPTH} deep")


def dump_yaml(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30)


def dump_settings(data: object) -> str:
    """For a file that is read as typed: no value may look like punctuation that needs mending."""
    text = dump_yaml(data)
    is_read_as_is = retyped(text).replace(": \n", ":\n") == text
    return text if is_read_as_is else yaml.safe_dump(data, sort_keys=False, width=2**30)
