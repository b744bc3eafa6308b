"""Tell from their names whether two models are of one family, and so share their blind spots."""

import re

from pipeline.contracts.settings import ModelSettings

_FAMILIES = {
    "deepseek": "deepseek",
    "qwen": "qwen|qwq|qvq|tongyi",
    "glm": "glm|zhipu",
    "kimi": "kimi|moonshot",
    "doubao": "doubao|(?<![a-z])seed(?![a-z])",
    "gpt": r"gpt|openai|(?<![a-z\d])o\d(?![a-z\d])",
    "claude": "claude|anthropic|sonnet|opus|haiku",
    "gemini": "gemini|gemma",
    "llama": "(?<!o)llama",
    "mistral": "[a-z]+stral|mixtral",
    "ernie": "ernie",
    "hunyuan": "hunyuan",
    "minimax": "minimax|abab",
    "grok": "grok",
}


def families_of(settings: ModelSettings) -> set[str]:
    """A distilled model is of two. One that is not known here is of the first word of its name."""
    name = (settings.family or settings.model or "").lower()
    known = {family for family, signs in _FAMILIES.items() if re.search(signs, name)}
    return known or set(re.findall(r"[^\W\d_]+", name.rpartition("/")[2])[:1]) or {name}


def are_kin(one: ModelSettings, other: ModelSettings) -> bool:
    same_name = (one.model or "").lower() == (other.model or "").lower()
    return same_name or not families_of(one).isdisjoint(families_of(other))
