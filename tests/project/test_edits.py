"""A person's work is never overwritten, and every version can be had again."""

import gzip
import hashlib
import shutil
from pathlib import Path

import docx
import pytest

from tests.workspace import (
    CHECKLIST,
    CORPUS,
    DOCX,
    DRAFT,
    OUTLINE,
    PROPOSAL,
    docx_text,
    doit,
)

pytestmark = pytest.mark.no_claims

EDITS = "data/projects/demo/edits"


def edit(workspace, file):
    if file == DOCX:
        document = docx.Document(DOCX)
        document.add_paragraph("我的话")
        document.save(DOCX)
    else:
        old = {PROPOSAL: "研究意向", CORPUS: "字面检索", OUTLINE: "本章的", DRAFT: "本章的"}[file]
        workspace.replace(file, old, "我的话")
    return Path(file).read_bytes()


def change_upstream(workspace):
    themes = workspace.load("data/projects/demo/project.yaml")["themes"]
    workspace.configure(themes=[*themes, {"theme": "商人", "description": "经商"}])


@pytest.mark.parametrize("file", [OUTLINE, DRAFT])
def test_an_edit_flows_into_the_manuscript(built, file):
    edit(built, file)
    built.ok("build")
    assert "我的话收录范围" in docx_text(DOCX)
    assert built.ok("build").ran == []


def test_an_entry_deleted_from_the_corpus_leaves_the_json_and_the_manuscript(built):
    built.save(CORPUS, [r for r in built.load(CORPUS) if "春旱求雨" not in r["original_text"]])
    assert "春旱求雨" in docx_text(DOCX)
    built.ok("build")
    assert built.load("outputs/demo/2_final_corpus.json") == built.load(CORPUS)
    assert "春旱求雨" not in docx_text(DOCX)


@pytest.mark.parametrize("file", [PROPOSAL, CORPUS, OUTLINE, DRAFT, DOCX])
def test_an_edit_stays_when_upstream_changes_and_the_new_version_goes_beside_it(built, file):
    mine = edit(built, file)
    change_upstream(built)
    result = built.ok("build")
    beside = Path(file).with_suffix(f".generated{Path(file).suffix}")
    assert Path(file).read_bytes() == Path(EDITS, Path(file).name).read_bytes() == mine
    assert beside.name in result.err
    assert "kaoju restore" in result.err
    newer = beside.read_bytes()
    assert "商人".encode() in newer

    before = built.snapshot()
    shutil.rmtree("outputs")
    built.ok("build")
    assert built.snapshot() == before

    built.ok("restore", file, "generated")
    built.ok("build")
    assert Path(file).read_bytes() == newer
    assert not beside.exists()
    assert not Path(EDITS, Path(file).name).exists()


@pytest.mark.parametrize(
    "mishap",
    [
        lambda: doit("forget", "--all"),
        lambda: doit("clean"),
        lambda: shutil.rmtree("cache"),
        lambda: shutil.rmtree("outputs/demo/_processed_data"),
        lambda: [shutil.rmtree(f) for f in ("cache", "outputs/demo/_processed_data")],
    ],
)
@pytest.mark.slow
def test_an_edit_that_no_build_has_seen_survives_lost_state(built, mishap):
    mine = edit(built, DRAFT)
    mishap()
    built.ok("build")
    assert Path(DRAFT).read_bytes() == mine
    assert "我的话" in docx_text(DOCX)
    assert [file.name for file in Path(EDITS).glob("[0-9]*")] == [Path(DRAFT).name]


def test_a_lost_record_does_not_turn_old_outputs_into_edits(built):
    shutil.rmtree("outputs/demo/_processed_data")
    change_upstream(built)
    built.ok("build")
    assert not Path(EDITS).exists()


def test_copying_the_new_version_over_the_edit_drops_it(built):
    edit(built, DRAFT)
    change_upstream(built)
    built.ok("build")
    shutil.copy("outputs/demo/4_first_draft.generated.md", DRAFT)
    built.ok("build")
    assert built.json("status")[0]["edits"] == {}


def test_either_copy_of_an_edit_can_be_changed_and_neither_is_lost(built):
    edit(built, DRAFT)
    built.ok("build")
    built.replace(f"{EDITS}/4_first_draft.md", "我的话", "第二稿")
    built.ok("build")
    assert "第二稿" in built.read(DRAFT)

    built.replace(f"{EDITS}/4_first_draft.md", "第二稿", "甲稿")
    built.replace(DRAFT, "第二稿", "乙稿")
    built.ok("build")
    assert "乙稿" in docx_text(DOCX)
    assert "甲稿" in built.read(next(Path(EDITS, "replaced").iterdir()))


def test_an_edit_that_upstream_has_made_invalid_stops_the_build_and_stays(built):
    mine = edit(built, OUTLINE)
    built.configure(scope=["KR1"])
    error = built.fails("build")
    assert "not in the final corpus" in error
    assert 'outline_matrix.yaml" generated' in error
    assert Path(OUTLINE).read_bytes() == mine


def test_a_broken_edit_can_be_dropped_and_is_still_in_the_log(built):
    built.write(OUTLINE, "半截: [")
    assert "kaoju restore" in built.fails("build")
    built.ok("restore", OUTLINE, "generated")
    built.ok("build")
    (mine,) = (v for v in built.json("log", OUTLINE) if v["origin"] == "edited")
    assert mine["sha256"] == hashlib.sha256("半截: [".encode()).hexdigest()


def test_notes_in_a_file_that_is_no_input_are_set_aside(built):
    built.append(CHECKLIST, "已核对。")
    assert "cannot be edited" in built.ok("build").err
    assert "已核对" not in built.read(CHECKLIST)
    assert "已核对" in built.read(next(Path(EDITS, "replaced").iterdir()))


@pytest.mark.parametrize("lock", ["~$final_manuscript.docx", ".~lock.5_final_manuscript.docx#"])
def test_a_docx_that_is_open_is_not_replaced(built, lock):
    before = Path(DOCX).read_bytes()
    built.write(f"outputs/demo/{lock}", "")
    edit(built, DRAFT)
    assert "open in Word" in built.fails("build")
    assert Path(DOCX).read_bytes() == before
    Path("outputs/demo", lock).unlink()
    built.ok("build")
    assert "我的话" in docx_text(DOCX)


def test_windows_refusing_to_replace_the_docx_gets_a_clear_message(built, monkeypatch):
    replace = Path.replace

    def refuse(self, target):
        if Path(target).name == Path(DOCX).name:
            raise PermissionError(13, "Access is denied", str(self), None, str(target))
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", refuse)
    edit(built, DRAFT)
    error = built.fails("build")
    assert "5_final_manuscript.docx: Access is denied" in error
    assert "Word" in error


@pytest.mark.parametrize(("during", "file"), [("outline_patch", PROPOSAL), ("text_patch", DRAFT)])
def test_an_edit_made_during_a_build_is_seen_by_the_next(paid, provider, during, file):
    def type_meanwhile(request, reply):
        if request.kind == during and "中途" not in paid.read(file):
            paid.replace(file, "占位", "中途")

    provider.tamper = type_meanwhile
    paid.append(PROPOSAL, "\n先改一处论点。\n")
    paid.ok("build")
    provider.tamper = lambda request, reply: None
    paid.ok("build")
    assert "中途" in paid.read(file)
    seen = provider.of_kind("outline_patch")[-1].text if file == PROPOSAL else docx_text(DOCX)
    assert "中途" in seen


def test_every_version_is_stored_compressed_under_its_hash_and_can_be_restored(built):
    first = Path(DRAFT).read_bytes()
    second = edit(built, DRAFT)
    built.ok("build")
    built.replace(DRAFT, "我的话", "第三稿")
    built.ok("build")

    log = built.json("log", DRAFT)
    assert [(v["origin"], v["current"]) for v in log] == [
        ("edited", True),
        ("edited", False),
        ("generated", False),
    ]
    for version, content in zip(log[1:], (second, first), strict=True):
        assert version["sha256"] == hashlib.sha256(content).hexdigest()
        (stored,) = Path("cache/objects").rglob(f"{version['sha256']}*")
        assert gzip.decompress(stored.read_bytes()) == content

    built.replace(DRAFT, "第三稿", "未建稿")
    built.ok("restore", DRAFT, log[1]["sha256"][:8])
    assert Path(DRAFT).read_bytes() == second
    built.ok("build")
    assert "我的话" in docx_text(DOCX)
    assert len({version["sha256"] for version in built.json("log", "4_first_draft.md")}) == 4


def test_of_a_bulky_file_only_the_hash_is_kept(built):
    raw = "outputs/demo/2_llm1_raw.jsonl"
    (version,) = built.json("log", raw)
    assert not version["stored"]
    assert "only its hash" in built.fails("restore", raw, version["sha256"])
    assert "does not name" in built.fails("restore", DRAFT, "ffffffff")
    assert "not an output" in built.fails("log", "outputs/demo/nothing.md")


def test_garbage_collection_spares_replies_edits_and_what_the_log_names(paid, provider):
    paid.replace(DRAFT, "主题句", "我的话")
    paid.ok("build")
    paid.ok("restore", DRAFT, "generated")
    paid.ok("build")
    assert paid.json("gc")["files"] == 0

    assert paid.json("gc", "--superseded")["files"] > 0
    assert [version["stored"] for version in paid.json("log", DOCX)].count(False) == 1
    shutil.move("data/projects/demo", "data/away")
    assert paid.json("gc")["files"] > 0
    shutil.move("data/away", "data/projects/demo")
    assert [v["stored"] for v in paid.json("log", DRAFT) if v["origin"] == "edited"] == [True]

    provider.take_counts()
    shutil.rmtree("outputs")
    paid.ok("build")
    assert not provider.requests
