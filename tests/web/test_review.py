"""A person's decisions: in `review.yaml`, and through the review page."""

import json
import re
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from pipeline.screening.files import ReviewFile
from pipeline.screening.review_file import record
from tests.browsing import opened, reviewing, shown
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


def ask(address, path="/", body=None, **headers):
    connection = HTTPConnection(urlsplit(address).netloc)
    connection.request(
        "POST" if body else "GET",
        path,
        body and json.dumps(body),
        {n.replace("_", "-"): v for n, v in headers.items()},
    )
    response = connection.getresponse()
    return response.status, response.read().decode(), dict(response.headers)


def test_reject_one_and_add_another_in_the_browser_and_the_manuscript_follows(paid, provider):
    doomed = anchored(paid)
    assert doomed["original_text"] in docx_text(DOCX)
    assert "學而時習之" not in docx_text(DOCX)
    with reviewing() as address, opened(address) as page:
        expect(page.locator(".card .chips").first).to_contain_text("仲裁")
        page.select_option("select[name=theme]", doomed["matched_theme"])
        page.keyboard.press("Tab")
        page.fill("input[type=search]", doomed["original_text"][:20])
        assert shown(page) == [doomed["piece_id"]]
        page.keyboard.press("Enter")
        page.keyboard.press("r")
        expect(page.locator(".chip.reject")).to_be_visible()
        assert paid.load(REVIEW) == [rejecting(doomed)]

        page.fill("input[type=search]", "学而时习之")
        assert shown(page) == []
        page.select_option("select[name=book]", "KR1e0122")
        page.get_by_role("button", name="检索全部所选书").click()
        expect(page.locator(".tally")).to_contain_text("有 0 页")
        page.select_option("select[name=book]", "")
        page.get_by_role("button", name="检索全部所选书").click()
        page.locator(".controls select").select_option("灾异")
        page.keyboard.press("a")
        page.keyboard.press("n")
        page.keyboard.type("a: r, 'k' #1")
        page.keyboard.press("Enter")
        expect(page.locator(".opinions")).to_contain_text("研究者a: r, 'k' #1")

        page.reload()
        page.select_option("select[name=decision]", "accept")
        assert shown(page) == [MISSED]
        assert all(url.startswith(address) for url in page.requested)

    paid.ok("build")
    assert not provider.of_kind("screen") + provider.of_kind("arbitrate")
    assert doomed["original_text"] not in docx_text(DOCX)
    assert "學而時習之" in docx_text(DOCX)
    added = paid.load(CORPUS)[-1]
    assert (added["matched_theme"], added["reason"], added["relevance_level"]) == (
        "灾异",
        "a: r, 'k' #1",
        "HIGH",
    )


@pytest.mark.slow
def test_the_same_on_real_books_and_then_with_an_edited_outline(online, provider, kanripo):
    markup, missed = "<script>document.title='hit'</script>", "pb:KR3a0006_WYG_001-23a"

    def inject(request, reply):
        for passage in reply["passages"] if request.kind == "screen" else ():
            passage["matches"][0]["reason"] = markup

    provider.tamper = inject
    online.configure(corpus=str(kanripo), scope=["KR1e0122", "KR3a0006"], themes=["求雨"])
    online.ok("build")
    provider.take_counts()
    doomed = anchored(online)
    pool = online.load("outputs/demo/_processed_data/kanripo_fragments.jsonl")
    (text,) = (f["original_text"] for f in pool if f["piece_id"] == missed)
    assert doomed["original_text"] in docx_text(DOCX)
    assert text not in docx_text(DOCX)

    with reviewing() as address, opened(address) as page:
        expect(page.locator(".opinions").first).to_contain_text(markup)
        page.select_option("select[name=status]", "final")
        page.fill("input[type=search]", doomed["original_text"][:20])
        assert shown(page) == [doomed["piece_id"]]
        page.get_by_role("button", name="剔除").click()
        expect(page.locator(".chip.reject")).to_be_visible()
        page.select_option("select[name=status]", "")
        page.fill("input[type=search]", text[:12])
        page.get_by_role("button", name="检索全部所选书").click()
        page.locator(f'.card[data-piece="{missed}"]').get_by_role("button", name="收入").click()
        expect(page.locator(".chip.accept")).to_be_visible()
        assert page.title() != "hit"
        assert all(url.startswith(address) for url in page.requested)

    def anchor_it(request, reply):  # the double anchors only a sample of a large corpus
        if request.kind == "outline" and f'id="{missed}"' in request.text:
            subsections(reply)[0]["evidence_anchors"].append(missed)

    provider.tamper = anchor_it
    online.ok("build")
    assert not provider.of_kind("screen") + provider.of_kind("arbitrate")
    assert doomed["original_text"] not in docx_text(DOCX)
    assert text in docx_text(DOCX)

    online.replace(OUTLINE, "全文论点", "我的论点")
    online.append(REVIEW, f"- {{piece_id: '{missed}', theme: 求雨, decision: reject}}\n")
    assert f"{missed} is not in the final corpus: you rejected it" in online.fails("build")


def test_unresolved_pages_come_first_and_a_failed_save_is_not_shown_as_saved(online, provider):
    provider.tamper = lambda request, reply: (
        "garbage" if request.kind == "screen" and "學而時習之" in request.text else reply
    )
    online.ok("build", "--until", "corpus")
    with reviewing() as address, opened(address) as page:
        expect(page.locator(".card").first).to_contain_text("回答无效")
        page.keyboard.press("j")
        page.keyboard.press("a")
        expect(page.locator(".chip.accept")).to_have_count(1)
        page.keyboard.press("j")
        page.keyboard.press("k")
        page.keyboard.press("u")
        expect(page.locator(".chip.accept")).to_have_count(0)
        assert not online.load(REVIEW)

        online.write(REVIEW, "- {half typed")
        page.keyboard.press("r")
        expect(page.get_by_role("alert")).to_contain_text("review.yaml")
        expect(page.locator(".chip.reject")).to_have_count(0)
        assert online.read(REVIEW) == "- {half typed"

        page.keyboard.press("n")
        page.keyboard.type("再看")
        page.keyboard.press("Enter")
        expect(page.locator(".note.unsaved")).to_have_count(1)
        page.evaluate("saving")
        online.write(REVIEW, "")
        page.keyboard.press("a")
        expect(page.locator(".chip.accept")).to_have_count(1)
        assert [(entry["decision"], entry["note"]) for entry in online.load(REVIEW)] == [
            ("accept", "再看")
        ]


def test_another_site_can_neither_read_nor_write(paid):
    decision = rejecting(anchored(paid))
    with reviewing() as address:
        _, page, headers = ask(address)
        token = re.search('"token":"(.*?)"', page)[1]
        assert headers["Content-Security-Policy"] == "frame-ancestors 'none'"
        assert headers["Cross-Origin-Resource-Policy"] == "same-origin"
        assert not any(name.startswith("Access-Control") for name in headers)
        refused = [
            ask(address, Host=f"rebound.example:{urlsplit(address).port}"),
            ask(address, Origin="http://other.example"),
            ask(address, "/search", {"words": "雨"}),
            ask(address, "/decision", decision),
            ask(address, "/decision", decision, X_Kaoju_Token="guess"),
            ask(address, "/decision", decision, X_Kaoju_Token=token, Origin="http://127.0.0.1:1"),
        ]
        assert [status for status, _, _ in refused] == [403] * 6
        assert (
            ask(address, "/decision", decision | {"decision": "maybe"}, X_Kaoju_Token=token)[0]
            == 400
        )
        assert ask(address, "/decision", decision | {"theme": "无"}, X_Kaoju_Token=token)[0] == 409
        assert not Path(REVIEW).exists()
        assert ask(address, "/decision", decision, X_Kaoju_Token=token)[0] == 200
        assert "--port" in paid.fails("review", "demo", "--port", urlsplit(address).port)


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


def test_the_pages_most_likely_missed_are_offered_and_a_decided_one_is_not_offered_again(built):
    with reviewing() as address, opened(address) as page:
        page.get_by_role("button", name="查漏").click()
        expect(page.locator(".tally")).to_contain_text("最可能漏掉的")
        first, *_ = shown(page)
        page.keyboard.press("a")
        expect(page.locator(".chip.accept")).to_be_visible()
        (decision,) = built.load(REVIEW)
        assert (decision["piece_id"], decision["decision"]) == (first, "accept")
        assert (first, decision["theme"]) not in pairs(built.load(CORPUS))
        page.keyboard.press("m")
        expect(page.locator(".chip.accept")).to_have_count(0)
        assert shown(page)
