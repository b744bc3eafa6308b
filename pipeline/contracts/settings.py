"""`kaoju.yaml`: which model plays each role, and within what limits."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, PositiveFloat, PositiveInt

from pipeline.contracts.base import Text, Typed, lower_names

Role = Literal[
    "planner", "llm1", "llm2", "llm3", "writer", "editor", "skeptic", "auditor", "corrector"
]
ROLES: tuple[Role, ...] = get_args(Role)

OFFLINE = "offline"
RECORDED = "recorded"
"""A model that answers from the cache alone, as in a replayed package."""


_PARAMETERS = ("temperature", "max_tokens", "extra_body")


class Preset(NamedTuple):
    base_url: str
    api_key_env: str | None


PRESETS = {
    "deepseek": Preset("https://api.deepseek.com", "DEEPSEEK_API_KEY"),
    "siliconflow": Preset("https://api.siliconflow.cn/v1", "SILICONFLOW_API_KEY"),
    "ark": Preset("https://ark.cn-beijing.volces.com/api/v3", "ARK_API_KEY"),
    "dashscope": Preset("https://dashscope.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY"),
    "moonshot": Preset("https://api.moonshot.cn/v1", "MOONSHOT_API_KEY"),
    "zhipu": Preset("https://open.bigmodel.cn/api/paas/v4", "ZAI_API_KEY"),
    "openrouter": Preset("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "openai": Preset("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "ollama": Preset("http://localhost:11434/v1", None),
    "vllm": Preset("http://localhost:8000/v1", None),
    "llamacpp": Preset("http://localhost:8080/v1", None),
}


def _known_provider(name: str) -> str:
    if name.lower() not in (*PRESETS, OFFLINE, RECORDED):
        raise ValueError(
            f"choose one of {', '.join((*PRESETS, OFFLINE, RECORDED))}, or give a base_url"
        )
    return name.lower()


def _web_address(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/]+\S*", url, re.IGNORECASE):
        raise ValueError("must be an address such as http://127.0.0.1:8000/v1")
    return url


def _variable_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError("must be the name of a variable, such as MY_KEY; put the key in .env")
    return name


WebAddress = Annotated[Text, AfterValidator(_web_address)]


class ModelSettings(Typed):
    provider: Annotated[Text, AfterValidator(_known_provider)] | None = None
    base_url: WebAddress | None = None
    api_key_env: Annotated[Text, AfterValidator(_variable_name)] | None = None
    model: Text | None = None

    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    max_tokens: PositiveInt | None = None
    extra_body: dict[str, JsonValue] | None = None

    context: Annotated[int, Field(ge=4000)] = 64_000
    concurrency: PositiveInt = 8
    rpm: PositiveInt | None = None
    tpm: PositiveInt | None = None
    timeout: PositiveFloat = 600

    @property
    def offline(self) -> bool:
        return self.provider == OFFLINE or not (self.provider or self.base_url)

    @property
    def url(self) -> str:
        return self.base_url or PRESETS[self.provider or ""].base_url

    @property
    def key_variable(self) -> str | None:
        preset = PRESETS.get(self.provider or "")
        return self.api_key_env or (preset.api_key_env if preset else None)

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
        return base.model_copy(update=self.model_dump(exclude_unset=True))


class SettingsFile(Typed):
    version: Literal[1] = 1
    models: Annotated[
        dict[Literal["default", Role], ModelSettings],
        BeforeValidator(lambda models: lower_names(models or {})),
    ] = {}
    mirror: WebAddress = "https://github.com/kanripo"


Cast = Mapping[Role, ModelSettings]
"""The model that plays each role."""
