"""Random-effects meta-analysis: τ² by REML, with the Knapp-Hartung interval, as R's metafor has them."""

import math
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from pipeline.contracts.base import Model
from pipeline.contracts.errors import KaojuError
from pipeline.decision.tables import read_table

MOST_ROWS = 1000
_LARGEST = 1e30
_GRID = [0.0, *(2.0**power for power in range(-24, 2))]
"""Shares of the effects' squared range, between which each peak of the likelihood is looked for."""

Interval = tuple[float, float]


class Estimate(NamedTuple):
    yi: float
    vi: float


class Fit(Model):
    k: int
    estimate: float
    se: float
    ci: Interval
    tau2: float
    i2: float
    """In per cent."""
    prediction: Interval
    """Where the true effect of a further study would lie."""


class Pooled(Fit):
    weights: list[float]
    """In per cent."""
    leave_one_out: list[Fit]
    """Empty for two studies."""


def pool(effects: Sequence[Estimate]) -> Pooled:
    whole = _fit(effects)
    weights = [1 / (vi + whole.tau2) for _, vi in effects]
    rests = ([*effects[:at], *effects[at + 1 :]] for at in range(len(effects)) if len(effects) > 2)
    shares = [100 * weight / math.fsum(weights) for weight in weights]
    return Pooled(**dict(whole), weights=shares, leave_one_out=[*map(_fit, rests)])


def _fit(effects: Sequence[Estimate]) -> Fit:
    import numpy as np
    from scipy import optimize, stats

    (y, v), k = np.array(effects).T, len(effects)

    def spread(tau2: float) -> tuple[float, float, float]:
        """The weighted mean, the weighted squares about it, and the sum of the weights."""
        w = 1 / (v + tau2)
        mean = w @ y / w.sum()
        return float(mean), float(w @ (y - mean) ** 2), float(w.sum())

    def slope(tau2: float) -> float:
        w, (mean, _, total) = 1 / (v + tau2), spread(tau2)
        return float(w**2 @ (y - mean) ** 2 - total + w @ w / total)

    def likelihood(tau2: float) -> float:
        _, squares, total = spread(tau2)
        return float(-np.log(v + tau2).sum() - math.log(total) - squares)

    grid = [(tau2 := share * float(np.ptp(y)) ** 2, slope(tau2)) for share in _GRID]
    falls = ((low, high) for (low, up), (high, down) in pairwise(grid) if up > 0 >= down)
    tau2 = max(
        [0.0, *(optimize.brentq(slope, a, b, xtol=b * 1e-12) for a, b in falls)], key=likelihood
    )

    mean, squares, total = spread(tau2)
    se, t, w = math.sqrt(squares / (k - 1) / total), float(stats.t.ppf(0.975, k - 1)), 1 / v
    typical = float((k - 1) * w.sum() / (w @ (w.sum() - w)))
    reach = t * math.sqrt(se**2 + tau2)
    return Fit(
        k=k,
        estimate=mean,
        se=se,
        ci=(mean - t * se, mean + t * se),
        tau2=tau2,
        i2=100 * tau2 / (tau2 + typical),
        prediction=(mean - reach, mean + reach),
    )


class PooledTable(Pooled):
    studies: list[str]
    """By the column `study`, or else by their rows."""
    left_out: list[int]
    """The rows that lack a figure."""


def pool_table(file: Path) -> PooledTable:
    effects, names, left_out = list[Estimate](), list[str](), list[int]()
    for row in read_table(file, ["yi", "vi"], also=["study"]):
        yi, vi = row.number("yi"), row.number("vi")
        if yi is None or vi is None or row.summary:
            left_out.append(row.line)
        elif not (1 / _LARGEST < vi < _LARGEST and abs(yi) < _LARGEST):
            raise row.fault(
                "'vi' must be above 0, and no figure absurdly large",
                "give the square of the standard error.",
            )
        else:
            effects.append(Estimate(yi, vi))
            names.append(row.text("study") or f"row {row.line}")
    if not 2 <= len(effects) <= MOST_ROWS:
        cause = f"pooling takes 2 to {MOST_ROWS:,} effects, and the table has {len(effects):,}"
        raise KaojuError(cause, "give one row for each study, with both yi and vi.", file)
    return PooledTable(**dict(pool(effects)), studies=names, left_out=left_out)
