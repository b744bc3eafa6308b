"""Turn the statistics that a study reports into an effect on a common scale. What is missing stays missing."""

import math
import re
from statistics import NormalDist
from typing import Literal, NamedTuple

from pipeline.contracts.base import Model
from pipeline.decision.models import Effect, Figure

Scale = Literal["smd", "log_odds_ratio", "log_risk_ratio"]
Basis = Literal["interval", "standard_error", "means", "t", "sizes", "counts"]

_SCALES: dict[Scale, str] = {
    "smd": r"^[dg]$|hedges|cohen.{0,3} ?d\b|\bsmd\b|standardi[sz]ed mean|^effect size \(?[dg]\)?$|标准化均",
    "log_odds_ratio": r"^a?or$|^(adjusted )?odds ratio|比值比|优势比",
    "log_risk_ratio": r"^a?rr$|^(adjusted )?(risk ratio|relative risk$)|相对危险度",
}
_LEVEL = re.compile(
    r"(?i)(?<![\d.])([5-9]\d(?:\.\d)?) ?[%％][ -]?的?(?:BCa )?(?:C\.?I|confidence|置信|可信)"
)


class Group(Model):
    n: Figure | None = None
    mean: Figure | None = None
    sd: Figure | None = None
    events: Figure | None = None


class Statistics(Model):
    """As the study gives them."""

    clustered: bool
    treated: Group = Group()
    control: Group = Group()
    t: Figure | None = None
    smd: Figure | None = None
    se: Figure | None = None
    control_first: bool = False
    """Whether `t` and `smd` are above 0 where the control group is the higher."""

    @property
    def figures(self) -> list[str]:
        groups = (*dict(self.treated).values(), *dict(self.control).values())
        return [*filter(None, (*groups, self.t, self.smd, self.se))]


class Converted(NamedTuple):
    scale: Scale
    basis: Basis
    yi: float
    vi: float


def scale_of(effect: Effect) -> Scale | None:
    return next(
        (s for s, names in _SCALES.items() if re.search(names, effect.measure.casefold())), None
    )


def from_interval(effect: Effect | None, span: str) -> Converted | None:
    """The interval is taken for 95%, unless its sentence says otherwise."""
    if not (effect and effect.low and effect.high and (scale := scale_of(effect))):
        return None
    value, low, high = map(float, (effect.value, effect.low, effect.high))
    levels = set(_LEVEL.findall(span)) or {"95"}
    if low >= high or len(levels) > 1 or (scale != "smd" and low <= 0):
        return None
    if scale != "smd":
        value, low, high = map(math.log, (value, low, high))
    z = NormalDist().inv_cdf(0.5 + float(levels.pop()) / 200)
    return Converted(scale, "interval", value, ((high - low) / (2 * z)) ** 2)


def from_statistics(said: Statistics) -> Converted | None:
    """Where classes were assigned, a count of pupils would overstate the precision, and is not used."""
    sign = -1 if said.control_first else 1
    size, t = sign * float(said.smd or 0), sign * float(said.t or 0)
    if said.smd and said.se and float(said.se) > 0:
        return Converted("smd", "standard_error", size, float(said.se) ** 2)
    one, other = said.treated, said.control
    n1, n2 = float(one.n or 0), float(other.n or 0)
    if said.clustered or min(n1, n2) < 2:
        return Converted("smd", "t", size, (size / t) ** 2) if size and t else None

    def smd(basis: Basis, g: float) -> Converted:
        return Converted("smd", basis, g, 1 / n1 + 1 / n2 + g**2 / (2 * (n1 + n2)))

    df, sd1, sd2 = n1 + n2 - 2, float(one.sd or 0), float(other.sd or 0)
    if one.mean and other.mean and min(sd1, sd2) > 0:
        sd = math.sqrt(((n1 - 1) * sd1**2 + (n2 - 1) * sd2**2) / df)
        return smd("means", unbiased(df) * (float(one.mean) - float(other.mean)) / sd)
    if said.t:
        return smd("t", unbiased(df) * t * math.sqrt(1 / n1 + 1 / n2))
    if said.smd:
        return smd("sizes", size)
    return (
        _odds(float(one.events), n1, float(other.events), n2)
        if one.events and other.events
        else None
    )


def unbiased(df: float) -> float:
    """Hedges' factor, from d to g."""
    return math.exp(math.lgamma(df / 2) - math.lgamma((df - 1) / 2)) / math.sqrt(df / 2)


def _odds(events: float, n1: float, other_events: float, n2: float) -> Converted | None:
    cells = [events, n1 - events, other_events, n2 - other_events]
    if min(cells) < 0 or not all(cell.is_integer() for cell in cells):
        return None
    a, b, c, d = (cell + 0.5 * (0 in cells) for cell in cells)
    return Converted(
        "log_odds_ratio", "counts", math.log(a * d / (b * c)), 1 / a + 1 / b + 1 / c + 1 / d
    )
