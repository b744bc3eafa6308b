from pathlib import Path

import pytest

from tests.workspace import DOCX, PROJECT, doit


def test_plain_doit_builds_a_workspace_and_then_has_nothing_to_do(workspace):
    first = doit()
    assert first.returncode == 0, first.stderr
    assert Path(DOCX).exists()
    assert ".  " not in doit().stdout
    assert workspace.ok("build").ran == []


def test_doit_builds_one_project_or_up_to_one_file(workspace):
    workspace.write("data/projects/雨 2/project.yaml", workspace.read(PROJECT))
    assert doit("outputs/雨 2/2_final_corpus.yaml").returncode == 0
    assert Path("outputs/雨 2/2_final_corpus.yaml").exists()
    assert not Path("outputs/雨 2/3_outline_matrix.yaml").exists()
    assert doit("project=雨 2").returncode == 0
    assert [folder.name for folder in Path("outputs").iterdir()] == ["雨 2"]

    missing = doit("project=nope")
    assert missing.returncode != 0
    assert "there is no project 'nope'" in missing.stderr
    assert "Traceback" not in missing.stderr


@pytest.mark.parametrize(
    ("until", "last"),
    [
        ("proposal", "1_research_proposal.md"),
        ("fragments", "_processed_data"),
        ("corpus", "2_unresolved.yaml"),
        ("outline", "3_outline_matrix.yaml"),
        ("draft", "4_first_draft.md"),
    ],
)
def test_build_stops_where_it_is_told(workspace, until, last):
    workspace.ok("build", "demo", "--until", until)
    names = [file.name for file in Path("outputs/demo").iterdir()]
    assert max(names, key=lambda name: (name[0].isdigit(), name)) == last


def test_init_again_overwrites_nothing(workspace):
    workspace.configure(idea="我的想法")
    workspace.ok("init")
    assert workspace.load(PROJECT)["idea"] == "我的想法"


def test_new_writes_a_project_and_warns_of_books_not_yet_there(workspace):
    result = workspace.ok("new", "雨", "--idea", "研究: 祈雨", "--scope", "kr1E0122，KR3j")
    assert "does not exist" in result.err
    written = workspace.load("data/projects/雨/project.yaml")
    assert (written["idea"], written["scope"]) == ("研究: 祈雨", ["KR1e0122", "KR3j"])


def test_new_refuses_to_replace_a_project_or_to_prompt_without_a_terminal(workspace):
    assert "exists already" in workspace.fails("new", "DEMO", "--idea", "x", "--scope", "KR1")
    assert "--idea is missing" in workspace.fails("new", "rain")
    assert "unknown scope" in workspace.fails("new", "rain", "--idea", "x", "--scope", "論衡")
    assert not Path("data/projects/rain").exists()


def test_outside_a_workspace_the_next_step_is_init(workspace, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert "kaoju init" in workspace.fails("build")
    assert not Path("cache").exists()
