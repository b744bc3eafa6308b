"""The report's charts. Each number names its place in `result.json`, and is compared with it there."""

import json
from collections.abc import Iterator
from functools import reduce
from typing import Any, Literal

from pipeline.contracts.base import Model
from pipeline.contracts.errors import KaojuError
from pipeline.decision.files import RESULT
from pipeline.decision.result import DecisionResult

Place = tuple[str | int, ...]


class Shown(Model):
    text: str
    at: Place


class Chart(Model):
    kind: Literal["flow", "tally", "forest"]
    of: int = 0
    """Which pool."""
    rows: dict[str, list[Shown]] = {}
    left_out: Literal["no_search", "few_findings", "no_pool", "not_synthesised"] | None = None


def charts_of(result: DecisionResult) -> list[Chart]:
    charts = [_flow(result), _tally(result), *_forests(result)]
    check_charts(charts, b"".join(RESULT.encode(result)))
    return charts


def check_charts(charts: list[Chart], result_json: bytes) -> None:
    written = json.loads(result_json)
    for shown in (one for chart in charts for row in chart.rows.values() for one in row):
        value: Any = reduce(lambda part, step: part[step], shown.at, written)
        if abs(float(shown.text) - value) > 0.5001 * 10 ** -len(shown.text.partition(".")[2]):
            cause = f"a chart shows {shown.text}, where {'/'.join(map(str, shown.at))} is {value}"
            raise KaojuError(cause, "this is a fault of Kaoju's; please report it.", RESULT.name)


def _shown(value: float, *at: str | int, places: int = 2) -> Shown:
    return Shown(text=str(value) if isinstance(value, int) else f"{value:.{places}f}", at=at)


def _flow(result: DecisionResult) -> Chart:
    if not result.flow:
        return Chart(kind="flow", left_out="no_search")
    rows = {}
    for name, value in result.flow:
        if isinstance(value, int):
            rows[name] = [_shown(value, "flow", name)]
        elif isinstance(value, dict):
            rows |= {f"{name}.{part}": [_shown(n, "flow", name, part)] for part, n in value.items()}
    return Chart(kind="flow", rows=rows)


def _tally(result: DecisionResult) -> Chart:
    if result.tally is None:
        return Chart(kind="tally", left_out="not_synthesised")
    if len({finding.study for finding in result.final_verdict.findings if finding.quality}) < 2:
        return Chart(kind="tally", left_out="few_findings")
    rows = {
        category: [_shown(count, "tally", category, way) for way, count in counts.items()]
        for category, counts in result.tally.items()
    }
    return Chart(kind="tally", rows=rows)


def _forests(result: DecisionResult) -> Iterator[Chart]:
    if not (result.synthesis and result.synthesis.pools):
        yield Chart(kind="forest", left_out="no_pool" if result.synthesis else "not_synthesised")
        return

    def interval(ends: tuple[float, float], *at: str | int) -> list[Shown]:
        return [_shown(end, *at, side) for side, end in enumerate(ends)]

    for n, pool in enumerate(result.synthesis.pools):
        here, fit, rows = ("synthesis", "pools", n), pool.pooled, {}
        for m, one in enumerate(pool.members):
            weight = _shown(fit.weights[m], *here, "pooled", "weights", m, places=0)
            own = (*here, "members", m)
            rows[one.finding] = [_shown(one.yi, *own, "yi"), *interval(one.ci, *own, "ci"), weight]
        for m, rest in enumerate(fit.leave_one_out):
            at = (*here, "pooled", "leave_one_out", m)
            rows[f"without {m}"] = [
                _shown(rest.estimate, *at, "estimate"),
                *interval(rest.ci, *at, "ci"),
            ]
        whole = (*here, "pooled")
        rows["pooled"] = [_shown(fit.estimate, *whole, "estimate"), *interval(fit.ci, *whole, "ci")]
        rows["prediction"] = interval(fit.prediction, *whole, "prediction")
        rows["spread"] = [
            _shown(fit.k, *whole, "k"),
            _shown(fit.tau2, *whole, "tau2", places=3),
            _shown(fit.i2, *whole, "i2", places=0),
        ]
        yield Chart(kind="forest", of=n, rows=rows)
