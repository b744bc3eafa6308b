"""The manual is true: its commands run, its links lead somewhere, and the example replays."""

import re
import shlex
import shutil
import zipfile
from pathlib import Path

import pytest

from pipeline.cli.reference import reference
from pipeline.llm.settings import PRESETS
from pipeline.project.wording import Wording
from tests.browsing import Server
from tests.indexes import serving, trial
from tests.mirror import Mirror
from tests.relaying import give
from tests.workspace import ROOT, docx_text, doit

EXAMPLE = ROOT / "data/examples/rain.zip"
PAGES = [
    *ROOT.glob("README*.md"),
    *ROOT.glob("docs/**/*.md"),
    ROOT / "CHANGELOG.md",
    ROOT / "SKILL.md",
]


@pytest.fixture
def reader(workspace, provider, monkeypatch):
    """A checkout's files, with the sample standing in for Kanripo and the double for providers."""
    shutil.copytree(EXAMPLE.parent, "data/examples")
    repositories = {
        folder.name: workspace.snapshot(folder) for folder in Path("data/sample").glob("KR*")
    }
    for name, preset in PRESETS.items():
        monkeypatch.setitem(PRESETS, name, preset._replace(base_url=provider.url))
    answers = {"ask_provider": "deepseek", "ask_model": "some-model"}
    for question, answer in answers.items():
        monkeypatch.setattr(f"pipeline.cli.questions.{question}", lambda answer=answer: answer)
    monkeypatch.setattr("pipeline.cli.questions.ask_key", lambda variable: "sk-test")
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    with Mirror(repositories).start() as mirror:
        monkeypatch.setenv("KAOJU_MIRROR", mirror.url)
        yield workspace
        mirror.shutdown()


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        *(
            pytest.param(page, marks=pytest.mark.slow)
            for page in ("README.zh-CN.md", "docs/guide/first-paper.md")
        ),
    ],
)
def test_the_commands_of_a_page_run_in_order_and_end_in_a_manuscript(reader, page):
    blocks = re.findall(r"(?s)```sh\n(.*?)```", reader.read(ROOT / page))
    for line in "".join(blocks).splitlines():
        match shlex.split(re.sub(r"^(\./run|uv run) ", "", line), comments=True):
            case ["pytest"]:
                continue  # it is running
            case ["doit"]:
                assert doit().returncode == 0
            case ["kaoju", "open" | "review" as command, *name]:
                with Server(command, *name) as server:
                    assert server.address
            case ["kaoju", "trace", name, number, *options]:
                assert number in reader.json("trace", name, number, *options)["footnotes"]
            case ["kaoju", *arguments]:
                reader.ok(*arguments)
            case _:
                pytest.fail(f"not a command of Kaoju: {line}")
    assert "参考文献" in docx_text("outputs/rain/5_final_manuscript.docx")


@pytest.mark.slow
def test_the_commands_of_the_skill_make_a_verified_paper_and_a_decision(
    reader, provider, tmp_path, monkeypatch
):
    monkeypatch.setattr("sys.stdin.isatty", lambda: False)
    reader.ok("skill", tmp_path / "skills")
    skill = reader.read(tmp_path / "skills/kaoju/SKILL.md")

    def answered(project):
        reader.ok("relay", "export", project, "-o", "out.jsonl")
        if lines := Path("out.jsonl").read_bytes().splitlines():
            give(reader, provider.answer(lines))
        return lines

    reader.write("kaoju.yaml", "version: 1\n")
    with serving(reader, [trial("a"), trial("b")]):
        for kind, block in re.findall(r"(?s)```(sh|yaml)\n(.*?)```", skill):
            if kind == "yaml":
                reader.append("data/projects/rain/project.yaml", block)
                continue
            for _, *arguments in (shlex.split(line, comments=True) for line in block.splitlines()):
                while arguments[0] == "literature" and reader.kaoju(*arguments).status:
                    assert answered(arguments[1])
                assert reader.ok(*arguments)
                if arguments[:2] == ["relay", "export"]:
                    while answered(arguments[2]):
                        pass
                    shutil.copy("in.jsonl", "answers.md")
    assert "自审" in docx_text("outputs/rain/5_final_manuscript.docx")
    assert reader.load("outputs/tutor/final_verdict.json")["review"] == "self-review"


def test_the_example_replays_word_for_word_and_says_how_it_was_made(workspace):
    replay = workspace.json("replay", EXAMPLE)
    assert replay["reproduced"], "record it again, as docs/reference/example.md says"
    assert "model-written and recorded" in replay["note"]
    assert "one model family played every role" in replay["note"]
    assert "一致率 100%" in workspace.read("rain/outputs/rain/5_revision_checklist.md")


def test_the_example_was_recorded_with_the_prompts_and_rules_of_its_edition():
    with zipfile.ZipFile(EXAMPLE) as package:
        names = [n for n in package.namelist() if n.startswith(("prompts/", "data/domains/"))]
        shipped = Wording(ROOT).shipped
        outdated = [name for name in names if package.read(name) != shipped[name].read_bytes()]
    assert names
    assert not outdated, "record it again, as docs/reference/example.md says"


def test_a_changed_prompt_outdates_only_its_own_recorded_replies(workspace, monkeypatch):
    workspace.ok("replay", EXAMPLE)
    monkeypatch.chdir("rain")
    workspace.replace("prompts/article_abstracts.md", "你是", "您是")
    assert "Wrote 1 requests" in workspace.ok("relay", "export", "rain", "-o", "x.md").out
    assert "您是" in workspace.read("x.md")


def test_the_reference_of_the_commands_is_current():
    assert (ROOT / "docs/reference/commands.md").read_text("utf-8") == reference()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub("(?s)```.*?```|`[^`\n]*\\]\\([^`\n]*`", "", page.read_text("utf-8"))
    for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if heading:
            titles = re.findall("(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
