"""A person's decisions: in `review.yaml`."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.screening.files import ReviewFile
from pipeline.screening.review_file import record
from tests.strategies import HOSTILE
from tests.workspace import CHECKLIST, CORPUS, DOCX, OUTLINE, REVIEW, docx_text, subsections

pytestmark = pytest.mark.no_claims

MISSED = "pb:KR1h0004_DEMO_001-1a"
"""The opening of 論語, which no model takes."""


def pairs(records):
    return [(r["piece_id"], r["matched_theme"]) for r in records]


def anchored(workspace):
    """A record that the paper quotes, of a piece that has no other."""
    corpus, anchors = (
        workspace.load(CORPUS),
        subsections(workspace.load(OUTLINE))[0]["evidence_anchors"],
    )
    ids = [r["piece_id"] for r in corpus]
    return next(r for r in corpus if r["piece_id"] in anchors and ids.count(r["piece_id"]) == 1)


def rejecting(record, **more):
    return {
        "piece_id": record["piece_id"],
        "theme": record["matched_theme"],
        "decision": "reject",
        **more,
    }


def test_there_is_nothing_to_review_before_the_corpus(workspace):
    assert "--until corpus" in workspace.fails("review", "demo")


def test_a_page_that_is_rejected_under_only_one_of_its_themes_is_pointed_out(built):
    corpus = built.load(CORPUS)
    ids = [record["piece_id"] for record in corpus]
    built.save(REVIEW, [rejecting(next(r for r in corpus if ids.count(r["piece_id"]) == 2))])
    assert "can still be quoted under" in built.ok("build", "--until", "corpus").err


def test_decisions_are_the_persons_and_outlive_rebuilds_models_and_edits(paid, provider):
    screened = paid.load("outputs/demo/2_consensus_data.yaml") + paid.load(
        "outputs/demo/2_llm3_verified.yaml"
    )
    assert paid.load(CORPUS) == screened
    doomed = anchored(paid)
    decisions = [
        rejecting(doomed, note="误收"),
        {"piece_id": MISSED, "theme": "祈雨", "decision": "accept", "note": ""},
    ]
    paid.save(CORPUS, screened[:-1])
    paid.save(REVIEW, decisions)
    paid.ok("build")
    assert pairs(paid.load("outputs/demo/2_final_corpus.json")) == [
        *pairs(r for r in screened[:-1] if r != doomed),
        (MISSED, "祈雨"),
    ]

    paid.ok("restore", CORPUS, "generated")
    paid.forget_everything()
    paid.use(provider, llm2={"model": "another"})
    paid.ok("build")
    assert (MISSED, "祈雨") in pairs(paid.load(CORPUS))
    assert pairs([doomed])[0] not in pairs(paid.load(CORPUS))
    recorded = paid.load("outputs/demo/provenance.json")["reviewed_by_person"]
    assert sorted(recorded, key=str) == sorted(decisions, key=str)
    assert re.search(
        f"(?s)研究者本人.*- 剔除 `{doomed['piece_id']}`（.*）：误收", paid.read(CHECKLIST)
    )
    assert "经作者审读，认可 1 条、剔除 1 条" in docx_text(DOCX)
    assert "reject: 误收 (review.yaml)" in paid.ok("trace", "demo", doomed["piece_id"]).out
    paid.ok("pack", "demo", "-o", "demo.zip")
    paid.ok("replay", "demo.zip")


def test_a_rejected_passage_that_an_edited_outline_anchors_is_a_clear_error(paid):
    doomed = anchored(paid)
    paid.replace(OUTLINE, "全文论点", "我的论点")
    paid.save(REVIEW, [rejecting(doomed)])
    error = paid.fails("build")
    assert "3_outline_matrix.yaml" in error
    assert (
        f"{doomed['piece_id']} is not in the final corpus: you rejected it in review.yaml" in error
    )


def test_a_decision_on_a_theme_or_book_that_is_gone_is_kept_and_reported(workspace):
    text = f"- {{piece_id: '{MISSED}', theme: 蝗灾, decision: accept}}\n- {{piece_id: KR9z0001_X_001-1a, theme: 祈雨, decision: accept}}\n"
    workspace.write(REVIEW, text)
    assert "2 of the decisions have no effect" in workspace.ok("build").err
    assert "没有生效" in workspace.read(CHECKLIST)
    assert workspace.read(REVIEW) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "- {piece_id: pb:KR1h0004_DEMO_001-999a, theme: 祈雨, decision: reject}",
            "not a piece of its book",
        ),
        (f"- {{piece_id: {MISSED}, theme: 祈雨, decision: maybe}}", "'accept' or 'reject'"),
        (f"- {{piece_id: {MISSED}, theme: 祈雨}}", "needs a 'decision'"),
    ],
)
def test_a_bad_decision_is_named(workspace, text, expected):
    workspace.write(REVIEW, text)
    error = workspace.fails("build")
    assert "review.yaml" in error
    assert expected in error


def test_a_file_typed_on_windows_means_the_same(workspace):
    typed = f"- Piece_ID：{MISSED[3:].lower().replace('kr', 'KR')}\r\n　theme：災異\r\n　decision：Accept\r\n　note：这一条记的是我自己的看法\r\n"
    workspace.write(REVIEW, typed.encode("gb18030"))
    workspace.ok("build", "--until", "corpus")
    assert pairs(workspace.load(CORPUS))[-1] == (MISSED, "灾异")


def test_a_note_that_looks_like_a_number_stays_as_typed(tmp_path):
    notes = ["12:30", "0123", "1.10", "no"]
    (path := tmp_path / "review.yaml").write_text(
        "".join(f"- {{piece_id: a, theme: b, note: {note}}}\n" for note in notes)
    )
    assert [entry.note for entry in ReviewFile(path).read()] == notes


def test_saving_keeps_the_comments_and_layout_of_the_other_entries(tmp_path):
    file = ReviewFile(tmp_path / "review.yaml")
    others = "# 第二批\n  - piece_id: b  # 存疑\n    theme: 雨\n    decision: accept"
    file.path.write_text(
        f"# 我的\n  - piece_id: a # 行内\n    theme: 雨\n    note: |\n      旧 #1\n{others}",
        "utf-8",
    )
    record(file, ("a", "雨"), {"decision": "reject"})
    record(file, ("c", "雨"), {"note": "新"})
    assert file.text() == (
        f"# 我的\n  # 行内\n  - {{piece_id: a, theme: 雨, decision: reject, note: '旧 #1'}}\n{others}\n  - {{piece_id: c, theme: 雨, note: 新}}\n"
    )


@given(
    st.sampled_from(
        ["", "[]", "# 注\n", "---\n", '[{"piece_id": "z", "theme": "雨", "note": "n"}]']
    ),
    st.lists(
        st.tuples(
            st.sampled_from("ab"),
            st.sampled_from(["accept", "reject", None]),
            HOSTILE | st.sampled_from(["", "甲，note：乙", "yes"]),
        ),
        max_size=6,
    ),
)
def test_what_is_saved_is_what_is_read(tmp_path_factory, start, changes):
    file = ReviewFile(tmp_path_factory.getbasetemp() / "review.yaml")
    file.path.write_text(start, "utf-8")
    expected = {entry.piece_id: (entry.decision, entry.note) for entry in file.read()}
    for piece_id, decision, note in changes:
        record(file, (piece_id, "雨"), {"decision": decision, "note": note})
        expected[piece_id] = (decision, note.strip())
    assert {e.piece_id: (e.decision, e.note.strip()) for e in file.read()} == {
        i: said for i, said in expected.items() if any(said)
    }


def test_a_private_note_is_not_given_as_the_reason(built):
    built.save(
        REVIEW, [{"piece_id": MISSED, "theme": "祈雨", "decision": "accept", "note": "私见"}]
    )
    built.ok("build")
    assert built.load(CORPUS)[-1]["reason"] == "研究者审定收入。"
    assert "私见" not in docx_text(DOCX)
