"""Change entries of a person's YAML file, and keep their comments and their spelling of values.

The tree is of ruamel.yaml's nodes, not of Python values, so 12:30, 0755 and `no` are never
interpreted. ruamel.yaml loses the comments of a removed entry and some others (before `---`, inside
`{ }`, in an otherwise empty file), so it is told where each comment goes.

ruamel.yaml is slow to import: import this module where it is used.
"""

import io
import math
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.emitter import RoundTripEmitter
from ruamel.yaml.error import CommentMark, YAMLError
from ruamel.yaml.nodes import CollectionNode, MappingNode, Node, ScalarNode
from ruamel.yaml.serializer import Serializer
from ruamel.yaml.tokens import CommentToken

from pipeline.contracts.base import Model
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import write_bytes
from pipeline.contracts.yaml_text import dump_yaml, retyped

_UNWRAPPED = 2**30


@dataclass(frozen=True)
class _Comment:
    line: int
    column: int
    text: str
    """Empty for a blank line."""
    alone: bool


@dataclass(frozen=True)
class _Entry:
    """An item of a list, or a name with its value, that starts a line."""

    first: Node
    value: Node
    indent: int


class _Document:
    """The text must be one that `parse_typed_yaml` accepts."""

    def __init__(self, text: str, file: Path, empty: str) -> None:
        self._file, self._text = file, retyped(text)
        try:
            root = _composed(self._text)
        except YAMLError:  # unlike PyYAML, it refuses a tab outside quotation marks
            root = _composed(self._text.replace("\t", " "))
        self._root = root if isinstance(root, CollectionNode) else _composed(empty)
        self._indent = 0 if self._root.flow_style else self._root.start_mark.column
        self._root.flow_style = False
        self._new: dict[Node, float] = {}
        """For each new entry, the line down to which comments go above it."""

    def save(self) -> None:
        write_bytes(self._file, self.render().encode())

    def render(self) -> str:
        comments = list(_comments(self._text))
        below = self._attach(comments)
        writer, stream = YAML(), io.StringIO()
        writer.Emitter, writer.Serializer, writer.width = _Emitter, _Serializer, _UNWRAPPED
        writer.explicit_start = bool(re.search(r"^---\s", self._text, re.MULTILINE))
        writer.indent(mapping=2, sequence=self._indent + 2, offset=self._indent)
        if self._root.value:
            writer.serialize(self._root, stream)
        text = stream.getvalue() + below
        if not self._is_held_by(retyped(text), comments):
            raise KaojuError(
                "it cannot be changed without losing something that you typed",
                "make the change in an editor.",
                self._file,
            )
        return text

    def _attach(self, comments: Sequence[_Comment]) -> str:
        """Put each beside its value or above its entry. Return those below the last entry."""
        entries = list(self._entries(self._root, self._indent, set()))
        lines = {self._line_to_share(entry): entry.value for entry in entries}
        waiting: deque[_Comment] = deque()
        for comment in comments:
            if not comment.alone and (node := lines.get(comment.line)):
                node.comment = [_token(f"{comment.text}\n", comment.column), None]
            else:
                waiting.append(comment)

        after_block_text = False

        def down_to(line: float, indent: int) -> Iterator[str]:
            while waiting and waiting[0].line <= line:
                comment = waiting.popleft()
                # Further in, it would become part of the `|` text before it.
                column = comment.column if comment.alone and not after_block_text else indent
                yield f"{' ' * min(column, comment.column)}{comment.text}\n"

        for entry in entries:
            if above := "".join(down_to(self._last_line(entry), entry.indent)):
                beside, earlier = entry.first.comment or (None, None)
                above = earlier[0].value + above if earlier else above
                entry.first.comment = [beside, [_token(above, 0)]]
            after_block_text = _is_block_text(entry.value)
        return "".join(down_to(math.inf, 0))

    def _entries(self, node: Node, indent: int, seen: set[Node]) -> Iterator[_Entry]:
        for child in node.value:
            first, value = child if isinstance(node, MappingNode) else (child, child)
            if value in seen:  # an alias
                continue
            seen.add(value)
            value.comment = None  # one after a `|`, which `_comments` finds as well
            yield _Entry(first, value, indent)
            if _is_block(value) and first not in self._new:
                inner = self._entries(value, indent + 2, seen)
                if first is value:  # its first line is the item's
                    yield from (replace(e, first=first, indent=indent) for e in islice(inner, 1))
                yield from inner

    def _last_line(self, entry: _Entry) -> float:
        if entry.first in self._new:
            return self._new[entry.first]
        is_leaf = not _is_block(entry.value) and not _is_block_text(entry.value)
        return max(int(entry.first.start_mark.line), _end(entry.value) if is_leaf else 0)

    def _line_to_share(self, entry: _Entry) -> float | None:
        is_block_item = entry.first is entry.value and _is_block(entry.value)
        if entry.first in self._new or is_block_item or _is_block_text(entry.value):
            return None
        return self._last_line(entry)

    def _is_held_by(self, text: str, comments: Sequence[_Comment]) -> bool:
        try:
            root = yaml.compose(text, yaml.CSafeLoader)
        except yaml.YAMLError:
            return False
        said = [sorted(c.text for c in some if c.text) for some in (comments, _comments(text))]
        return said[0] == said[1] and (_values(root) if root else []) == _values(self._root)


class ListFile(_Document):
    """A list to which entries are written one to a line."""

    def __init__(self, text: str, file: Path) -> None:
        super().__init__(text, file, "[]")

    def append(self, entry: Model) -> None:
        self._root.value.append(self._item(entry, math.inf))

    def replace(self, index: int, entry: Model) -> None:
        self._root.value[index] = self._item(entry, _end(self._root.value[index]))

    def remove(self, index: int) -> None:
        del self._root.value[index]

    def _item(self, entry: Model, line: float) -> Node:
        fields = entry.model_dump(mode="json", exclude_defaults=True)
        # PyYAML quotes what it would misread, which is more than ruamel.yaml would.
        options: dict[str, Any] = {"allow_unicode": True, "sort_keys": False, "width": _UNWRAPPED}
        item: Node = _composed(yaml.safe_dump(fields, default_flow_style=True, **options))
        self._new[item] = line
        return item


class MappingFile(_Document):
    """Settings, in whose names letter case does not count."""

    def __init__(self, text: str, file: Path) -> None:
        super().__init__(text, file, "{}")

    def set(self, names: Sequence[str], value: object) -> None:
        """Set the value under these names, outermost first."""
        parent, (name, *inner) = self._root, names
        while inner and (at := _index(parent, name)) is not None:
            if not (child := parent.value[at][1]).value or not isinstance(child, MappingNode):
                break
            parent, (name, *inner) = child, inner
        for outer in reversed(inner):
            value = {outer: value}
        (pair,) = _composed(dump_yaml({name: value})).value
        if (at := _index(parent, name)) is None:
            self._new[pair[0]] = -1 if self._root.value else math.inf
            parent.value.append(pair)
        else:
            self._new[pair[0]] = max(map(_end, parent.value[at]))
            parent.value[at] = pair


class _Emitter(RoundTripEmitter):
    def process_scalar(self) -> None:
        """Escape a value that looks like a mistyped field, so that it is not read as one."""
        value = self.event.value.replace("\n", " ")
        line = f"({{{value}}})" if self.flow_level else f"a: ({value})"
        if not _is_block_text(self.event) and retyped(line) != line:
            self.style, self.allow_unicode = '"', False
        elif self.sequence_context and retyped(f"- {value}") != f"- {value}":
            self.style = '"'
        super().process_scalar()
        self.allow_unicode = True


class _Serializer(Serializer):
    def generate_anchor(self, node: Node) -> Any:
        """Keep the name that was typed."""
        return node.anchor or super().generate_anchor(node)


def _token(text: str, column: int) -> CommentToken:
    return CommentToken(text, CommentMark(column))


def _composed(text: str) -> Any:
    return YAML(typ="safe", pure=True).compose(text)


def _index(mapping: Node, name: str) -> int | None:
    """Of two spellings of a name, the later holds."""
    return {str(key.value).lower(): at for at, (key, _) in enumerate(mapping.value)}.get(name)


def _is_block(node: Node) -> bool:
    return isinstance(node, CollectionNode) and not node.flow_style


def _is_block_text(node: object) -> bool:
    return getattr(node, "style", None) in ("|", ">")


def _end(node: Node) -> int:
    """Its last line, without the comments after it, which YAML counts as part of a block."""
    if _is_block(node):
        last = node.value[-1]
        return max(map(_end, last)) if isinstance(node, MappingNode) else _end(last)
    if node.start_mark.index == node.end_mark.index:  # no value, and the marks are the next token's
        return 0
    return int(node.end_mark.line) - (_is_block_text(node) and not node.end_mark.column)


def _values(node: Any) -> object:
    """For the nodes of either library. An empty value inside `{ }` is written as null."""
    if isinstance(node, ScalarNode | yaml.ScalarNode):
        return None if str(node.tag).endswith(":null") else node.value
    return [_values(child) for child in (node if isinstance(node, tuple) else node.value)]


def _comments(text: str) -> Iterator[_Comment]:
    """A comment runs from a # after the last token of its line. Blank lines count too."""
    lines = text.splitlines()
    ends: dict[int, int] = {}
    for token in yaml.scan(text, yaml.CSafeLoader):
        start, end = token.start_mark, token.end_mark
        ends |= {n: len(lines[n]) + 1 for n in range(start.line, min(end.line, len(lines)))}
        if _is_block_text(token):
            ends[start.line] = start.column
        if end.column and end.index > start.index:
            ends[end.line] = end.column
    for number, line in enumerate(lines):
        if (column := line.find("#", ends.get(number, 0))) >= 0:
            yield _Comment(number, column, line[column:].rstrip(), number not in ends)
        elif number not in ends and not line.strip():
            yield _Comment(number, 0, "", alone=True)
