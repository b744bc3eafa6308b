"""Which model has each role and within what limits; the known providers, and model families."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Literal, NamedTuple, Self, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
)

from pipeline.contracts.base import Text, Typed, lower_names

Switch = Callable[[bool], dict[str, JsonValue]]
"""Gives the fields that turn a model's reasoning on or off."""

ALIASES = {"qwen": "dashscope", "kimi": "moonshot", "volcengine": "ark", "llama.cpp": "llamacpp"}

Role = Literal[
    "planner", "llm1", "llm2", "llm3", "writer", "editor", "skeptic", "auditor", "corrector"
]
ROLES: tuple[Role, ...] = get_args(Role)

OFFLINE = "offline"
RELAY = "relay"
RECORDED = "recorded"
"""A model that answers from the cache alone, as in a replayed package."""

BATCH_ROUTE = "/v1/chat/completions"

_PARAMETERS = ("temperature", "max_tokens", "thinking", "extra_body")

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
    batch_route: str = BATCH_ROUTE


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
        "https://open.bigmodel.cn/api/paas/v4",
        "ZAI_API_KEY",
        _thinking,
        temperatures=(0.01, 0.99),
        batch_route="/v4/chat/completions",
    ),
    "openrouter": Preset("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "openai": Preset(
        "https://api.openai.com/v1", "OPENAI_API_KEY", output_cap="max_completion_tokens"
    ),
    "ollama": Preset("http://localhost:11434/v1", None, _effort),
    "vllm": Preset("http://localhost:8000/v1", None, _chat_template),
    "llamacpp": Preset("http://localhost:8080/v1", None, _effort),
}


def _known_provider(typed: str) -> str:
    name, known = ALIASES.get(typed.lower(), typed.lower()), (*PRESETS, RELAY, OFFLINE, RECORDED)
    if name not in known:
        raise ValueError(f"choose one of {', '.join(known)}, or give a base_url")
    return name


def _web_address(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/]+\S*", url, re.IGNORECASE):
        raise ValueError("must be an address such as http://127.0.0.1:8000/v1")
    return url


def _variable_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError("must be the name of a variable, such as MY_KEY; put the key in .env")
    return name


WebAddress = Annotated[Text, AfterValidator(_web_address)]


class Price(Typed):
    """For a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cached: NonNegativeFloat | None = None

    def of(self, sent: float, received: float, cached: int = 0) -> float:
        saved = cached * (self.input - self.cached) if self.cached is not None else 0
        return (sent * self.input + received * self.output - saved) / 10**6


class ModelSettings(Typed):
    provider: Annotated[Text, AfterValidator(_known_provider)] | None = None
    base_url: WebAddress | None = None
    api_key_env: Annotated[Text, AfterValidator(_variable_name)] | None = None
    model: Text | None = None
    family: Text | None = None
    relay: bool = False

    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    max_tokens: PositiveInt | None = None
    thinking: bool | None = None
    extra_body: dict[str, JsonValue] | None = None

    context: Annotated[int, Field(ge=4000)] = 64_000
    concurrency: PositiveInt = 8
    rpm: PositiveInt | None = None
    tpm: PositiveInt | None = None
    timeout: PositiveFloat = 600
    json_mode: bool = True
    check_truncation: bool = True
    price: Price | None = None

    # Models lose track of more.
    batch_passages: PositiveInt = 40
    batch_characters: PositiveInt = 4000

    @property
    def offline(self) -> bool:
        return self.provider == OFFLINE or not (self.provider or self.base_url)

    @property
    def url(self) -> str:
        return self.base_url or self.preset.base_url

    @property
    def preset(self) -> Preset:
        return PRESETS.get(self.provider or "", Preset())

    @property
    def batch_route(self) -> str:
        is_zhipus = self.url.rstrip("/").endswith("/paas/v4")
        return (PRESETS["zhipu"] if is_zhipus else self.preset).batch_route

    @property
    def is_relayed(self) -> bool:
        return self.relay or self.provider == RELAY

    @property
    def key_variable(self) -> str | None:
        return self.api_key_env or self.preset.api_key_env

    @property
    def parameters(self) -> dict[str, JsonValue]:
        return self.model_dump(include=set(_PARAMETERS), exclude_none=True)

    @property
    def identity(self) -> dict[str, JsonValue]:
        """What determines a reply. Never the address or the key, so a cache replays anywhere."""
        return {"provider": OFFLINE} if self.offline else {"model": self.model, **self.parameters}

    @classmethod
    def recorded(cls, identity: Mapping[str, JsonValue]) -> Self:
        """The model of that identity, with no server behind it."""
        if "model" not in identity:
            return cls(provider=OFFLINE)
        known = {name: identity[name] for name in ("model", *_PARAMETERS) if name in identity}
        return cls.model_validate({"provider": RECORDED, **known})

    def over(self, base: Self) -> Self:
        """Fill in from `base`, unless this entry names a server of its own."""
        if self.provider or self.base_url:
            return self
        given = {name: getattr(self, name) for name in self.model_fields_set}
        return base.model_copy(update={"family": None} | given if self.model else given)


class Services(Typed):
    """Where `kaoju literature` searches."""

    openalex: WebAddress = "https://api.openalex.org"
    crossref: WebAddress = "https://api.crossref.org"
    email: str | None = None
    """Crossref gives those who leave one a faster service."""


class SettingsFile(Typed):
    version: Literal[1] = 1
    models: Annotated[
        dict[Literal["default", Role], ModelSettings],
        BeforeValidator(lambda models: lower_names(models or {})),
    ] = {}
    budget: PositiveInt = 20_000_000
    mirror: WebAddress = "https://github.com/kanripo"
    literature: Services = Services()


RoleModels = Mapping[Role, ModelSettings]
"""The model of each role."""


def families_of(settings: ModelSettings) -> set[str]:
    """A distilled model is of two. One that is not known here is of the first word of its name."""
    name = (settings.family or settings.model or "").lower()
    known = {family for family, signs in _FAMILIES.items() if re.search(signs, name)}
    return known or set(re.findall(r"[^\W\d_]+", name.rpartition("/")[2])[:1]) or {name}


def are_kin(one: ModelSettings, other: ModelSettings) -> bool:
    same_name = (one.model or "").lower() == (other.model or "").lower()
    return same_name or not families_of(one).isdisjoint(families_of(other))
