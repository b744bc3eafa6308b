"""`report.html` in a real browser, and the source cards."""

import json
import re
import zipfile
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.browsing import opened, shown
from tests.workspace import (
    CARDS,
    CORPUS,
    DOCX,
    DRAFT,
    OUTLINE,
    RAIN,
    RAIN_PIECE,
    REPORT,
    REVIEW,
    doit,
    footnotes,
)

pytestmark = pytest.mark.no_claims

SCRIPT = "</script><script>document.title='hit'</script><img src=x><!--"


def data_of(workspace, report=REPORT):
    return json.loads(re.search('id="data">(.*?)</script>', workspace.read(report))[1])


def test_the_report_comes_with_the_corpus_and_fills_in(online, provider):
    assert doit(REPORT).returncode == 0
    assert not provider.of_kind("outline")
    assert data_of(online)["outline"] is None
    online.ok("build", "--until", "outline")
    assert (data_of(online)["outline"], data_of(online)["quoted"]) == (online.load(OUTLINE), None)
    online.ok("build")
    assert [note["text"] for note in data_of(online)["footnotes"]] == footnotes(DOCX)
    assert online.ok("build").ran == []

    step_by_step = online.snapshot()
    online.forget_everything()
    assert doit("outputs/demo/provenance.json").returncode == 0
    assert online.snapshot() == step_by_step


def test_a_failed_build_leaves_a_report_of_what_is_still_true(paid):
    paid.replace(DRAFT, "# 结论\n", "「无中生有」\n\n# 结论\n")
    paid.fails("build")
    assert data_of(paid)["outline"]
    assert data_of(paid)["footnotes"] is None

    paid.save(CORPUS, paid.load(CORPUS)[1:])
    paid.ok("build", "--until", "corpus")
    assert data_of(paid)["outline"] is None


def test_the_browser_counts_searches_filters_and_follows_a_footnote(paid):
    corpus, disputes, verified = (
        paid.load(f"outputs/demo/2_{n}.yaml")
        for n in ("final_corpus", "disputed_data", "llm3_verified")
    )
    pairs = {(r["piece_id"], r["matched_theme"]) for r in verified}
    dismissed = [
        d["piece_id"] for d in disputes if (d["piece_id"], d["matched_theme"]) not in pairs
    ]
    quoted = set(re.findall(r"@(pb:[^];]+)", paid.read(DRAFT)))
    with opened(REPORT) as page:
        counts = page.locator(".funnel strong").all_inner_texts()
        assert (counts[0], counts[2], counts[4]) == (
            "120",
            str(len({r["piece_id"] for r in corpus})),
            str(len(quoted)),
        )

        page.get_by_role("button", name="祈雨").click()
        expect(page.locator("select[name=theme]")).to_have_value("祈雨")
        assert sorted(shown(page)) == sorted(
            r["piece_id"] for r in corpus if r["matched_theme"] == "祈雨"
        )
        page.get_by_role("button", name="清除条件").click()
        page.select_option("select[name=status]", "dismissed")
        assert sorted(shown(page)) == sorted(dismissed) != []
        expect(page.locator(".opinions").first).to_contain_text("llm3-model不相关")
        page.select_option("select[name=status]", "")
        page.select_option("select[name=use]", "quoted")
        assert set(shown(page)) == quoted

        page.get_by_role("link", name="大纲与脚注").click()
        page.locator("#outline-1 a").click()
        expect(page.locator(".card").first).to_be_visible()
        assert set(shown(page)) == {re.search(r"@(pb:[^];]+)", paid.read(DRAFT))[1]}
        page.get_by_role("link", name="脚注 1", exact=True).first.click()
        expect(page.locator(".sought")).to_contain_text(footnotes(DOCX)[0])

        page.get_by_role("link", name="构建记录").click()
        digest = paid.load("outputs/demo/provenance.json")["outputs"]["5_final_manuscript.docx"][
            "sha256"
        ]
        expect(page.locator("main")).to_contain_text(digest)


@pytest.mark.no_claims(False)
def test_back_returns_to_the_filters_and_the_place_and_the_claims_fit_a_phone(paid):
    with opened(REPORT, viewport={"width": 390, "height": 700}) as page:
        page.get_by_role("link", name="史料", exact=True).click()
        page.select_option("select[name=use]", "quoted")
        before, link = shown(page), page.locator(".actions a[href^='#outline']").last
        link.scroll_into_view_if_needed()
        scrolled = page.evaluate("scrollY")
        link.click()
        page.locator(".sought a").first.click()
        expect(page.locator("select[name=use]")).to_have_value("")
        page.go_back()
        page.go_back()
        expect(page.locator("select[name=use]")).to_have_value("quoted")
        assert (shown(page), page.evaluate("scrollY")) == (before, scrolled)
        assert scrolled > 700

        page.get_by_role("link", name="论点", exact=True).click()
        assert page.locator(".verdicts").bounding_box()["width"] < 390


def test_search_folds_variants_and_a_card_has_notes_neighbours_and_a_citation(built):
    with opened(REPORT, permissions=["clipboard-read", "clipboard-write"]) as page:
        page.get_by_role("link", name="史料", exact=True).click()
        page.fill("input[type=search]", "春旱求雨，令县邑")
        assert shown(page) == [RAIN_PIECE]
        expect(page.locator("mark")).to_have_text("春旱求雨令縣邑")
        page.get_by_text("前后页").click()
        expect(page.locator(".neighbours .text")).to_have_count(2)
        page.get_by_role("button", name="复制出处").click()
        expect(page.get_by_role("button", name="已复制")).to_be_visible()
        assert page.evaluate("navigator.clipboard.readText()") in footnotes(DOCX)

        page.fill("input[type=search]", "周礼 暵热气")
        expect(page.locator(".text small")).to_have_text(["（旱暵之事謂雩也", "暵熱氣", "也）"])


@pytest.mark.slow
def test_english_dark_phone_and_print(workspace):
    workspace.configure(themes=["祈雨", "灾异", "天", "民"])
    workspace.ok("build", "--until", "corpus")
    passages = len(data_of(workspace)["cases"])
    with opened(REPORT, viewport={"width": 360, "height": 700}, color_scheme="dark") as page:
        expect(page.locator("html")).to_have_attribute("data-scheme", "dark")
        page.get_by_role("button", name="English").click()
        page.get_by_role("button", name="Light").click()
        expect(page.locator("html")).to_have_attribute("data-scheme", "light")
        expect(page.locator(".notice")).to_contain_text("No language model took part")
        for view in ("Evidence", "Outline", "Build", "Overview"):
            page.get_by_role("link", name=view, exact=True).click()
            expect(page.locator("nav [aria-current]")).to_have_text(view)
            assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert page.locator("main").count() == 6
        assert len(shown(page)) == passages > 20


@pytest.mark.no_claims(False)
def test_markup_anywhere_shows_as_text_and_nothing_is_fetched(online, provider):
    def inject(request, reply):
        if request.kind == "screen":
            for match in (m for passage in reply["passages"] for m in passage["matches"]):
                match["reason"] = f"理由{SCRIPT}"
        elif request.kind == "frame":
            reply["extracts"][0]["span"] = f"祈雨{SCRIPT}雨"
        elif request.kind == "audit":
            reply["sources"][0]["remark"] = SCRIPT
        elif request.kind == "outline":
            reply["thesis_statement"] = SCRIPT
        return reply | {"title": SCRIPT} if request.kind == "abstracts" else reply

    provider.tamper = inject
    online.write("data/projects/demo/sources/a.txt", f"祈雨{SCRIPT}雨")
    online.write(
        "data/projects/demo/sources/metadata.yaml", json.dumps({"a.txt": {"title": f"书{SCRIPT}"}})
    )
    online.configure(idea=SCRIPT, scope=[])
    online.ok("build")
    with opened(REPORT) as page:
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        for part in (
            "h1",
            ".tree .thesis",
            ".card h3",
            ".card .text",
            ".card .opinions",
            ".claim .words",
            ".claim .muted:text('审查')",
        ):
            expect(page.locator(part)).to_contain_text(SCRIPT)
        assert page.title() == f"{SCRIPT} · 考据"
        assert page.locator("img").count() == 0
        assert page.requested == [Path(REPORT).resolve().as_uri()]


def test_a_page_of_kanripo_links_to_it_and_the_demo_does_not(workspace):
    workspace.write(RAIN, workspace.read(RAIN).replace("_DEMO_", "_SBCK_"))
    workspace.ok("build", "--until", "corpus")
    urls = {leaf["id"]: leaf["url"] for leaf in data_of(workspace)["leaves"]}
    assert urls["pb:KR1e0122_SBCK_016-1a"] == "https://www.kanripo.org/text/KR1e0122/016#1a"
    assert not any(url for piece_id, url in urls.items() if "DEMO" in piece_id)


def test_the_source_cards_hold_the_final_corpus_and_no_formula(workspace):
    texts = ["=1+祈雨", "+祈雨", "@祈雨", "{=祈雨}", "<r>祈雨</r>", "http://example.org/祈雨"]
    for number, text in enumerate(texts):
        workspace.write(f"data/projects/demo/sources/={number}.txt", text)
    workspace.save(REVIEW, [{"piece_id": RAIN_PIECE, "theme": "祈雨", "note": '=HYPERLINK("x")'}])
    workspace.ok("build")
    head, *rows = openpyxl.load_workbook(CARDS)["史料卡片"].iter_rows()
    cards = [{name.value: cell.value for name, cell in zip(head, row, strict=True)} for row in rows]
    assert sorted((c["编号"], c["主题"], c["原文"], c["收录理由"]) for c in cards) == sorted(
        (r["piece_id"], r["matched_theme"], r["original_text"], r["reason"])
        for r in workspace.load(CORPUS)
    )
    assert {*texts} <= {card["原文"] for card in cards}
    assert '=HYPERLINK("x")' in [card["研究者批注"] for card in cards]
    assert {cell.number_format for row in rows for cell in row} == {"@"}
    with zipfile.ZipFile(CARDS) as package:
        assert not re.search(b"<f[ >]|<hyperlink", package.read("xl/worksheets/sheet1.xml"))
