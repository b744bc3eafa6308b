"""Editing and revising a paper in the workbench."""

import re
import signal
from pathlib import Path

import docx
import pytest
from playwright.sync_api import expect

from pipeline.text.quotations import only_words
from tests.browsing import (
    build,
    downloaded,
    drop,
    field,
    go,
    press,
    saved,
    select,
    workbench,
)
from tests.workspace import ABSTRACTS, DOCX, DRAFT, OUTLINE, docx_text, docx_xml, footnotes

PROPOSAL = "outputs/demo/1_research_proposal.md"


def type_at_the_start(page, words):
    page.locator(".cm-line").first.click(position={"x": 12, "y": 12})
    page.keyboard.press("Control+Home")
    page.keyboard.insert_text(words)


def test_a_footnote_opens_its_page_and_an_altered_quotation_is_marked(famine):
    words, piece_id = re.search(r"「([^「」…]+)」\[@(pb:[^];]+)\]", famine.read(DRAFT)).groups()
    with workbench("demo/text", viewport={"width": 1366, "height": 3000}) as page:
        (quoted := page.locator(".quoted", has_text=words).first).locator(
            "~ .note-mark"
        ).first.click()
        marked = page.locator(f"[data-leaf='{piece_id}'] mark")
        marked.first.wait_for()
        assert only_words("".join(marked.all_inner_texts())) == only_words(words)

        press(page, "关闭")
        quoted.click(position={"x": 40, "y": 10})
        page.keyboard.insert_text("妄")
        expect(page.locator(".faulty", has_text="妄")).to_have_count(1)
        page.keyboard.press("Control+z")
        expect(page.locator(".faulty")).to_have_count(0)
        saved(page)
    assert words in famine.read(DRAFT)


@pytest.mark.slow
def test_words_selected_in_any_book_become_a_quotation_with_its_footnote(famine):
    with workbench("demo/text") as page:
        type_at_the_start(page, "<b>*史*</b>称")
        press(page, "插入引文")
        page.locator(".reader input:focus").fill("吴越大饥民死者过半")
        page.keyboard.press("Enter")
        page.locator(".hit").click()
        select(page, "民死者過半")
        press(page, "插入句中")
        select(page, "公盡所以救荒之術")
        press(page, "插入为独立引文")
        expect(page.locator(".block").first).to_contain_text("公盡所以救荒之術")
        build(page)
    assert "<b>史</b>称「民死者過半」" in docx_text(DOCX)
    assert "三朝名臣言行录" in footnotes(DOCX)[0]
    assert "\n公盡所以救荒之術\n" in docx_text(DOCX)


@pytest.mark.slow
def test_an_edit_in_a_text_editor_meanwhile_is_merged_or_else_both_are_kept(famine):
    with workbench("demo/text") as page:
        page.locator(".cm-line").first.wait_for()
        famine.replace(DRAFT, "。", "。记事本里添的。")
        type_at_the_start(page, "")
        page.keyboard.type("天地玄黄宇宙洪荒。")
        expect(page.locator(".cm-content")).to_contain_text("记事本里添的")
        saved(page)
        assert all(
            words in famine.read(DRAFT) for words in ("天地玄黄宇宙洪荒。", "记事本里添的。")
        )

        go(page, "题目与摘要")
        field(page, "题目").wait_for()
        famine.replace(ABSTRACTS, "测试论文", "记事本的题目")
        field(page, "题目").fill("页面的题目")
        expect(page.get_by_role("alert")).to_contain_text("在别处被改过")
    assert "记事本的题目" in famine.read(ABSTRACTS)
    (aside,) = Path("data/projects/demo/edits/replaced").glob("*abstracts*")
    assert "页面的题目" in famine.read(aside)


@pytest.mark.slow
def test_a_change_that_an_edited_text_holds_back_is_pointed_out_and_taken_in(famine):
    famine.replace(DRAFT, "。", "。我添的。")
    with workbench("demo/outline") as page:
        field(page, "标题").fill("一、我的标题")
        go(page, "生成")
        press(page, "生成 Word 稿")
        page.get_by_role("button", name="并入新生成的部分").click(timeout=60_000)
        expect(page.locator(".said")).to_be_visible()
        build(page)
        go(page, "自检清单")
        expect(page.locator("table", has_text="总页数")).to_contain_text("劝分")
    assert re.search("(?s)我添的.*一、我的标题", docx_text(DOCX))


@pytest.mark.slow
def test_text_typed_while_the_server_is_dead_is_saved_when_the_page_is_next_opened(famine):
    with workbench("demo/text") as page:
        type_at_the_start(page, "先存下的。")
        saved(page)
        page.server.stop(signal.SIGKILL)
        assert "先存下的。" in famine.read(DRAFT)
        page.keyboard.insert_text("断线时写的。")
        expect(page.get_by_role("alert")).to_contain_text("还没有保存")
        page.goto("about:blank")
        page.goto(f"{page.server.start().address}#/demo/text")
        expect(page.locator(".cm-line").first).to_contain_text("断线时写的。")
        saved(page)
    assert "先存下的。断线时写的。" in famine.read(DRAFT)


@pytest.mark.slow
def test_the_proposal_outline_abstracts_and_a_verdict_are_edited_in_forms(famine):
    with workbench("demo/proposal") as page:
        field(page, "研究计划").fill("我的计划：a: b")
        go(page, "大纲")
        field(page, "全文论点").fill("我的论点")
        go(page, "题目与摘要")
        field(page, "关键词").fill("劝分、常平;荒政")
        page.keyboard.press("Tab")
        field(page, "题目").fill("")
        expect(page.get_by_role("alert")).to_contain_text("还没有保存")
        field(page, "题目").fill("我的题目")
        saved(page)
        go(page, "论点")
        page.get_by_text("我不同意这个裁定").first.click()
        field(page, "理由").fill("另有旁证")
        press(page, "改判")
        expect(page.locator("dd", has_text="另有旁证")).to_be_visible()
    assert famine.read(PROPOSAL).rstrip().endswith("我的计划：a: b")
    assert famine.load(OUTLINE)["thesis_statement"] == "我的论点"
    assert [*map(famine.load(ABSTRACTS).get, ("title", "keywords"))] == [
        "我的题目",
        ["劝分", "常平", "荒政"],
    ]


@pytest.mark.slow
def test_an_instruction_and_a_file_from_word_make_a_version_that_can_be_compared_and_undone(
    famine, provider
):
    first = docx_text(DOCX)
    with workbench("demo/") as page:
        document = docx.Document(downloaded(page, "下载 Word 稿"))
        [p for p in document.paragraphs if p.style.name == "Body Text"][-1].add_run("导师添的。")
        document.save("改稿.docx")

        go(page, "修改")
        field(page, "修改要求").fill("第一节写得简练些")
        press(page, "估算费用")
        expect(page.locator(".notice")).to_contain_text("预计请求模型")
        assert not provider.take_counts()
        press(page, "请模型提出修改")
        inserted = page.locator("ins").first.inner_text(timeout=60_000)
        go(page, "选书")
        press(page, "普查全部藏书")
        expect(page.get_by_text("重新普查")).to_be_visible(timeout=60_000)
        go(page, "修改")
        press(page, "采纳所选的 1 项")
        drop(page, "改过的 Word 稿", "改稿.docx")
        expect(page.get_by_text("并入了 1 处改动")).to_be_visible()
        build(page)
        revised = docx_text(downloaded(page, "下载 Word 稿"))
        assert inserted in revised
        assert "导师添的。" in revised
        page.get_by_text("给审稿人打包").click()
        package = downloaded(page, "下载复现包")

        go(page, "版本")
        expect(page.locator("ins", has_text="导师添的")).to_be_visible()
        assert "<w:ins " in docx_xml(downloaded(page, "下载带修订标记的 Word 稿"), "document")
        press(page, "恢复第 1 版")
        expect(page.locator(".said")).to_be_visible()
        build(page)
    assert docx_text(DOCX) == first
    assert famine.json("replay", package)["reproduced"]
