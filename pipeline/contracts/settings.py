"""`kaoju.yaml`: which model plays each role, and within what limits."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, Self, get_args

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
from pipeline.contracts.presets import ALIASES, PRESETS, Preset

Role = Literal[
    "planner", "llm1", "llm2", "llm3", "writer", "editor", "skeptic", "auditor", "corrector"
]
ROLES: tuple[Role, ...] = get_args(Role)

OFFLINE = "offline"
RELAY = "relay"
RECORDED = "recorded"
"""A model that answers from the cache alone, as in a replayed package."""


_PARAMETERS = ("temperature", "max_tokens", "thinking", "extra_body")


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


class SettingsFile(Typed):
    version: Literal[1] = 1
    models: Annotated[
        dict[Literal["default", Role], ModelSettings],
        BeforeValidator(lambda models: lower_names(models or {})),
    ] = {}
    budget: PositiveInt = 20_000_000
    mirror: WebAddress = "https://github.com/kanripo"


Cast = Mapping[Role, ModelSettings]
"""The model that plays each role."""
