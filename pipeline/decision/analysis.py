"""A pilot's own data: checked against its design, and analysed as planned. Only sums over groups leave here."""

import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from pipeline.contracts.base import Model
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import sha256_of
from pipeline.decision.design import (
    ALPHA,
    LEAST_CLUSTERS,
    LEAST_PEOPLE,
    Design,
    SampleSize,
    sample_size,
)
from pipeline.decision.effects import unbiased
from pipeline.decision.pooling import Interval
from pipeline.decision.tables import Row, read_table

_TREATED = {
    "1",
    "true",
    "yes",
    "t",
    "treated",
    "treatment",
    "intervention",
    "experimental",
    "实验组",
    "干预组",
    "试点组",
    "处理组",
}
_CONTROL = {"0", "false", "no", "c", "control", "comparison", "对照组", "控制组"}
FEW_CLUSTERS, MUCH_LOSS, FAR_APART = 20, 0.2, 0.25
_NOTHING = 1e-9
"""Beside the outcome's own spread."""

Caution = Literal["underpowered", "few_clusters", "attrition", "baseline", "not_randomised"]


class Person(NamedTuple):
    is_treated: bool
    post: float
    pre: float
    cluster: str


class Arm(Model):
    people: int
    clusters: int | None
    incomplete: int
    mean: float
    sd: float


class Analysis(Model):
    version: Literal[1] = 1
    design: Design
    planned: SampleSize
    data_sha256: str
    simulated: bool
    treated: Arm
    control: Arm
    estimate: float
    se: float
    ci: Interval
    df: int
    p: float
    g: float
    """The estimate over the groups' pooled standard deviation at the end, with Hedges' correction."""
    g_ci: Interval
    cautions: list[Caution]


def analyse(design: Design, file: Path, *, simulated: bool) -> Analysis:
    people, incomplete = _people(design, file)
    treated, control = (
        _arm([p for p in people if p.is_treated == side], incomplete.count(side), design, file)
        for side in (True, False)
    )
    df = treated.people + control.people - 2
    sd = (sum((arm.people - 1) * arm.sd**2 for arm in (treated, control)) / df) ** 0.5
    estimate, se, ci, degrees, p = _regression(people, design, sd, file)
    scale, planned = unbiased(df) / sd, sample_size(design)
    return Analysis(
        design=design,
        planned=planned,
        data_sha256=sha256_of(file),
        simulated=simulated,
        treated=treated,
        control=control,
        estimate=estimate,
        se=se,
        ci=ci,
        df=degrees,
        p=p,
        g=estimate * scale,
        g_ci=(ci[0] * scale, ci[1] * scale),
        cautions=[*_cautions(design, planned, people, (treated, control))],
    )


def _people(design: Design, file: Path) -> tuple[list[Person], list[bool]]:
    """Those with all their figures, and the group of each of the rest."""
    columns, has_pre = design.columns, design.kind != "two_groups"
    needed = [
        columns.group,
        columns.post,
        *[columns.pre] * has_pre,
        *[columns.cluster] * bool(design.cluster_size),
    ]
    rows = [
        row
        for row in read_table(file, needed)
        if not (row.summary and row.text(columns.group) in (None, row.summary))
    ]
    if doubtful := next((row for row in rows if row.summary), None):
        remedy = "delete it; or, if it is a person's, put another column first."
        raise doubtful.fault("this row has a group, but calls itself a total or a mean", remedy)
    people, incomplete, groups = [], [], dict[str, bool]()
    for row, is_treated in zip(rows, _groups(rows, design), strict=True):
        post, pre = row.number(columns.post), row.number(columns.pre) if has_pre else 0
        cluster = (row.text(columns.cluster) or "").casefold()
        if design.cluster_size and not cluster:
            raise row.fault(f"'{columns.cluster}' is empty", "name each person's class or site.")
        if cluster and groups.setdefault(cluster, is_treated) != is_treated:
            cause = (
                "one cluster has people of both groups, though the design assigns whole clusters"
            )
            raise row.fault(cause, "give each cluster a name of its own, or correct the design.")
        if post is None or pre is None:
            incomplete.append(is_treated)
        else:
            people.append(Person(is_treated, post, pre, cluster))
    return people, incomplete


def _groups(rows: Sequence[Row], design: Design) -> Iterator[bool]:
    column, others = design.columns.group, set[str]()
    for row in rows:
        label = (row.text(column) or "").casefold()
        is_treated = label == design.treated.casefold() if design.treated else label in _TREATED
        others |= set() if is_treated else {label}
        if not label or (len(others) > 1 if design.treated else not others <= _CONTROL):
            remedy = "use 1 and 0, or two labels of which the design's 'treated' names one."
            raise row.fault(f"'{column}' names neither of two groups", remedy)
        yield is_treated


def _arm(people: Sequence[Person], incomplete: int, design: Design, file: Path) -> Arm:
    clusters = len({person.cluster for person in people}) if design.cluster_size else None
    if len(people) < LEAST_PEOPLE:
        cause = f"a group has only {len(people)} people with all their figures, so nothing can be estimated"
        raise KaojuError(cause, f"each of the two groups needs at least {LEAST_PEOPLE}.", file)
    if clusters and clusters < LEAST_CLUSTERS:
        cause = "a group is a single cluster, so the effect cannot be told from that cluster's own"
        raise KaojuError(cause, f"each group needs at least {LEAST_CLUSTERS}.", file)
    scores = [person.post for person in people]
    mean, sd = statistics.fmean(scores), statistics.stdev(scores)
    return Arm(people=len(people), clusters=clusters, incomplete=incomplete, mean=mean, sd=sd)


def _regression(
    people: Sequence[Person], design: Design, sd: float, file: Path
) -> tuple[float, float, Interval, int, float]:
    """With the same people at both times, a difference in differences is that of their changes."""
    import numpy as np
    from statsmodels.regression.linear_model import OLS

    group, post, pre = np.array([person[:3] for person in people], dtype=float).T
    x = np.column_stack(
        [np.ones_like(group), group, *[pre - pre.mean()] * (design.kind == "ancova")]
    )
    clusters = np.unique([person.cluster for person in people], return_inverse=True)[1]
    errors = (
        {"cov_type": "cluster", "cov_kwds": {"groups": clusters}} if design.cluster_size else {}
    )
    is_singular = not sd or np.linalg.matrix_rank(x) < x.shape[1]
    fit = (
        None
        if is_singular
        else OLS(post - pre * (design.kind == "did"), x).fit(use_t=True, **errors)
    )
    if not (fit and fit.cov_params()[1, 1] > (_NOTHING * sd) ** 2):
        cause = "the design is singular: the scores do not vary within the groups, or one column repeats another"
        raise KaojuError(cause, "check the columns. No estimate can be given.", file)
    low, high = map(float, fit.conf_int(ALPHA)[1])
    df = int(clusters.max() if design.cluster_size else fit.df_resid)
    return float(fit.params[1]), float(fit.bse[1]), (low, high), df, float(fit.pvalues[1])


def _cautions(
    design: Design, planned: SampleSize, people: Sequence[Person], arms: Sequence[Arm]
) -> Iterator[Caution]:
    if any(
        arm.people < planned.people or (arm.clusters or 0) < (planned.clusters or 0) for arm in arms
    ):
        yield "underpowered"
    if design.cluster_size and sum(arm.clusters or 0 for arm in arms) < FEW_CLUSTERS:
        yield "few_clusters"
    if any(arm.incomplete > MUCH_LOSS * (arm.people + arm.incomplete) for arm in arms):
        yield "attrition"
    one, other = (
        statistics.fmean(p.pre for p in people if p.is_treated == side) for side in (True, False)
    )
    if abs(one - other) > FAR_APART * statistics.stdev(person.pre for person in people):
        yield "baseline"
    if not design.randomised:
        yield "not_randomised"
