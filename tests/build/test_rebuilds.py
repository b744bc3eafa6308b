"""Only what is stale is rebuilt, and nothing is paid for twice."""

import os
import shutil
from pathlib import Path

import pytest

from tests.workspace import (
    DOCX,
    OUTLINE,
    PROJECT,
    PROPOSAL,
    RAIN,
    ROOT,
    doit,
    footnotes,
    spawn,
    subsections,
)


def screened(provider):
    return {pair for request in provider.of_kind("screen") for pair in request.pairs}


def test_nothing_changed_or_every_file_touched(paid, provider):
    assert paid.ok("build").ran == []
    for file in Path().rglob("*"):
        os.utime(file, (1, 1))
    assert paid.ok("build").ran == []
    assert not provider.requests


def test_a_change_that_keeps_the_size_and_the_time_is_seen(paid, monkeypatch):
    monkeypatch.setattr("pipeline.project.fingerprints._SETTLED_NS", 0)
    paid.ok("build")
    before = Path(RAIN).stat()
    paid.replace(RAIN, "春旱", "夏旱")
    os.utime(RAIN, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "fragments" in paid.ok("build").ran


def test_proposal_prose(paid, provider):
    paid.append(PROPOSAL, "\n补充一点。\n")
    assert not {"screen", "arbitrate"} & set(paid.ok("build").ran)
    assert set(provider.take_counts()) == {"outline_patch"}


@pytest.mark.parametrize(
    ("old", "new", "theme"),
    [
        ("- theme: 灾异", "- theme: 商人\n  description: 经商\n- theme: 灾异", "商人"),
        ("干旱时", "大旱时", "祈雨"),
    ],
)
def test_one_theme_added_or_reworded(paid, provider, old, new, theme):
    paid.replace(PROPOSAL, old, new)
    paid.ok("build")
    assert {name for _, name in screened(provider)} == {theme}
    assert len(screened(provider)) == 120
    assert all(f'名="{theme}"' in request.text for request in provider.of_kind("arbitrate"))


def test_one_theme_removed(paid, provider):
    paid.configure(themes=paid.load(PROJECT)["themes"][:1])
    paid.ok("build")
    assert not provider.take_counts().keys() & {"screen", "arbitrate"}


def test_one_book_added(paid, provider):
    text = "#+TITLE: 新書\n<pb:KR2m0044_WYG_001-1a>大旱祈雨<pb:KR2m0044_WYG_001-1b>三日而雨"
    paid.write("data/sample/KR2m0044/KR2m0044_001.txt", text)
    paid.ok("build")
    assert {passage for passage, _ in screened(provider)} == {"大旱祈雨", "三日而雨"}
    assert not provider.of_kind("proposal")


def test_one_page_corrected(paid, provider):
    fragments = paid.load("outputs/demo/_processed_data/kanripo_fragments.jsonl")
    page = max(
        (f for f in fragments if "KR1e0122" in f["piece_id"]), key=lambda f: len(f["original_text"])
    )
    text, file = (
        page["original_text"],
        f"data/sample/KR1e0122/KR1e0122_{page['piece_id'][17:20]}.txt",
    )
    middle = len(text) // 2
    paid.write(file, paid.read(file).replace("¶\n", "¶").replace("¶**", "¶\n**").replace("¶", ""))
    paid.replace(file, text[middle : middle + 8], "校" + text[middle + 1 : middle + 8])
    paid.ok("build")
    assert {p for p, _ in screened(provider)} == {text[:middle] + "校" + text[middle + 1 :]}


def test_one_outline_subsection(paid, provider):
    outline = paid.load(OUTLINE)
    subsections(outline)[1]["sub_section_argument"] = "改过的论点。"
    paid.save(OUTLINE, outline)
    paid.ok("build")
    (drafted,) = provider.of_kind("text_patch")
    assert "改过的论点。" in drafted.text
    titles = {
        request.text.split("<标题>")[1].split("<")[0] for request in provider.of_kind("polish")
    }
    assert titles == {subsections(outline)[1]["sub_section_title"]}
    counts = provider.take_counts()
    assert counts["polish"] == len(titles)
    assert set(counts) == {"frame", "queries", "challenge", "bounds", "text_patch", "polish"}


def test_citation_style(paid, provider):
    paid.configure(style="gb7714-2025")
    assert paid.ok("build").ran == ["manuscript", "checklist", "report", "provenance"]
    assert not provider.requests
    assert all("不可引用）：第" in note and ": " not in note for note in footnotes(DOCX))


def test_a_prompt(paid, provider):
    shipped = ROOT / "prompts/abstracts.md"
    paid.write("prompts/abstracts.md", "请写得简短。\n" + paid.read(shipped))
    assert paid.ok("build").ran[0] == "abstracts"
    assert provider.take_counts() == {"abstracts": 1}


def test_a_roles_model(paid, provider):
    paid.replace("kaoju.yaml", "llm2-model", "another-model")
    paid.ok("build")
    assert {request.model for request in provider.of_kind("screen")} == {"another-model"}
    assert not provider.of_kind("proposal")


def test_a_new_server_or_new_limits_for_the_same_models(paid):
    settings = paid.load("kaoju.yaml")
    settings["models"]["default"] |= {"base_url": "http://127.0.0.1:9/v1", "concurrency": 3}
    paid.save("kaoju.yaml", settings)
    assert paid.ok("build").ran == []


def test_clean_drops_the_pool_and_nothing_that_was_paid_for(paid, provider):
    before = paid.snapshot()
    assert doit("clean").returncode == 0
    gone = {Path(name).name for name in before.keys() - paid.snapshot().keys()}
    assert gone == {
        f"{c}_{k}.jsonl" for c in ("kanripo", "documents") for k in ("fragments", "locators")
    }
    assert paid.ok("build").ran == ["fragments", "documents"]
    assert paid.snapshot() == before
    assert not provider.requests


def test_a_frozen_build_gives_the_same_bytes_anywhere_with_the_server_down(
    paid, provider, tmp_path
):
    paid.append(PROPOSAL, "\n我的补充。\n")
    paid.ok("build")
    before = paid.snapshot()
    provider.shutdown()
    provider.server_close()
    elsewhere = shutil.copytree(
        ".", tmp_path / "else where", ignore=shutil.ignore_patterns("outputs")
    )
    foreign = {"TZ": "Pacific/Kiritimati", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONHASHSEED": "77"}
    process = spawn("build", "--frozen", cwd=elsewhere, env=os.environ | foreign)
    _, errors = process.communicate()
    assert process.returncode == 0, errors
    assert paid.snapshot(elsewhere / "outputs") == before


@pytest.mark.slow
def test_an_offline_build_is_the_same_under_another_hash_seed(built):
    before = built.snapshot()
    built.forget_everything()
    spawn("build", env=os.environ | {"PYTHONHASHSEED": "5"}).communicate()
    assert built.snapshot() == before


@pytest.mark.parametrize(
    ("old", "new", "missing"),
    [
        ("干旱时", "大旱时", "120 verdicts, such as pb:KR1c0001_DEMO_"),
        ("# 研究计划书", "# 计划", "a reply to the prompt 'revise_outline' (reply/1/"),
    ],
)
def test_a_frozen_build_names_what_the_cache_lacks(paid, provider, old, new, missing):
    paid.replace(PROPOSAL, old, new)
    assert missing in paid.fails("build", "--frozen")
    assert not provider.requests


def test_a_task_that_the_user_adds_runs_when_its_own_input_changes(built):
    task = '{"file_dep": ["notes.txt"], "targets": ["copy.txt"], "actions": [(copy, files)]}'
    built.append(
        "dodo.py",
        "from shutil import copyfile as copy\nfiles = ['notes.txt', 'copy.txt']\n"
        f"def task_mine():\n    return {task}\n",
    )
    for notes, mark in (("one", ".  mine"), ("one", "-- mine"), ("another", ".  mine")):
        built.write("notes.txt", notes)
        assert mark in doit("mine").stdout
        assert built.read("copy.txt") == notes


def test_doit_is_refused_several_processes(built):
    result = doit("-n", "2")
    assert result.returncode != 0
    assert "Leave out -n" in result.stderr
