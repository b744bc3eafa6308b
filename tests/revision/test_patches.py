"""A small change to what a paper is made from has a small effect."""

import shutil
from pathlib import Path

import pytest

from tests.revision.conftest import FORMS
from tests.revision.steps import (
    article_only,
    build,
    changed,
    cited,
    reject,
    replays,
    sections,
    uncited,
)
from tests.workspace import ABSTRACTS, DOCX, DRAFT, OUTLINE, PROJECT, PROPOSAL, REVIEW, subsections


def cited_once(paper):
    """A page that shares its claim with another, with the one section that cites it."""
    shared = (s["evidence_anchors"] for s in subsections(paper.load(OUTLINE)))
    anchors = {anchor for some in shared if len(some) > 1 for anchor in some}
    return next((i, at[0]) for i, at in cited(paper).items() if len(at) == 1 and i in anchors)


@pytest.mark.parametrize("form", FORMS)
def test_a_first_build_is_estimated_within_a_half(online, form):
    online.configure(**FORMS[form])
    assert build(online) > 50


def test_a_word_changed_in_the_proposal_costs_one_request_and_leaves_the_paper(paper):
    draft, docx = paper.read(DRAFT), Path(DOCX).read_bytes()
    paper.replace(PROPOSAL, "只为占位", "只为充数")
    assert build(paper) == 1
    assert (paper.read(DRAFT), Path(DOCX).read_bytes()) == (draft, docx)


@pytest.mark.slow
def test_rejecting_a_page_that_is_not_cited_costs_nothing(paper):
    draft = paper.read(DRAFT)
    for piece_id in uncited(paper):
        reject(paper, piece_id)
        assert build(paper) == 0
        assert paper.read(DRAFT) == draft


@pytest.mark.parametrize(**article_only)
def test_nor_does_rejecting_an_anchor_that_the_writer_left_unused(paper, provider):
    piece_id, _ = cited_once(paper)

    def leave_out(request, reply):
        if request.kind == "section":
            words = next(r["original_text"] for r in corpus if r["piece_id"] == piece_id)
            number = request.text.partition(words)[0].rpartition('<史料 n="')[2].partition('"')[0]
            calls = (f"[{number}]", f"[{number}:") if words in request.text else ()
            texts = [
                t for t in reply["section_text"] if not any(c in t for c in (*calls, "〔表〕"))
            ]
            return {"section_text": texts, "short_because": "史料少。"}
        return None

    corpus, provider.tamper = paper.load("outputs/demo/2_final_corpus.yaml"), leave_out
    paper.configure(length=4100)
    paper.ok("build")
    assert not cited(paper)[piece_id]
    draft = paper.read(DRAFT)
    reject(paper, piece_id)
    assert build(paper) == 0
    assert paper.read(DRAFT) == draft
    assert piece_id not in paper.read(OUTLINE)


def test_rejecting_a_cited_page_changes_only_its_section_and_can_be_undone_for_free(paper):
    piece_id, section = cited_once(paper)
    first, before = paper.snapshot(), sections(paper)
    reject(paper, piece_id)
    assert build(paper) <= 4
    assert changed(before, sections(paper)) == [section]
    assert piece_id not in paper.read(DRAFT)
    assert replays(paper)

    second = paper.snapshot()
    shutil.rmtree("outputs")
    paper.ok("build", "--frozen")
    assert paper.snapshot() == second

    rulings = paper.read(REVIEW)
    Path(REVIEW).unlink()
    paper.ok("build", "--frozen")
    assert paper.snapshot() == first
    paper.write(REVIEW, rulings)
    paper.ok("build", "--frozen")
    assert paper.snapshot() == second


def test_a_claim_that_loses_all_its_pages_is_given_another(paper):
    before = sections(paper)
    anchors = subsections(paper.load(OUTLINE))[0]["evidence_anchors"]
    for piece_id in anchors:
        reject(paper, piece_id)
    paper.ok("build")
    (spare,) = subsections(paper.load(OUTLINE))[0]["evidence_anchors"]
    assert cited(paper)[spare]
    assert len(changed(before[1:-2], sections(paper)[1:-2])) == 1


def test_a_changed_thesis_is_one_patch_that_leaves_the_sections(paper, provider):
    before, title = sections(paper), paper.load(ABSTRACTS)["title"]
    paper.save(OUTLINE, paper.load(OUTLINE) | {"thesis_statement": "求雨之礼随时而变。"})
    assert build(paper) <= 3
    assert "求雨之礼随时而变" in provider.of_kind("text_patch")[0].text
    assert changed(before, sections(paper)) == [len(before) - 1]
    assert sections(paper)[-1].startswith(before[-1].rstrip())
    assert paper.load(ABSTRACTS)["title"] == title
    assert "改过的摘要" in paper.load(ABSTRACTS)["abstract"]


def test_a_proposal_that_moves_one_claim_has_only_that_tried_and_patched(paper, provider):
    before = sections(paper)
    paper.append(PROPOSAL, "\n首节的论点应当收窄。\n")
    assert build(paper) <= 9
    counts = provider.take_counts()
    assert [counts[kind] for kind in ("frame", "challenge", "text_patch")] == [1] * 3
    (section,) = changed(before, sections(paper))
    assert sections(paper)[section].startswith(before[section][:200])


@pytest.mark.parametrize(**article_only)
def test_a_subheading_that_is_reworded_in_the_outline_is_printed_so(paper):
    outline = paper.load(OUTLINE)
    chapter = next(one for one in outline["chapters"] if len(one["sections"]) > 1)
    chapter["sections"][0]["section_title"] = "壹、盐铁与常平"
    paper.save(OUTLINE, outline)
    paper.ok("build")
    assert "## （一）盐铁与常平\n" in paper.read(DRAFT)


def test_a_new_claim_is_written_beside_the_old_and_a_deleted_one_goes(paper):
    before, outline = sections(paper), paper.load(OUTLINE)
    unused = uncited(paper)
    claim = {
        "sub_section_title": "另说",
        "sub_section_argument": "另有一说。",
        "evidence_anchors": unused,
    }
    section = outline["chapters"][0]["sections"][0] | {"sub_sections": [claim]}
    outline["chapters"][0] = {
        "chapter_title": "另一章",
        "chapter_argument": "另起。",
        "sections": [section],
    }
    paper.save(OUTLINE, outline)
    paper.ok("build")
    assert all(cited(paper)[piece_id] for piece_id in unused)
    assert (
        sections(paper)[-4:] == before[-4:]
        if paper.form == "chapters"
        else sections(paper)[2:] == before[2:]
    )


def test_starting_afresh_gives_the_paper_of_a_first_build_and_can_be_undone(paper):
    paper.replace(PROPOSAL, "只为占位", "只为充数")
    paper.ok("build")
    patched, settings = paper.read(DRAFT), paper.read(PROJECT)
    paper.ok("build", "--afresh")
    afresh = paper.read(DRAFT)
    assert afresh != patched

    paper.write(PROJECT, settings)
    paper.ok("build", "--frozen")
    assert paper.read(DRAFT) == patched
    paper.forget_everything()
    paper.ok("build")
    assert paper.read(DRAFT) == afresh


def test_a_newer_generated_draft_is_merged_into_an_edited_one(paper):
    piece_id, _ = cited_once(paper)
    paper.replace(DRAFT, "# 初排版引注", "这是我自己写的一段。\n\n# 初排版引注")
    reject(paper, piece_id)
    assert piece_id in paper.fails("build")
    beside = DRAFT.replace(".md", ".generated.md")
    assert f"kaoju merge demo {beside}" in paper.ok("status").out
    paper.ok("merge", "demo", beside)
    paper.ok("build")
    assert "这是我自己写的一段。" in paper.read(DRAFT)
    assert piece_id not in paper.read(DRAFT)
    assert not Path(beside).exists()
