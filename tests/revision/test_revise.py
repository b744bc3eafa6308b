"""`kaoju revise`, and the versions that it leaves."""

from pathlib import Path

import pytest

import kaoju
from tests.relaying import relay_to_the_end
from tests.revision.steps import (
    article_only,
    as_estimated,
    build,
    changed,
    replays,
    sections,
    writers,
)
from tests.workspace import DOCX, DRAFT, OUTLINE, PROJECT, docx_text, docx_xml, footnotes

OWN = "这是我自己写的一段，带着自己的注[^a]，也有*强调*的字。"
REPORT = "第一节的论证太简。\r\n“只为占位”一句应当删去。\r\n应核对别的版本。\r\n"
RESPONSE = "outputs/demo/6_response_to_referees.docx"


def add_own(paper):
    paper.replace(
        DRAFT, "# 初排版引注", f"{OWN}\n\n[^a]: 我的注。\n\n<!-- 备忘 -->\n\n# 初排版引注"
    )


def test_nothing_changes_until_a_change_is_accepted(paper, provider):
    draft = paper.read(DRAFT)
    estimate = paper.json("revise", "demo", "第一节再作申说", "--dry-run")
    assert as_estimated(paper, estimate, "revise", "demo", "第一节再作申说") == 2
    assert paper.read(DRAFT) == draft

    before, printed = sections(paper), docx_text(DOCX).split("\n")
    assert "{+" in paper.ok("revise", "demo", "第一节再作申说", "--yes").out
    assert sum(provider.take_counts().values()) == 2
    assert build(paper) == 0
    assert len(changed(before, sections(paper))) == 1
    (new,) = [line for line in docx_text(DOCX).split("\n") if line not in printed]
    assert writers(paper)[new] == "instruction"
    assert set(printed) < set(docx_text(DOCX).split("\n"))
    assert replays(paper)


def test_new_evidence_is_found_in_the_library_cited_and_tried(paper, provider):
    paper.write(
        "data/sample/KR4a0001/KR4a0001_001.txt",
        "#+TITLE: 別集\n<pb:KR4a0001_WYG_001-1a>¶\n朱熹奏禱雨之法當先修人事而後求諸神¶\n",
    )
    before, page = sections(paper), "pb:KR4a0001_WYG_001-1a"
    (change,) = paper.json("revise", "demo", "第二节补入《别集》 朱熹的例子", "--yes")["changes"]
    assert change["new_pages"] == [page]
    assert page in paper.load(PROJECT)["scope"]
    assert page in paper.read(OUTLINE)

    provider.take_counts()
    build(paper)
    assert (
        not {"outline_patch", "text_patch", "section", "subsection"} & provider.take_counts().keys()
    )
    assert len(changed(before, sections(paper))) == 1
    assert page in paper.read("outputs/demo/3_claims.yaml")
    assert any("別集" in note or "别集" in note for note in footnotes(DOCX))
    assert not Path(DRAFT.replace(".md", ".generated.md")).exists()
    assert replays(paper)


def test_an_authors_paragraph_changes_only_when_that_change_is_named(paper, provider):
    add_own(paper)
    provider.tamper = lambda request, reply: (
        reply["patches"][-1].update(becomes=[reply["patches"][-1]["becomes"][0] + "添一句。"])
        if request.kind == "text_patch"
        else None
    )
    asked = "“我自己写的”一段再添一句"
    draft = paper.read(DRAFT)
    assert "by its number" in paper.ok("revise", "demo", asked, "--yes").out
    assert paper.read(DRAFT) == draft
    assert "choose from 1 to 1" in paper.fails("revise", "demo", asked, "--accept", "2")

    paper.ok("revise", "demo", asked, "--accept", "1")
    assert (
        paper.read(DRAFT).partition("<!-- Keep")[0]
        == (draft.replace(OWN, OWN + "添一句。").partition("<!-- Keep")[0])
    )


@pytest.mark.parametrize(**article_only)
@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda text: text.replace("」⟦", "之」⟦"), "does not stand with the quotation"),
        (lambda text: text + "又云「天必雨粟」[1]。", "is not in source"),
        (lambda text: text + "另有所据⟦99⟧。", "⟦99⟧"),
    ],
)
def test_a_patch_that_tampers_with_a_quotation_is_refused(paper, provider, spoil, fault):
    def tamper(request, reply):
        if request.kind == "text_patch":
            reply["patches"][0]["becomes"][0] = spoil(reply["patches"][0]["becomes"][0])

    provider.tamper, draft = tamper, paper.read(DRAFT)
    assert fault in paper.fails("revise", "demo", "“又称「”一段再作申说", "--yes")
    assert paper.read(DRAFT) == draft


def test_a_change_of_the_outline_takes_its_heading_along_and_is_not_written_twice(paper, provider):
    def replan(request, reply):
        changes = {
            "1": {"chapter_title": "新的标题"},
            "1.1.1": {"sub_section_argument": "收窄的论点。"},
        }
        if request.kind == "points":
            reply["points"][0]["outline_changes"] = [
                {"at": at, "becomes": [new]} for at, new in changes.items()
            ]

    provider.tamper = replan
    paper.ok("revise", "demo", "第一节的论点应收窄", "--yes")
    assert "收窄的论点。" in paper.read(OUTLINE)
    provider.take_counts()
    paper.ok("build")
    assert "新的标题" in docx_text(DOCX)
    counts = provider.take_counts()
    assert (counts["frame"], counts["text_patch"]) == (1, 0)


def test_a_report_is_answered_point_by_point_from_what_was_changed(paper):
    paper.write("审稿 意见.txt", REPORT.encode("gb18030"))
    result = paper.json("revise", "demo", "审稿 意见.txt", "--accept", "1")
    assert [len(result[name]) for name in ("changes", "declined", "accepted")] == [2, 1, 1]
    paper.ok("build")
    response = docx_text(RESPONSE)
    added = response.partition("增入：\n")[2].partition("\n")[0]
    assert added in docx_text(DOCX).split("\n")
    assert "意见共 3 条，其中 1 条已作修改" in response
    assert response.index("太简") < response.index("未被采纳") < response.index("别的版本")
    assert "删去：" not in response
    assert replays(paper)

    paper.replace(DRAFT, added, "我又改了。")
    paper.ok("build")
    assert "正文此后又有改动" in docx_text(RESPONSE)


@pytest.mark.parametrize(**article_only)
def test_a_revision_goes_through_the_relay(paper, provider):
    paper.use(provider, planner={"relay": True}, writer={"relay": True})
    assert "relay export" in paper.fails("revise", "demo", "第一节再作申说", "--yes")
    relay_to_the_end(paper, provider)
    paper.ok("revise", "demo", "第一节再作申说", "--yes")
    assert "instruction" in writers(paper).values()


@pytest.mark.parametrize(**article_only)
def test_what_was_proposed_for_another_text_is_not_accepted(paper):
    project = kaoju.Workspace(".").project("demo")
    revision = project.revise("第一节再作申说")
    add_own(paper)
    with pytest.raises(kaoju.KaojuError, match="has changed since"):
        project.accept(revision, [1])


def test_revising_needs_a_model_and_something_to_go_by(built):
    assert "needs a model" in built.fails("revise", "demo", "改短")
    assert "nothing to revise by" in built.fails("revise", "demo")
    assert "没有.docx" in built.fails("revise", "demo", "没有.docx")


def test_two_versions_are_compared_and_the_first_restored(paper):
    first = Path(DOCX).read_bytes()
    add_own(paper)
    paper.replace(DRAFT, "这一句", "那两行")
    paper.ok("build")
    assert [version["number"] for version in paper.json("versions", "demo")] == [1, 2]
    assert list(writers(paper).values()).count("author") == 3  # with the note

    out = paper.ok("diff", "demo", "--docx", "changes.docx").out
    assert "[-这一句-]{+那两行+}" in out
    assert "带着自己的注〔我的注。〕" in out
    tracked = docx_xml("changes.docx", "document")
    assert ">这一句</w:delText>" in tracked
    assert "<w:ins " in tracked
    assert "我的注。" in footnotes("changes.docx")
    assert len(footnotes("changes.docx")) == len(footnotes(DOCX))

    paper.ok("versions", "demo", "--restore", "1")
    paper.ok("build", "--frozen")
    assert Path(DOCX).read_bytes() == first
    assert "nothing changed" in paper.ok("diff", "demo", "1", "3").out
    assert "choose from 1 to 3" in paper.fails("diff", "demo", "9")
