"""Effects and their pooling, against R's metafor."""

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kaoju
from pipeline.decision.effects import Statistics, from_interval, from_statistics
from pipeline.decision.models import Effect
from pipeline.decision.pooling import Estimate, pool
from tests.deciding import tampering
from tests.decision.r import numbers_from_r
from tests.studies import GAIN, MEANS, NO_INTERVAL, SMALL_GAIN, WITH_HELP, study

DATA = {
    "writing": "dat.bangertdrowns2004",
    "expectancy": "dat.raudenbush1985",
    "bcg": "escalc('RR', ai=tpos, bi=tneg, ci=cpos, di=cneg, data=dat.bcg)",
    "stroke": "escalc('SMD', m1i=m1i, sd1i=sd1i, n1i=n1i, m2i=m2i, sd2i=sd2i, n2i=n2i, data=dat.normand1999)",
    "lidocaine": "escalc('RD', ai=ai, n1i=n1i, ci=ci, n2i=n2i, data=dat.hine1989)",
}
TABLE = "study,yi,vi\n甲,0.42,0.011\n乙,-0.15,0.004\n丙,0.3,0.03\n"


@pytest.mark.parametrize("name", DATA)
def test_pooling_agrees_with_metafor_to_four_decimals(workspace, name):
    whole, *rests = numbers_from_r(f"""
        d <- {DATA[name]}; write.csv(d[c('yi', 'vi')], 'd.csv')
        show <- function(d) {{
            fit <- rma(d$yi, d$vi, test='knha', control=list(threshold=1e-10, maxiter=1000)); p <- predict(fit)
            say(fit$b, fit$ci.lb, fit$ci.ub, fit$tau2, fit$I2, p$pi.lb, p$pi.ub, fit$k)
        }}
        show(d); for (i in seq_len(nrow(d))) show(d[-i, ])""")
    ours = workspace.json("pool", "d.csv")
    for fit, theirs in zip([ours, *ours["leave_one_out"]], [whole, *rests], strict=True):
        figures = [
            fit["estimate"],
            *fit["ci"],
            fit["tau2"],
            fit["i2"],
            *fit["prediction"],
            fit["k"],
        ]
        assert figures == pytest.approx(theirs, abs=5e-5)
    assert (ours["tau2"] == 0) == (name == "lidocaine")


def test_effects_are_worked_out_as_metafor_does():
    theirs = numbers_from_r("""
        show <- function(e) say(e$yi, e$vi)
        show(escalc('SMD', m1i=74.5, sd1i=10.1, n1i=60, m2i=70.2, sd2i=9.8, n2i=58))
        show(escalc('SMD', m1i=-2.1 * sqrt(1/60 + 1/58), sd1i=1, n1i=60, m2i=0, sd2i=1, n2i=58))
        show(escalc('OR', ai=0, n1i=60, ci=7, n2i=58))""")
    said = [
        {
            "treated": {"n": 60, "mean": 74.5, "sd": 10.1},
            "control": {"n": 58, "mean": 70.2, "sd": 9.8},
        },
        {"treated": {"n": 60}, "control": {"n": 58}, "t": "−2.1"},
        {"treated": {"n": 60, "events": 0}, "control": {"n": 58, "events": 7}},
    ]
    for fields, expected in zip(said, theirs, strict=True):
        assert from_statistics(Statistics(clustered=False, **fields))[2:] == pytest.approx(expected)
        assert from_statistics(Statistics(clustered=True, **fields)) is None


def test_a_multilevel_t_gives_the_error_and_a_reversed_contrast_is_turned():
    multilevel = Statistics(clustered=True, smd="0.18", t="3")
    assert from_statistics(multilevel)[2:] == pytest.approx((0.18, 0.06**2))
    groups = {"clustered": False, "treated": {"n": 80}, "control": {"n": 53}}
    assert from_statistics(Statistics(**groups, t="-2.4", control_first=True)) == from_statistics(
        Statistics(**groups, t="2.4")
    )


@pytest.mark.parametrize(
    ("measure", "span", "expected"),
    [
        ("Hedges’ g", "95% CI", ("smd", 2, 0.5857)),
        ("Cohen's d", "90% CI", ("smd", 2, 0.8316)),
        ("Cohen's d", "90％的置信区间", ("smd", 2, 0.8316)),
        ("odds ratio", "", ("log_odds_ratio", 0.6931, 0.1251)),
        ("percent", "", None),
        ("grade points", "", None),
    ],
)
def test_an_interval_gives_an_effect_only_on_a_known_scale(measure, span, expected):
    found = from_interval(Effect(measure=measure, value="2", low="1", high="4"), span)
    assert (found and (found.scale, round(found.yi, 4), round(found.vi, 4))) == expected


@settings(max_examples=30)
@given(
    st.lists(st.builds(Estimate, st.floats(-3, 3), st.floats(0.001, 2)), min_size=2, max_size=6),
    st.floats(0.01, 100),
)
def test_neither_order_nor_unit_changes_a_pool(effects, unit):
    one, other = (
        pool(effects),
        pool([Estimate(yi * unit, vi * unit**2) for yi, vi in effects[::-1]]),
    )
    assert (other.estimate / unit, other.i2) == pytest.approx((one.estimate, one.i2), abs=1e-5)
    assert one.prediction[0] <= one.ci[0] <= one.estimate <= one.ci[1] <= one.prediction[1]


def test_a_table_reads_the_same_however_it_was_saved(workspace):
    workspace.write("clean.csv", TABLE)
    book = openpyxl.Workbook()
    for row in (
        ["效应量"],
        [],
        ["Study", "YI", "VI"],
        ["甲", 0.42, 0.011],
        ["乙", -0.15, 0.004],
        ["丙", "0.3", 0.03],
    ):
        book.active.append(row)
    book.save("表 1.xlsx")
    workspace.write(
        "a.csv",
        ("标题\n\n" + TABLE.replace(",", "\t").replace("yi", "ＹＩ"))
        .replace("\n", "\r\n")
        .encode("gb18030"),
    )
    workspace.write(
        "b.csv", "\ufeff" + TABLE.replace(",", ";").replace(".", ",").replace("-", "−") + ";;\n"
    )
    assert all(
        kaoju.pool(name) == kaoju.pool("clean.csv") for name in ("表 1.xlsx", "a.csv", "b.csv")
    )
    workspace.write("c.csv", TABLE + "丁,0.9,NA\n合计,1.2,0.3\n")
    assert (kaoju.pool("c.csv").k, kaoju.pool("c.csv").left_out) == (3, [5, 6])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a,b\n1,2\n", "columns yi, vi"),
        ("yi,vi\n1,2\n", "2 to 1,000"),
        (TABLE + "丁,1,0\n", "line 5: 'vi'"),
        (TABLE + "丁,inf,1\n", "not a number"),
    ],
)
def test_a_table_that_cannot_be_pooled_is_refused(workspace, text, said):
    workspace.write("bad.csv", text)
    assert said in workspace.fails("pool", "bad.csv")


def test_a_build_pools_one_effect_a_study_of_one_category_and_leaves_the_missing_missing(decision):
    decision.on(
        a=study("a", GAIN, SMALL_GAIN),
        b=study("b", MEANS),
        c=study("c", NO_INTERVAL),
        d=study("d", MEANS.replace("pupils", "classes")),
        e=study("e", GAIN, design="review"),
        f=study("f", WITH_HELP.replace("0.91", "0.91, 95% CI [0.51, 1.31]")),
    )
    (one,) = decision["pooled.json"]["pools"]
    assert [(m["finding"], m["basis"]) for m in one["members"]] == [
        ("a.md#1", "interval"),
        ("b.md#1", "means"),
    ]
    causes = {
        "a.md#2": "alone",
        "c.md#1": "no_statistics",
        "d.md#1": "clustered",
        "e.md#1": "review",
        "f.md#1": "alone",
    }
    assert decision["pooled.json"]["not_pooled"] == causes


def test_a_statistic_that_the_study_lacks_is_never_used(decision, provider):
    tampering(
        provider,
        "study_statistics",
        lambda reply: reply["statistics"][0].update(smd="0.42", se="0.0777"),
    )
    decision.on(a=study("a", GAIN), b=study("b", NO_INTERVAL))
    assert decision["pooled.json"] == {
        "version": 1,
        "pools": [],
        "not_pooled": {"a.md#1": "alone", "b.md#1": "unjudged"},
    }
