"""How the providers of OpenAI-compatible servers differ. None was tried against its live service."""

from collections.abc import Callable
from typing import NamedTuple

from pydantic import JsonValue

Switch = Callable[[bool], dict[str, JsonValue]]
"""Gives the fields that turn a model's reasoning on or off."""


def _no_switch(on: bool) -> dict[str, JsonValue]:
    return {}


def _thinking(on: bool) -> dict[str, JsonValue]:
    return {"thinking": {"type": "enabled" if on else "disabled"}}


def _enable_thinking(on: bool) -> dict[str, JsonValue]:
    return {"enable_thinking": on}


def _effort(on: bool) -> dict[str, JsonValue]:
    return {} if on else {"reasoning_effort": "none"}


def _chat_template(on: bool) -> dict[str, JsonValue]:
    return {"chat_template_kwargs": {"enable_thinking": on}}


class Preset(NamedTuple):
    base_url: str = ""
    api_key_env: str | None = None
    reasoning: Switch = _no_switch
    output_cap: str = "max_tokens"
    temperatures: tuple[float, float] | None = (0, 2)
    """None where the model fixes its own, and refuses any other."""
    quota_is_per_minute: bool = False


PRESETS = {
    "deepseek": Preset("https://api.deepseek.com", "DEEPSEEK_API_KEY", _thinking),
    "siliconflow": Preset("https://api.siliconflow.cn/v1", "SILICONFLOW_API_KEY"),
    "ark": Preset("https://ark.cn-beijing.volces.com/api/v3", "ARK_API_KEY", _thinking),
    "dashscope": Preset(
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        "DASHSCOPE_API_KEY",
        _enable_thinking,
        temperatures=(0, 1.99),
        quota_is_per_minute=True,
    ),
    "moonshot": Preset(
        "https://api.moonshot.cn/v1", "MOONSHOT_API_KEY", _thinking, temperatures=None
    ),
    "zhipu": Preset(
        "https://open.bigmodel.cn/api/paas/v4", "ZAI_API_KEY", _thinking, temperatures=(0.01, 0.99)
    ),
    "openrouter": Preset("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "openai": Preset(
        "https://api.openai.com/v1", "OPENAI_API_KEY", output_cap="max_completion_tokens"
    ),
    "ollama": Preset("http://localhost:11434/v1", None, _effort),
    "vllm": Preset("http://localhost:8000/v1", None, _chat_template),
    "llamacpp": Preset("http://localhost:8080/v1", None, _effort),
}

ALIASES = {"qwen": "dashscope", "kimi": "moonshot", "volcengine": "ark", "llama.cpp": "llamacpp"}
