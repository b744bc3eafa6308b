"""What earlier releases stored and offered keeps working, and a later one costs its users nothing."""

import hashlib
import io
import json
import re
import shutil
import tarfile
import zipfile
from pathlib import Path

import docx
import pytest

from pipeline.cli.reference import reference
from tests.later import CHANGES, LaterKaoju
from tests.packages import entries, repack
from tests.workspace import ROOT, SHARED, Workspace, doit, spawn

RELEASES = sorted(folder for folder in (SHARED / "released").glob("*") if folder.is_dir())
PACKAGES = [package for release in RELEASES for package in sorted(release.glob("*.zip"))]
FIRST_RELEASE = SHARED / "released/6736347"

RAIN_DRAFT = "outputs/rain/4_first_draft.md"
RAIN_DOCX = "outputs/rain/5_final_manuscript.docx"
RAIN_LOCK = Path("data/projects/rain/kaoju.lock")

pytestmark = pytest.mark.skipif(
    not RELEASES, reason="needs what the releases stored, which is not part of this repository"
)
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


@pytest.fixture
def release():
    return FIRST_RELEASE


@pytest.fixture
def released(release, tmp_path, monkeypatch, capsys, provider):
    """A release's workspace, with its models at the test double."""
    folder = tmp_path / "旧 工作区"
    with tarfile.open(release / "workspace.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    monkeypatch.chdir(folder)
    workspace = Workspace(folder, capsys)
    settings = re.sub(r"http://[\d.:]+/v1", provider.url, workspace.read("kaoju.yaml"))
    workspace.write("kaoju.yaml", settings)
    return workspace


@pytest.fixture
def later(tmp_path):
    return LaterKaoju(tmp_path / "later")


@pytest.fixture(scope="module")
def much_later(tmp_path_factory):
    kaoju = LaterKaoju(tmp_path_factory.mktemp("much_later"))
    for change in CHANGES:
        change(kaoju)
    return kaoju


def what_was_read(snapshot):
    """The proposal, the corpus, the outline, the draft, and the files of a decision."""
    wanted = r"[^/]+/([1-4]_[^/]*\.(md|yaml|jsonl?)|5_abstracts.yaml|frame.json|\w+_verdict.json)"
    return {name: data for name, data in snapshot.items() if re.fullmatch(wanted, name)}


def test_a_paper_of_the_first_release_is_patched_revised_and_merged(released, provider):
    returned = docx.Document(RAIN_DOCX)
    next(p for p in returned.paragraphs if p.style.name == "Body Text").add_run("导师添的话。")
    returned.save("returned.docx")
    draft = released.read(RAIN_DRAFT)
    released.append("outputs/rain/1_research_proposal.md", "\n添一句。\n")
    released.ok("build", "rain")
    assert provider.take_counts() == {"outline_patch": 1}
    assert released.read(RAIN_DRAFT) == draft

    released.ok("revise", "rain", "第一章再作申说", "--yes")
    released.ok("build", "rain")
    assert released.json("merge", "rain", "returned.docx")["changes"] == 1
    released.ok("build", "rain")
    assert "导师添的话。" in released.ok("diff", "rain").out
    released.ok("pack", "rain", "-o", "rain.zip")
    assert released.json("replay", "rain.zip", "--into", "opened")["reproduced"]


@each_release
@pytest.mark.parametrize("lost", [[], ["cache/state"]])
def test_a_workspace_opens_with_nothing_to_do(released, provider, lost):
    for folder in lost:
        shutil.rmtree(folder)
    before = released.snapshot()
    assert all(status["up_to_date"] for status in released.json("status"))
    assert released.ok("build").ran == []
    assert ".  " not in doit().stdout
    for project in Path("data/projects").iterdir():
        assert (project / "kaoju.lock").exists()
        assert "Everything holds" in released.ok("verify", project.name).out
    assert released.snapshot() == before
    assert not provider.requests


@each_release
def test_a_workspace_is_built_again_from_its_replies_alone(released, provider):
    before = what_was_read(released.snapshot())
    shutil.rmtree("outputs")
    released.ok("build")
    assert what_was_read(released.snapshot()) == before
    assert not provider.requests


@pytest.mark.parametrize("package", PACKAGES, ids=lambda p: f"{p.parent.name}-{p.stem}")
def test_a_package_replays(workspace, package):
    result = workspace.ok("replay", package, "--into", "opened", "--json")
    assert json.loads(result.out)["outcome"] in ("identical", "verified")


@each_release
def test_every_command_option_and_task_is_still_offered(released, release):
    def offered(page):
        sections = re.findall(r"(?ms)^## `?(kaoju[a-z ]*[a-z])(.*?)(?=^## |\Z)", page)
        return {
            (command, word)
            for command, text in sections
            for word in ("", *re.findall(r"(?<=`|\s)--?[a-z][a-z-]*", text))
        }

    then = offered(released.read(release / "commands.md"))
    assert len(then) > 50
    assert then <= offered(reference())
    tasks = set(released.read(release / "tasks.txt").split())
    assert tasks <= set(doit("list", "--quiet").stdout.split())


def test_receipts_that_name_python_paths_are_read_as_they_are(released):
    assert "made by manuscript" in released.ok("why", RAIN_DOCX).out
    assert released.json("trace", "rain", "pb:KR1e0122_SBCK_003-6a")["exchanges"]
    released.ok("pack", "rain", "-o", "rain.zip")
    assert released.json("replay", "rain.zip", "--into", "opened")["outcome"] == "verified"


def test_a_step_that_runs_again_takes_its_fixed_id_beside_the_old_receipts(released, provider):
    released.append("data/projects/rain/project.yaml", "toc: true\n")
    assert released.ok("build").ran == ["manuscript", "checklist", "report", "provenance"]
    receipts = {file.stem for file in Path("outputs/rain/_processed_data/receipts").iterdir()}
    assert {"manuscript", "screening.screen"} <= receipts
    assert "typesetting.typeset" not in receipts
    assert released.ok("build").ran == []
    released.ok("verify", "rain")
    assert not provider.requests


def test_a_context_that_only_the_old_state_recorded_still_counts(released):
    released.replace("kaoju.yaml", "model: llm3", "model: llm3, context: 8000")
    stale = [t for t in released.json("status", "rain")[0]["tasks"] if t["state"] == "stale"]
    assert [(t["task"], t["reasons"]) for t in stale] == [
        ("arbitrate", ["the model of llm3 changed"])
    ]


@pytest.mark.parametrize("change", CHANGES, ids=lambda change: change.__name__)
def test_a_change_of_ours_rebuilds_nothing(released, later, provider, change):
    change(later)
    before = released.snapshot()
    assert later.ok("build").ran == []
    shutil.rmtree("cache/state")
    assert later.ok("build").ran == []
    assert "Everything holds" in later.ok("verify", "rain").out
    assert released.snapshot() == before
    assert not provider.requests


@pytest.mark.slow
def test_after_all_those_changes_lost_outputs_come_back_as_they_were(
    released, much_later, provider
):
    before = what_was_read(released.snapshot())
    shutil.rmtree("outputs")
    much_later.ok("build")
    after = what_was_read(released.snapshot())
    assert [name for name in before if after[name] != before[name]] == ["rain/3_claims.yaml"]
    assert after["rain/3_claims.yaml"].replace(b"remark: ''\n", b"") == before["rain/3_claims.yaml"]
    assert not provider.requests


@pytest.mark.parametrize("package", sorted(FIRST_RELEASE.glob("*.zip")), ids=lambda p: p.stem)
@pytest.mark.slow
def test_after_all_those_changes_a_package_is_verified(workspace, much_later, package):
    result = much_later.ok("replay", package, "--into", "opened")
    assert "is reproduced: verified" in result.out
    assert re.search(r"Differs: outputs/\w+/report.html", result.out)
    assert ("5_final_manuscript.docx\n" in result.out) == (package.stem != "tutor")


def test_a_book_added_under_edition_1_costs_only_its_own_pages(released, much_later, provider):
    text = "#+TITLE: 新書\n<pb:KR3j0999_WYG_001-1a>學而時習之<pb:KR3j0999_WYG_001-1b>有朋自遠方來"
    released.write("data/kanripo_repos/KR3j0999/KR3j0999_001.txt", text)
    released.replace("data/projects/rain/project.yaml", "KR2m0044]", "KR2m0044, KR3j0999]")
    much_later.ok("build", "rain", "--until", "corpus")
    screening = provider.of_kind("screen")
    assert {page for request in screening for page, _ in request.pairs} == {
        "學而時習之",
        "有朋自遠方來",
    }
    assert len(screening) == 2
    assert all("只输出" in request.messages[0]["content"] for request in screening)
    assert set(provider.take_counts()) <= {"screen", "arbitrate"}


def test_a_prompt_changed_without_keeping_the_old_one_is_never_paid_for(released, later, provider):
    later.edit("prompts/screen.md", "只输出", "仅输出")
    assert later.ok("build").ran == []
    shutil.rmtree("outputs")
    assert "not the file that edition 1 was released with" in later.kaoju("build", "rain").err
    assert not provider.requests


@pytest.mark.slow
def test_in_a_checkout_only_the_prompts_that_a_person_changed_are_theirs(released, provider):
    checkout = LaterKaoju(released.folder)
    checkout.reword_screening()
    checkout.edit("prompts/abstracts.md", "你是", "您是")
    status = "import kaoju; assert not kaoju.Workspace('.').project('rain').status().up_to_date"
    assert spawn("--version", before=status).wait() == 0
    shutil.rmtree("outputs")
    checkout.ok("build", "rain")
    assert provider.take_counts() == {"abstracts": 1}


@pytest.mark.slow
def test_an_upgrade_asks_nothing_for_a_prompt_that_was_only_clarified(released, provider):
    project = "own"
    assert released.json("upgrade", project, "--dry-run")["requests"] > 0  # to mark its documents
    released.append(f"data/projects/{project}/project.yaml", "\ndocuments: false\n")
    assert released.json("upgrade", project, "--dry-run")["requests"] == 0
    released.ok("upgrade", project, "--yes")
    assert "Everything holds" in released.ok("verify", project).out
    released.ok("pack", project, "-o", "upgraded.zip")
    assert released.json("replay", "upgraded.zip", "--into", "opened")["reproduced"]
    assert not provider.requests


def test_ones_own_version_of_a_clarified_prompt_gets_no_earlier_reply(released, provider):
    released.append("data/projects/own/project.yaml", "\ndocuments: false\n")
    released.ok("upgrade", "own", "--yes")
    shipped = released.read(ROOT / "prompts/abstracts.md")
    released.write("prompts/abstracts.md", shipped.replace("你是", "您是"))
    released.ok("build", "own")
    assert provider.take_counts() == {"abstracts": 1}


@pytest.mark.slow
def test_a_dry_run_counts_the_requests_and_touches_nothing(released, later, provider):
    later.reword_screening()
    before = released.snapshot(".")
    plan = json.loads(later.ok("upgrade", "rain", "--dry-run", "--json").out)
    assert released.snapshot(".") == before
    assert not provider.requests
    assert (plan["from"], plan["to"]) == (1, 2)

    later.ok("upgrade", "rain", "--yes")
    certain = sum(item["requests"] for item in plan["items"] if item["counted"])
    assert certain == len(provider.of_kind("screen"))
    assert certain <= len(provider.requests) <= plan["requests"]


@pytest.mark.slow
def test_an_upgrade_keeps_the_verdicts_and_the_edit_and_can_be_taken_back(
    released, later, provider
):
    later.reword_drafting()
    later.ok("build")
    lock, before = RAIN_LOCK.read_bytes(), released.snapshot("outputs/rain")

    told = later.ok("upgrade", "rain", "--yes").out
    assert "Your edit of 4_first_draft.md is kept" in told
    assert "subsection" in provider.take_counts().keys() - {"screen", "arbitrate", "outline"}
    assert Path(RAIN_DRAFT).read_bytes() == before["4_first_draft.md"]
    assert "Edition 2 is available" not in later.ok("status", "rain").out

    RAIN_LOCK.write_bytes(lock)
    later.ok("build", "rain")
    after = released.snapshot("outputs/rain")
    assert not provider.requests
    assert {n: d for n, d in after.items() if n[0].isdigit()} == {
        n: d for n, d in before.items() if n[0].isdigit()
    }


@pytest.mark.slow
def test_an_upgrade_names_the_quotations_edits_and_decisions_that_it_touches(released, later):
    later.print_missing_glyphs_as_boxes()
    page = "pb:KR1e0122_SBCK_003-6a"
    released.append(
        "data/projects/rain/review.yaml", f"- {{piece_id: '{page}', theme: 祈雨, note: 缺字}}\n"
    )
    plan = json.loads(later.ok("upgrade", "rain", "--dry-run", "--json").out)
    quotation = next(q for q in plan["quotations"] if q["piece_id"] == page)
    assert "辰以〓入于齊" in quotation["printed"]
    assert "辰以□入于齊" in quotation["correct"]
    assert page in plan["edits"]["4_first_draft.md"]
    assert page in [decision["piece_id"] for decision in plan["decisions"]]
    assert plan["has_unbuilt_changes"]


def retyped(data, part, old, new):
    """A docx with one word changed in one of its parts."""
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(changed, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, replaced(content, old, new) if name == part else content)
    return changed.getvalue()


def replaced(data, old, new):
    assert old.encode() in data
    return data.replace(old.encode(), new.encode(), 1)


@pytest.mark.parametrize(
    ("entry", "forge", "fault"),
    [
        (RAIN_DOCX, lambda d: retyped(d, "word/document.xml", "不得改动", "可以改动"), "可以改动"),
        (RAIN_DOCX, lambda d: retyped(d, "word/footnotes.xml", "卷三", "卷二"), "a word or a note"),
        (RAIN_DRAFT, lambda d: replaced(d, "不得改动", "可以改动"), "4_first_draft.md differs"),
        (
            "outputs/rain/5_final_manuscript.md",
            lambda d: replaced(d, "不得", "可以"),
            "was changed",
        ),
        ("outputs/rain/3_claims.yaml", lambda d: replaced(d, "version: 1\n", ""), "3_claims.yaml"),
        (
            "data/kanripo_repos/KR1e0122/KR1e0122_016.txt",
            lambda d: d + b"\n",
            "the source kanripo/",
        ),
        (
            "replies.jsonl",
            lambda d: replaced(d, '"reply": "{\\"paragraphs', '"reply": " {\\"paragraphs'),
            "is missing or changed",
        ),
        ("outputs/rain/report.html", lambda d: replaced(d, "祈雨", "止雨"), "was changed"),
        (
            "outputs/rain/provenance.json",
            lambda d: replaced(d, '"edited": true', '"edited": false'),
            "whether a person edited",
        ),
    ],
    ids=["word", "note", "draft", "markdown", "field", "source", "reply", "report", "edit"],
)
@pytest.mark.slow
def test_a_tampered_package_fails_and_says_where(workspace, entry, forge, fault):
    forged = shutil.copyfile(FIRST_RELEASE / "rain.zip", "forged.zip")
    repack(forged, {entry: forge(entries(forged)[entry])})
    result = workspace.kaoju("replay", forged, "--into", "opened")
    assert result.status == 1
    assert "is not reproduced: failed" in result.out
    assert any(fault in line for line in result.out.splitlines() if line.startswith("Fault: "))


def test_a_required_field_does_not_pass_for_one_that_came_later(workspace):
    forged = shutil.copyfile(FIRST_RELEASE / "tutor.zip", "forged.zip")
    verdict, provenance = (f"outputs/tutor/{name}.json" for name in ("final_verdict", "provenance"))
    old = entries(forged)[verdict]
    new = json.dumps({name: v for name, v in json.loads(old).items() if name != "gate"}).encode()
    hashes = (hashlib.sha256(content).hexdigest().encode() for content in (old, new))
    repack(forged, {verdict: new, provenance: entries(forged)[provenance].replace(*hashes)})
    assert workspace.json("replay", forged, "--into", "opened")["outcome"] == "failed"


def test_a_changed_reply_of_a_screener_is_refused(workspace):
    forged = shutil.copyfile(FIRST_RELEASE / "own.zip", "forged.zip")
    replies = replaced(
        entries(forged)["replies.jsonl"], '"reply": "{\\"passages', '"reply": " {\\"passages'
    )
    repack(forged, {"replies.jsonl": replies})
    assert "has been changed" in workspace.fails("replay", forged, "--into", "opened")


def test_a_docx_that_differs_only_in_its_layout_is_verified(workspace):
    package, name = (
        shutil.copyfile(FIRST_RELEASE / "own.zip", "own.zip"),
        "outputs/own/5_final_manuscript.docx",
    )
    document, saved = docx.Document(io.BytesIO(entries(package)[name])), io.BytesIO()
    document.sections[0].left_margin //= 2
    document.save(saved)
    repack(package, {name: saved.getvalue()})
    result = workspace.json("replay", package, "--into", "opened")
    assert result["outcome"] == "verified"
    assert name in result["different"]
