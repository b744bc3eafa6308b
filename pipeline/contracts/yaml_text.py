"""YAML as people read and type it."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from pipeline.errors import KaojuError

_BLOCK_FIELDS = {"original_text"}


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


def parse_yaml(text: str, file: Path, first_line: int = 1) -> object:
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        raise KaojuError(
            f"this is not valid YAML: {getattr(error, 'problem', None) or error}",
            "check the indentation and the quotation marks near that line.",
            file,
            mark.line + first_line if mark else None,
        ) from None


def dump_yaml(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30)
