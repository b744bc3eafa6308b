"""From a verdict to a design, a pilot's data and the next verdict; correcting, and sharing studies."""

import hashlib
import zipfile
from pathlib import Path

import pytest

import kaoju
from kaoju import KaojuError
from pipeline.decision.analysis import analyse
from pipeline.decision.design import Design, sample_size
from pipeline.decision.snapshots import known_studies
from tests.deciding import FOLDER, TWO_TRIALS
from tests.decision.r import numbers_from_r
from tests.studies import GAIN, HARM, QUESTION, pupils, study

OTHER_TOOL = HARM.replace("pupils", "users of another tool")
DESIGN = [
    "--gap",
    "g1",
    "--outcome",
    "期末考试",
    "--kind",
    "ancova",
    "--effect",
    "0.5",
    "--randomised",
]


def design(**fields):
    return Design(gap="G1", outcome="x", **{"effect": 0.5} | fields)


@pytest.mark.parametrize("clustered", [False, True])
def test_the_analyses_agree_with_r(tmp_path, clustered):
    formulas = {"two_groups": "post ~ t", "ancova": "post ~ t + pre", "did": "I(post - pre) ~ t"}
    errors = (
        ("vcovCL(m, ~cluster, type='HC1')", "15") if clustered else ("vcov(m)", "m$df.residual")
    )
    file, fits = (
        pupils(tmp_path / "d.csv"),
        "".join(f"show(lm({formula}, d));" for formula in formulas.values()),
    )
    *theirs, (interaction,) = numbers_from_r(f"""
        d <- read.csv('{file}'); d$t <- rep(rep(0:1, each=15), 8)
        show <- function(m) {{
            b <- coef(m)[2]; se <- sqrt({errors[0]}[2, 2]); df <- {errors[1]}
            say(b, se, b + c(-1, 1) * qt(0.975, df) * se, df, 2 * pt(-abs(b / se), df))
        }}
        {fits} say(coef(lm(c(d$pre, d$post) ~ rep(d$t, 2) * rep(0:1, each=nrow(d))))[4])""")
    clusters = {"cluster_size": 15, "icc": 0.1} if clustered else {}
    for kind, expected in zip(formulas, theirs, strict=True):
        it = analyse(design(kind=kind, **clusters), file, simulated=True)
        assert [it.estimate, it.se, *it.ci, it.df, it.p] == pytest.approx(expected, abs=1e-6)
    assert it.estimate == pytest.approx(interaction)


def test_sample_sizes_agree_with_r():
    ((plain, adjusted, changes, classes),) = numbers_from_r("""
        n <- function(variance) ceiling(power.t.test(delta=0.3, sd=sqrt(variance), power=0.8, strict=TRUE)$n)
        say(n(1), n(1 - 0.7^2), n(2 * (1 - 0.7)), n(0.1 + 0.9 / 25))""")
    sizes = [
        sample_size(design(effect=0.3, kind=kind, correlation=0.7)).people
        for kind in ("two_groups", "ancova", "did")
    ]
    assert sizes == [plain, adjusted, changes]
    assert sample_size(design(effect=0.3, cluster_size=25, icc=0.1)).clusters == classes


@pytest.mark.parametrize(
    ("row", "fields", "said"),
    [
        (
            lambda n: f"{n % 2},{n % 2},{n},{n * n % 7}",
            {"kind": "did", "cluster_size": 10, "icc": 0.1},
            "single cluster",
        ),
        (lambda n: f"{n % 2},a,{n if n % 2 else ''},{n}", {"kind": "did"}, "only 0 people"),
        (lambda n: f"{n % 2},a,{n},{n + n % 2}", {"kind": "did"}, "singular"),
        (lambda n: f"{n % 2},a,{n % 2},{n * n % 7}", {"kind": "ancova"}, "singular"),
        (lambda n: f"1,a,{n},{n}", {}, "only 0 people"),
        (lambda n: f"{n % 2},{n % 5},{n},{n}", {"cluster_size": 4, "icc": 0.1}, "both groups"),
        (lambda n: f"王小明{n},a,{n},{n}", {}, "line 2: 'group' names neither"),
        (lambda n: f"{n % 2},a,{n},王小明", {}, "line 2: 'post' is not a number"),
    ],
)
def test_data_that_cannot_answer_the_design_get_a_refusal_and_no_number(
    tmp_path, row, fields, said
):
    (file := tmp_path / "d.csv").write_text(
        "\n".join(["group,cluster,pre,post", *map(row, range(20))]), "utf-8"
    )
    with pytest.raises(KaojuError, match=said) as refusal:
        analyse(design(**fields), file, simulated=False)
    assert "王小明" not in str(refusal.value)


def test_a_pilot_needs_a_gap_gives_a_second_verdict_and_no_row_of_it_goes_anywhere(
    decision, provider
):
    workspace, first = decision.workspace, decision.on(a=study("a", GAIN))
    assert first["verdict"] == "PILOT"
    assert "kaoju design" in workspace.fails("analyse", "tutor", pupils(f"{FOLDER}/_成绩.csv"))
    for gap in ([], ["--gap", "G9"]):
        assert "G1: The test double" in workspace.fails("design", "tutor", *gap, *DESIGN[2:])
    assert not Path(FOLDER, "design.yaml").exists()
    assert workspace.json("design", "tutor", *DESIGN)["size"]["people"] == 49
    assert (
        "underpowered"
        in workspace.ok("analyse", "tutor", pupils("few.csv", classes=1), "--simulated").out
    )

    provider.take_counts()
    assert (
        workspace.json("analyse", "tutor", f"{FOLDER}/_成绩.csv", "--simulated")["analysis"][
            "cautions"
        ]
        == []
    )
    assert "a study already" in workspace.fails(
        "analyse", "tutor", f"{FOLDER}/_成绩.csv", "--as", "again"
    )
    second = decision.on()
    assert (second["verdict"], second["simulated"]) == ("ADOPT", ["pilot.txt"])
    assert not provider.of_kind("study_screen") + provider.of_kind("study_extract")
    changed = workspace.ok("diff", "tutor").out
    assert all(
        words in changed
        for words in ("PILOT -> ADOPT", "simulated data: none -> pilot.txt", "+ pilot.txt#1")
    )
    assert "failed -> passed (Enough independent studies" in changed
    assert decision["pooled.json"]["not_pooled"]["pilot.txt#1"] == "made_up"

    workspace.ok("pack", "tutor", "-o", "tutor.zip")
    assert workspace.json("replay", "tutor.zip")["reproduced"]
    with zipfile.ZipFile("tutor.zip") as package:
        left = [
            *map(package.read, package.namelist()),
            *(r.text.encode() for r in provider.requests),
        ]
    assert not any(
        private.encode() in content for content in left for private in ("王小明", "ID-1-", "七年级")
    )

    graph = Path("outputs/tutor/evidence_graph.json").read_bytes()
    assert first["revision"] != second["revision"] == hashlib.sha256(graph).hexdigest()
    workspace.ok("gc", "--superseded")
    assert first["revision"][:12] in workspace.ok("log", "outputs/tutor/evidence_graph.json").out


def test_the_finding_that_a_rejection_hangs_on_is_classed_again_and_a_correction_lasts(
    decision, provider
):
    workspace = decision.workspace
    assert decision.on(**TWO_TRIALS, c=study("c", OTHER_TOOL))["verdict"] == "REJECT"
    (hinge,) = decision["hinges.json"]["findings"]
    assert {
        "trait": "directness",
        "to": "indirect",
        "verdict": hinge["verdict_by_second"],
    } in hinge["turns"]
    assert (
        f"hangs on c.md#1; a second model's classing would give {hinge['verdict_by_second']}"
        in decision.result.out
    )
    assert "REJECT" not in provider.of_kind("finding_recheck")[0].text

    assert "category" in workspace.fails(
        "correct", "tutor", "c.md#1", "--category", "luck", "--reason", "x"
    )
    workspace.ok("correct", "tutor", "C.md#1", "--directness", "Indirect", "--reason", "别的工具")
    assert decision.on()["verdict"] == hinge["verdict_by_second"] != "REJECT"
    workspace.forget_everything()
    (finding,) = (
        f for f in decision.on(c=study("c", GAIN, OTHER_TOOL))["findings"] if f.get("corrected")
    )
    assert (finding["id"], finding["directness"]) == ("c.md#2", "indirect")


@pytest.mark.parametrize("question", [QUESTION, "Should our college adopt an automated tutor?"])
def test_studies_are_imported_with_their_findings_and_audits_and_without_their_meaning(
    decision, provider, question
):
    workspace, theirs = decision.workspace, decision.on(**TWO_TRIALS)
    workspace.ok("new", "college", "--idea", question, "--domain", "education")
    assert workspace.json("import", "college", "tutor")["revision"] == theirs["revision"]
    workspace.use(
        provider, **{role: {"model": "another"} for role in ("llm1", "llm2", "planner", "auditor")}
    )
    provider.take_counts()
    workspace.ok("build", "college")
    assert not [r for r in provider.requests if r.kind.startswith("study_")]

    overlap = workspace.json("compare", "college", "tutor")
    is_same = question == QUESTION
    assert overlap["verdicts"] == ["ADOPT" if is_same else "PILOT", "ADOPT"]
    assert [one["agreed"] for one in overlap["studies"]] == [is_same] * 2
    assert (
        is_same
        or "college: positive, learning, indirect"
        in workspace.ok("compare", "college", "tutor").out
    )
    assert "not up to date" in workspace.fails("import", "college", "tutor")


def test_a_total_is_passed_over_and_one_that_may_be_a_person_is_refused(tmp_path):
    rows = "name,group,post\n" + "".join(f"p{n},{n % 2},{60 + n * 7 % 11}\n" for n in range(12))
    (file := tmp_path / "d.csv").write_text(rows + "合计,,780\n", "utf-8")
    assert analyse(design(), file, simulated=True).treated.people == 6
    file.write_text(rows + "Mean,1,65\n", "utf-8")
    with pytest.raises(KaojuError, match="calls itself a total"):
        analyse(design(), file, simulated=True)


def test_the_last_analysis_of_a_pilot_holds(decision):
    workspace, data = decision.workspace, pupils("d.csv")
    decision.on(a=study("a", GAIN))
    for category in ("process", "learning", "process"):
        workspace.ok("design", "tutor", *DESIGN)
        workspace.save(
            f"{FOLDER}/design.yaml",
            workspace.load(f"{FOLDER}/design.yaml") | {"category": category},
        )
        workspace.ok("analyse", "tutor", data)
        folder = kaoju.Workspace(".").project("tutor")._folder
        assert [
            one.findings[0].category for _, one in known_studies(folder.snapshots).values()
        ] == [category]


def test_a_pilots_columns_may_have_their_chinese_names(tmp_path):
    rows = "".join(f"{n % 2},{50 + n % 5},{60 + n * 7 % 11}\n" for n in range(12))
    estimates = set()
    for header in ("group,pre,post", "組別,前测,后测"):
        (file := tmp_path / "d.csv").write_text(f"{header}\n{rows}", "utf-8")
        estimates.add(analyse(design(kind="ancova"), file, simulated=True).estimate)
    assert len(estimates) == 1
