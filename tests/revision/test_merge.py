"""`kaoju merge`, with files edited by python-docx and by LibreOffice itself."""

import copy
import io
import json
import re
import shutil
import subprocess
from pathlib import Path

import docx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

import kaoju
from pipeline.text.changes import merge
from tests.revision.steps import article_only, replays, writers
from tests.workspace import ABSTRACTS, DOCX, DRAFT, docx_paragraphs, docx_text, docx_xml, footnotes

RETURNED = "导师 改稿.docx"
OWN = [
    "甲段的头一句。甲段的第二句。",
    "乙段要删去。",
    "丙段有自己的注[^a]，也有**加粗**的字。",
    "丁段在最后。",
]
IN_THE_LINE = """<style xmlns="http://purl.org/net/xbiblio/csl" class="in-text" version="1.0">
<info><title>Numeric</title><id>numeric</id><updated>2000-01-01T00:00:00+00:00</updated></info>
<citation><layout prefix="[" suffix="]" delimiter=","><text variable="citation-number"/></layout></citation>
<bibliography><layout><text variable="title"/></layout></bibliography></style>"""


def with_own_paragraphs(paper):
    text = "\n\n".join([*OWN, "[^a]: 原有的注。", "- 列表一\n- 列表二", "# 初排版引注"])
    paper.replace(DRAFT, "# 初排版引注", text)
    paper.ok("build")


def edited(source, *replacements, to=RETURNED):
    document = docx.Document(source)
    for old, new in replacements:
        run = next(r for p in document.paragraphs for r in p.runs if old in r.text)
        run.text = run.text.replace(old, new, 1)
    document.save(to)
    return to


def in_libreoffice(tracked, *edits):
    script, python = Path(__file__).with_name("office.py"), "/usr/bin/python3"
    if (
        not shutil.which("soffice")
        or subprocess.run([python, "-c", "import uno"], check=False).returncode
    ):
        pytest.skip("needs LibreOffice and python3-uno")
    arguments = [DOCX, RETURNED, str(tracked), json.dumps(edits)]
    subprocess.run([python, "-I", script, *arguments], check=True, timeout=120)


def first_quotation(workspace):
    return re.search(r"「([一-龥]{4,})」\[@", workspace.read(DRAFT))[1]


def test_merging_an_untouched_docx_changes_nothing(paper):
    with_own_paragraphs(paper)
    shutil.copy(DOCX, RETURNED)
    files = paper.snapshot("data/projects"), paper.snapshot()
    for file in (RETURNED, DOCX):
        assert "unchanged" in paper.ok("merge", "demo", file).out
    assert (paper.snapshot("data/projects"), paper.snapshot()) == files


def test_citations_that_a_style_sets_in_the_line_stay_live(paper):
    paper.write("data/projects/demo/numeric.csl", IN_THE_LINE)
    paper.configure(style="numeric.csl")
    paper.ok("build")
    cited = re.findall(r"\[@.*?\]", paper.read(DRAFT))
    document = docx.Document(DOCX)
    for paragraph in (p for p in document.paragraphs if p.style.name == "Body Text"):
        paragraph.add_run("添一句。")
    document.save(RETURNED)
    paper.ok("merge", "demo", RETURNED)
    assert (footnotes(DOCX), re.findall(r"\[@.*?\]", paper.read(DRAFT))) == ([], cited)
    assert "添一句。" in paper.read(DRAFT)


@pytest.mark.slow
def test_nor_does_one_that_libreoffice_only_saved(paper):
    paper.configure(toc=True, author="某甲")
    with_own_paragraphs(paper)
    in_libreoffice(tracked=False)
    result = paper.json("merge", "demo", RETURNED)
    assert (result["changes"], result["not_carried"], result["is_certain"]) == (0, [], True)


@pytest.mark.slow
@pytest.mark.parametrize("tracked", [False, True])
def test_what_libreoffice_changed_is_all_taken_in_with_every_footnote(paper, tracked):
    with_own_paragraphs(paper)
    notes, lines = footnotes(DOCX), docx_text(DOCX).split("\n")
    lead = "一语值得细读" if paper.form == "chapters" else "又称"
    in_libreoffice(
        tracked,
        ["replace", lead, "细按之下"],
        ["replace", "头一句", "首句*a*"],
        ["replace", "写的摘要", "拟的提要"],
        ["replace", "原有的注", "改过的注"],
        ["delete", "乙段", ""],
        ["footnote", "第二句", "新加的注。"],
        ["paragraph", "丁段", "戊段是新写的。"],
        ["heading", "丙段", "新的小标题"],
        ["table", "甲段的第", "年份 事 元年 大旱"],
        ["comment", "丁段在最后", "此处应再作申说"],
    )
    assert ("<w:ins " in docx_xml(RETURNED, "document")) == tracked
    result = paper.json("merge", "demo", RETURNED)
    assert (result["conflicts"], result["not_carried"], result["comments"]) == ([], [], 1)

    paper.ok("build")
    expected = "\n".join(lines)
    for old, new in [
        (lead, "细按之下"),
        ("头一句", "首句*a*"),
        ("写的摘要", "拟的提要"),
        ("乙段要删去。", "年份\n事\n元年\n大旱"),
        ("加粗的字。", "加粗的字。\n新的小标题"),
        ("丁段在最后。", "丁段在最后。\n戊段是新写的。"),
    ]:
        expected = expected.replace(old, new, 1)
    assert docx_text(DOCX).split("\n") == expected.split("\n")
    assert ("Heading2", "新的小标题") in docx_paragraphs(DOCX)
    assert footnotes(DOCX) == [*notes[:-1], "新加的注。", "改过的注。"]
    assert writers(paper)["戊段是新写的。"] == "author"
    assert replays(paper)

    (change,) = paper.json("revise", "demo", "--yes")["changes"]
    assert change["requests"] == ["批在“丁段在最后”处：此处应再作申说"]
    assert "nothing to revise by" in paper.fails("revise", "demo")


@pytest.mark.parametrize("style", ["Block Text", "Body Text"])
def test_a_quotation_altered_in_word_is_refused_with_its_place(paper, style):
    draft, document = paper.read(DRAFT), docx.Document(DOCX)
    words = first_quotation(paper) if style == "Body Text" else ""
    quoting = (
        p for p in document.paragraphs if p.style.name in (style, "First Paragraph" * bool(words))
    )
    run = next(r for p in quoting for r in p.runs if words in r.text and len(r.text) > 3)
    run.text = run.text.replace(words[:2], "妄", 1)
    document.save(RETURNED)
    error = paper.fails("merge", "demo", edited(RETURNED, ("这一句", "那一句")))
    assert re.search("[一二]、.*in the paragraph that begins “.+”: the quotation differs", error)
    assert RETURNED in error
    assert paper.read(DRAFT) == draft


@pytest.mark.parametrize(**article_only)
@pytest.mark.parametrize(
    ("typed", "drafted", "to_check"),
    [
        ("「{q}」一句", "「{q}」{cited}一句", []),
        ("所谓「{term}」即「{q}」", "所谓“{term}”即「{q}」{cited}", []),
        ("「{rest}」", "「{rest}」{cited}", ["trimmed"]),
        ("「{q}」，再说「{q}」", "「{q}」{cited}，再说「{q}」{cited}", ["cited"]),
        ("“{q}”", "“{q}”{cited}", []),
        ("“妄{rest}”", None, None),
    ],
)
def test_edits_around_a_quotation_leave_it_one_true_footnote(paper, typed, drafted, to_check):
    q, cited = re.search(r"「([一-龥]{5,})」(\[@.*?\])", paper.read(DRAFT)).groups()
    words = {"q": q, "term": q[:2], "rest": q[1:], "cited": cited}
    edited(DOCX, (f"「{q}」", typed.format(**words)))
    if not drafted:
        assert "the quotation differs" in paper.fails("merge", "demo", RETURNED)
        return
    assert [kind for kind, _ in paper.json("merge", "demo", RETURNED)["to_check"]] == to_check
    assert re.search(re.escape(drafted.format(**words)) + r"(?!\[@)", paper.read(DRAFT))


@pytest.mark.parametrize(**article_only)
def test_merging_a_file_again_changes_nothing(paper):
    with_own_paragraphs(paper)
    edited(DOCX, ("第二句。", "第二句。甲添。"), ("要删去", "甲改了"), to="first.docx")
    edited(DOCX, ("第二句。", "第二句。乙添。"), ("要删去", "乙改了"))
    paper.ok("merge", "demo", "first.docx")
    assert len(paper.json("merge", "demo", RETURNED)["conflicts"]) == 1
    draft = paper.read(DRAFT)
    assert "甲添。乙添。" in draft
    paper.ok("merge", "demo", RETURNED)
    assert paper.read(DRAFT) == draft


def test_a_copy_that_comes_back_late_is_merged_against_its_own_version(paper):
    with_own_paragraphs(paper)
    edited(DOCX, ("头一句", "首句"), ("要删去", "导师改了"), ("丁段在最后", "丁段殿后"))
    for old, new in [("第二句", "次句"), ("要删去", "我也改了"), ("加粗", "醒目")]:
        paper.replace(DRAFT, old, new)
    paper.ok("build")

    result = paper.json("merge", "demo", RETURNED)
    assert result["version"] == 2
    assert result["conflicts"] == [{"ours": "乙段我也改了。", "theirs": "乙段导师改了。"}]
    assert "marked 【冲突" in paper.ok("build").err
    for words in (
        "甲段的首句。甲段的次句。",
        "乙段我也改了。\n【冲突·来稿】\n乙段导师改了。",
        "醒目",
        "丁段殿后",
    ):
        assert words in docx_text(DOCX)


@pytest.mark.parametrize(**article_only)
def test_a_conflict_is_put_to_whoever_can_choose(paper):
    edited(DOCX, ("测试论文", "导师的题目"))
    paper.replace(ABSTRACTS, "测试论文", "我的题目")
    merged = kaoju.Workspace(".").project("demo").merge(RETURNED, choose=lambda conflict: "theirs")
    assert (merged.conflicts, paper.load(ABSTRACTS)["title"][:5]) == ([], "导师的题目")


def test_a_build_that_finds_the_docx_changed_names_the_command_that_takes_it_in(paper):
    edited(DOCX, ("这一句", "那一句"), to=DOCX)
    assert "kaoju merge" in paper.ok("build").err
    assert "kaoju merge" in paper.ok("status").out
    kept = paper.json("merge", "demo", DOCX)["kept"]
    assert "kaoju merge" not in paper.ok("build").err
    assert "那一句" in paper.read(DRAFT)
    assert docx_text(DOCX) == docx_text(kept)


@pytest.mark.parametrize(**article_only)
def test_a_picture_is_carried_and_what_cannot_be_is_listed(paper):
    document, picture = docx.Document(DOCX), io.BytesIO()
    Image.new("RGB", (9, 9)).save(picture, "PNG")
    last = [p for p in document.paragraphs if p.style.name == "Body Text"][-1]
    last.insert_paragraph_before().add_run().add_picture(picture)
    last.insert_paragraph_before(f"又如「{first_quotation(paper)}」，俗称「无中生有之语」。")
    last.add_run("划掉的话").font.strike = True
    document.paragraphs[-1].add_run("补注版本")
    document.save(RETURNED)
    lost = dict(paper.json("merge", "demo", RETURNED)["not_carried"])
    assert lost.pop("apparatus").endswith("补注版本")
    assert lost == {"marking": "划掉的话", "quotation": "无中生有之语"}
    paper.ok("build")
    assert re.search("又如「.+」\\[@pb:.+\\]，俗称“无中生有之语”", paper.read(DRAFT))
    assert "<pic:pic" in docx_xml(DOCX, "document")


@pytest.mark.parametrize(**article_only)
def test_a_file_that_is_not_of_this_paper_is_refused(paper):
    other = docx.Document()
    other.add_paragraph("别的文章")
    other.save("other.docx")
    assert "not made from a version of this paper" in paper.fails("merge", "demo", "other.docx")
    paper.write("old.docx", b"\xd0\xcf\x11\xe0")
    assert "save it again as docx" in paper.fails("merge", "demo", "old.docx")


TYPED = st.text("天地玄黄aZ1*_[]^@#>|\\<&$`~.，。“”!()-", min_size=1, max_size=8).map(
    lambda t: f"起{t}止"
)
EDITS = st.tuples(
    st.sampled_from(["type", "add", "delete", "move"]),
    st.integers(0, 999),
    st.integers(0, 999),
    TYPED,
)


@pytest.mark.parametrize(**article_only)
def test_random_edits_on_both_sides_lose_no_typed_word(paper):
    project, draft, printed = (
        kaoju.Workspace(".").project("demo"),
        paper.read(DRAFT),
        Path(DOCX).read_bytes(),
    )

    @settings(max_examples=30, suppress_health_check=list(HealthCheck))
    @given(st.lists(EDITS, min_size=1, max_size=6), st.lists(st.integers(0, 999), max_size=3))
    def check(edits, ours):
        document, sentences = docx.Document(io.BytesIO(printed)), draft.split("。")
        for number, at in enumerate(ours):
            sentences[at % (len(sentences) - 1)] += f"我方{number}"
        paper.write(DRAFT, mine := "。".join(s for s in sentences))
        if re.search(r"(?m)^[>|].*我方", mine):  # that would be to alter a quotation
            return
        for kind, at, to, text in edits:
            prose = [p for p in document.paragraphs if p.style.name == "Body Text"]
            one, other = prose[at % len(prose)], prose[to % len(prose)]
            if kind == "type":
                one.add_run(text)
            elif kind == "add":
                one.insert_paragraph_before(text, "Body Text")
            else:
                if kind == "move":
                    other._p.addprevious(copy.deepcopy(one._p))
                one._p.getparent().remove(one._p)
        document.save(RETURNED)
        project.merge(RETURNED)
        merged = re.sub(r"\\(.)", r"\1", paper.read(DRAFT))
        for words in (*re.findall("起.*?止", docx_text(RETURNED)), *re.findall("我方.", mine)):
            assert words in merged
        calls = docx_xml(RETURNED, "document").count("<w:footnoteReference ")
        assert merged.count("[@pb:") + merged.count("[@zhang") + merged.count("[@doe") >= calls

    check()


@given(*[st.lists(st.integers(0, 9), max_size=8)] * 3)
def test_a_merge_keeps_what_either_side_added_and_is_the_other_side_if_one_is_unchanged(
    base, ours, theirs
):
    def both(_, mine, other):
        return mine + other

    assert {*ours, *theirs} - {*base} <= {*merge(base, ours, theirs, both)} <= {*ours, *theirs}
    assert merge(base, base, theirs, both) == merge(base, theirs, base, both) == theirs
    assert merge(base, theirs, theirs, both) == theirs
