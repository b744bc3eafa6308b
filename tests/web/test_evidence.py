"""Judging evidence in the workbench, and losing nothing meanwhile."""

import signal

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.browsing import (
    build,
    downloaded,
    field,
    go,
    press,
    saved,
    search,
    select,
    shown,
    workbench,
)
from tests.workspace import CORPUS, PROJECT, REVIEW

MARKUP = "<img src=x onerror=\"document.title='hit'\">"


def decisions(workspace):
    entries = workspace.load(REVIEW) or []
    return {(e["piece_id"], e["theme"]): e["decision"] for e in entries if "decision" in e}


def notes(workspace):
    return [entry["note"] for entry in workspace.load(REVIEW) if "note" in entry]


def card(page, at=0):
    return page.locator(".card").nth(at)


def test_a_note_then_a_tap_are_both_saved_and_nothing_moves(famine):
    with workbench("demo/evidence", has_touch=True, viewport={"width": 390, "height": 800}) as page:
        field(card(page), "批注").fill(MARKUP)
        (button := card(page).get_by_role("button", name="剔除")).scroll_into_view_if_needed()
        before = button.bounding_box()
        button.tap()
        button.tap()
        saved(page)
        assert button.bounding_box() == before
        assert (set(decisions(famine).values()), notes(famine)) == ({"reject"}, [MARKUP])

        field(card(page), "批注").fill("不要这句")
        page.keyboard.press("Escape")
        saved(page)
        page.reload()
        expect(field(card(page), "批注")).to_have_value(MARKUP)
        expect(card(page)).to_contain_text("不在总库")
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_keys_work_under_an_input_method_and_undo_and_paging_skips_nothing(famine):
    def key(code):  # as a browser reports it while an input method is on
        page.dispatch_event("body", "keydown", {"key": "Process", "code": code})

    with workbench("demo/evidence?state=undecided&page=2") as page:
        card(page).wait_for()
        second = shown(page)
        press(page, "上一页")
        expect(page.locator(".pager")).to_contain_text("1 /")
        first = shown(page)
        for code in ("KeyA", "KeyJ", "KeyR", "KeyR", "KeyZ"):
            key(code)
        saved(page)
        assert {i: d for (i, _), d in decisions(famine).items()} == {
            first[0]: "accept",
            first[2]: "reject",
        }
        press(page, "下一页")
        expect(page.locator(".pager")).to_contain_text("2 /")
        assert shown(page) == second


def test_a_page_is_rejected_whole_unless_one_theme_is_unticked(famine):
    ids = [record["piece_id"] for record in famine.load(CORPUS)]
    twice = next(record for record in famine.load(CORPUS) if ids.count(record["piece_id"]) == 2)
    with workbench(f"demo/evidence?theme=劝分&words={twice['original_text'][:12]}") as page:
        field(card(page), "劝分").uncheck()
        expect(field(card(page), "常平")).to_be_checked()
        expect(card(page)).to_contain_text("在总库中")
        press(card(page), "剔除")
        saved(page)
    assert decisions(famine) == {(twice["piece_id"], theme): "reject" for theme in ("劝分", "常平")}


def test_two_tabs_and_a_text_editor_all_keep_their_notes(famine):
    with workbench("demo/evidence") as page:
        (other := page.context.new_page()).goto(page.url)
        card(other).wait_for()
        for tab, note in ((page, "甲注"), (other, "乙注")):
            field(card(tab), "批注").fill(note)
            tab.keyboard.press("Enter")
            saved(tab)
            famine.append(REVIEW, f"# {note}之后手写的\n")
        expect(field(card(other), "批注")).to_have_value("甲注　乙注")
    assert notes(famine) == ["甲注　乙注"]
    assert famine.read(REVIEW).count("之后手写的") == 2


@pytest.mark.slow
def test_what_is_decided_while_the_server_is_dead_is_saved_though_the_tab_is_closed(famine):
    with workbench("demo/evidence") as page:
        press(card(page), "收入")
        saved(page)
        page.server.stop(signal.SIGKILL)
        assert set(decisions(famine).values()) == {"accept"}
        press(card(page, 1), "剔除")
        expect(page.locator(".save-state")).to_have_text("1 项未保存")
        expect(page.get_by_role("alert")).to_contain_text("连不上")
        field(card(page, 1), "批注").fill("断线时写的")
        page.goto("about:blank")

        page.goto(page.server.start().address)
        saved(page)
    assert (set(decisions(famine).values()), notes(famine)) == (
        {"accept", "reject"},
        ["断线时写的"],
    )


@pytest.mark.slow
def test_a_broken_file_is_named_in_chinese_and_left_alone_until_it_is_mended(famine):
    with workbench("demo/evidence") as page:
        card(page).wait_for()
        famine.write(REVIEW, "- {half typed")
        press(card(page), "剔除")
        expect(page.get_by_role("alert")).to_contain_text(
            "review.yaml 第 2 行：这个文件的格式被改坏了"
        )
        assert famine.read(REVIEW) == "- {half typed"
        famine.write(REVIEW, "")
        saved(page)
    assert set(decisions(famine).values()) == {"reject"}


def test_back_returns_to_the_filters_and_the_place_and_the_export_holds_what_is_filtered(famine):
    with workbench("demo/evidence") as page:
        field(page, "主题").select_option("常平")
        field(page, "状态").select_option("kept")
        kept = {r["piece_id"] for r in famine.load(CORPUS) if r["matched_theme"] == "常平"}
        expect(page.get_by_text(f"{len(kept)} 页。文稿只用")).to_be_visible()
        rows = openpyxl.load_workbook(downloaded(page, "导出 Excel")).active.iter_rows(
            min_row=2, values_only=True
        )
        assert {row[-1] for row in rows} == kept

        page.mouse.wheel(0, 2000)
        page.wait_for_function("() => Object.values(sessionStorage).includes('2000')")
        go(page, "编年")
        expect(page.locator(".dated").first).to_be_visible()
        page.go_back()
        expect(field(page, "主题")).to_have_value("常平")
        page.wait_for_function("() => scrollY === 2000")


@pytest.mark.slow
def test_a_page_of_another_book_is_added_under_a_chosen_theme_and_given_its_speaker(famine):
    words = "吴越大饑民死者過半"
    with workbench("demo/search") as page:
        search(page, words)
        page.locator(".hit").click()
        field(page.locator(".reader"), "常平").check()
        saved(page)
        select(page, words)
        page.get_by_text("改正说话人和年代").click()
        field(page.locator(".reader"), "说话人").fill("某甲")
        field(page.locator(".reader"), "年代").fill("熙寧八年")
        press(page, "保存")
        expect(page.locator(".said")).to_contain_text("已保存。年代读作：1075 年")
        ((piece_id, theme),) = decisions(famine)
        assert (theme, famine.load(PROJECT)["scope"]) == ("常平", ["KR2m0044", piece_id])

        build(page)
        go(page, "编年")
        page.locator(".dated").first.wait_for()
        while not page.locator(".dated", has_text=words).count():
            pager = page.locator(".pager").text_content()
            press(page, "下一页")
            expect(page.locator(".pager")).not_to_have_text(pager)
        expect(page.locator(".dated", has_text=words)).to_contain_text("某甲")
        expect(page.locator(".dated", has_text=words).locator("b")).to_have_text("1075")


def test_the_pages_most_likely_missed_are_offered_and_a_decided_one_is_not_offered_again(famine):
    with workbench("demo/evidence?missed=1&theme=劝分") as page:
        press(card(page), "收入")
        saved(page)
        ((first, theme),) = decisions(famine)
        assert (first, theme) not in {
            (r["piece_id"], r["matched_theme"]) for r in famine.load(CORPUS)
        }
        press(page, "再查")
        expect(page.locator(f".card[data-piece='{first}']")).to_have_count(0)
        assert shown(page)
