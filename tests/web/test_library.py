"""Searching, reading and checking in the workbench."""

import docx
import openpyxl
import pytest
from playwright.sync_api import expect

from tests.browsing import downloaded, drop, field, press, search, select, workbench
from tests.workspace import docx_xml


@pytest.mark.slow
def test_a_search_is_whole_and_can_be_filtered_and_exported(famine):
    hits = famine.json("search", "民", "--scope", "KR2f0037")
    with workbench("/search") as page:
        search(page, "民")
        field(page, "书").select_option("KR2f0037")
        expect(page.get_by_text(f"{len(hits):,} 处")).to_be_visible()
        assert (
            openpyxl.load_workbook(downloaded(page, "导出 Excel")).active.max_row - 1
            == len(hits)
            > 200
        )

        for query, said in (("？", "没有可以检索的字"), ("雨" * 5000, "检索词最多")):
            search(page, query)
            expect(page.get_by_role("alert")).to_contain_text(said)


def test_a_long_quotation_over_two_pages_is_found_read_on_from_and_cited(famine):
    pool = famine.load("outputs/demo/_processed_data/kanripo_fragments.jsonl")
    at = next(n for n, page in enumerate(pool) if page["piece_id"].endswith("002-15a"))
    words = pool[at]["original_text"][-10:] + pool[at + 1]["original_text"][:60]
    with workbench("demo/search") as page:
        search(page, words)
        page.locator(".hit").click()
        expect(page.locator(".leaves mark")).to_have_text([words[:10], words[10:]])
        press(page, "往后读")
        expect(page.locator(".leaves .source").last).to_have_text(pool[at + 5]["original_text"])
        select(page, words[5:15])
        press(page, "复制引文和出处")
        expect(page.locator(".said")).to_be_visible()
        copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith(f"「{words[5:15]}」（董煟：《救荒活民書》卷中")
    assert "第15页a—第15页b" in copied


def test_anyones_paper_is_checked_and_comes_back_with_comments(famine):
    paper = docx.Document()
    paper.add_paragraph(
        "《救荒活民书》卷下云：“官抑其价，则客米不来。”又说：“人户名系上等，家实富足，至鬻田籴米以应期限。”"
    )
    paper.save("来稿.docx")
    with workbench("/check") as page:
        drop(page, "要核查的文章", "来稿.docx")
        expect(page.locator("article").first).to_contain_text("【富足→貧窘】")
        expect(page.locator("article").last).to_contain_text("文章注作卷下")
        assert "貧窘" in docx_xml(downloaded(page, "下载带批注的 Word 稿"), "comments")
