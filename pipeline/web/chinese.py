"""Say in Chinese what went wrong. Kaoju's own message, which is in English, goes with it as the detail."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from pipeline.contracts.base import describe
from pipeline.contracts.errors import KaojuError, as_kaoju_error
from pipeline.contracts.yaml_text import parse_yaml

MESSAGES = Path(__file__).with_name("messages.yaml")

_UNKNOWN = (
    "这一步没有做成。",
    "已完成的工作都还在。请展开下面的原始信息查看原因，或把它发给懂行的人。",
)
_BUILD_FIRST = "先到“生成”页生成。"
_NOTICE = "有一条提示还没有译文，点开可看英文原文。"


@dataclass(frozen=True)
class Trouble:
    cause: str
    remedy: str
    place: str
    detail: str
    is_early: bool = False
    """Whether nothing is wrong, but what was asked for is not built yet."""


@cache
def _patterns() -> list[tuple[re.Pattern[str], str, str]]:
    """In a message there, {} stands for any words, and {0} or {1} brings them into the Chinese."""
    entries = parse_yaml(MESSAGES.read_text("utf-8"), MESSAGES)
    return [
        (re.compile("(.+?)".join(map(re.escape, english.split("{}"))), re.DOTALL), cause, remedy)
        for english, (cause, remedy) in (entries.items() if isinstance(entries, dict) else ())
    ]


def _translated(english: str) -> tuple[str, str] | None:
    for pattern, cause, remedy in _patterns():
        if match := pattern.search(english):
            return cause.format(*match.groups()), remedy.format(*match.groups())
    return None


def sentence(english: str) -> Trouble:
    """For a warning, or a reason why a task is stale."""
    return Trouble(*(_translated(english + "\n") or (_NOTICE, "")), place="", detail=english)


def trouble_of(error: Exception) -> Trouble:
    if isinstance(error, ValidationError):
        error = KaojuError(describe(error), "correct the file and run again.")
    elif isinstance(error, OSError):
        error = as_kaoju_error(error)
    if not isinstance(error, KaojuError):
        return Trouble(*_UNKNOWN, place="", detail=repr(error))
    place = Path(error.file).name if error.file else ""
    place += f" 第 {error.line} 行" if error.line else ""
    cause, remedy = _translated(f"{error.cause}\n{error.remedy}") or _UNKNOWN
    return Trouble(cause, remedy, place, str(error), is_early=remedy == _BUILD_FIRST)
