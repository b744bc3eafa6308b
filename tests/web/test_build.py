"""From nothing to a docx in the workbench, and the other ways in which a build ends."""

import threading
from pathlib import Path

import pytest
import yaml
from dotenv import dotenv_values
from playwright.sync_api import expect

from tests.browsing import build, downloaded, drop, field, go, press, saved, search, workbench
from tests.deciding import TWO_TRIALS
from tests.indexes import serving, trial
from tests.mirror import Mirror
from tests.papers import BIBTEX
from tests.provider.server import Raw
from tests.studies import pupils
from tests.workspace import docx_text

KEY = "sk-never-shown-0123"


@pytest.mark.slow
def test_from_an_empty_folder_and_an_idea_to_a_docx(provider, kanripo, tmp_path, monkeypatch):
    def files(book):
        found = (path for path in (kanripo / book).rglob("*") if path.is_file())
        return {path.relative_to(kanripo / book): path.read_bytes() for path in found}

    monkeypatch.chdir(tmp_path)
    books = {book: files(book) for book in ("KR-Catalog", "KR-Gaiji", "KR2m0044")}
    with Mirror(books).start() as mirror, workbench() as page:
        answers = []
        page.on("response", lambda response: "/call/" in response.url and answers.append(response))
        field(page, "想研究什么").fill("宋代灾荒中的劝分")
        field(page, "课题名称").fill("宋代 劝分")
        press(page, "建立课题")

        page.get_by_role("link", name="连接模型").click()
        field(page, "服务商").select_option("")
        for label, typed in (("地址", provider.url), ("模型名称", "m"), ("密钥", KEY)):
            field(page, label).fill(typed)
        provider.tamper = lambda *_: Raw(401, {"error": {"message": f"bad key {KEY}"}})
        press(page, "保存并测试")
        expect(page.get_by_role("alert")).to_contain_text("不接受这个密钥")
        provider.tamper = lambda _, reply: reply
        press(page, "再测试一次")
        expect(page.get_by_text("连接正常")).to_be_visible()

        page.reload()
        expect(field(page, "模型名称")).to_have_value("m")
        page.get_by_text("价格与分工").click()
        field(page, "每百万输入词元的价格").fill("２元")
        press(page, "保存并测试")
        expect(page.get_by_role("alert")).to_contain_text("价格没有读懂")
        field(page, "每百万输出词元的价格").fill("¥8")
        press(page, "保存并测试")
        expect(page.get_by_text("连接正常")).to_be_visible()
        kept = yaml.safe_load(Path("kaoju.yaml").read_bytes())["models"]["default"]
        assert (kept["base_url"], kept["price"]) == (provider.url, {"input": 2, "output": 8})
        assert dotenv_values(".env")[kept["api_key_env"]] == KEY
        answers.clear()  # the browser keeps no body from before a reload

        go(page, "藏书")
        page.get_by_text("下载不了？").click()
        field(page, "镜像地址").fill(mirror.url)
        press(page, "保存")
        expect(page.locator(".said")).to_be_visible()
        go(page, "选书")
        press(page, "下载书目")
        expect(page.get_by_text("本机有 0 种")).to_be_visible()
        search(page, "《救荒活民书》")
        press(page, "下载")
        expect(field(page, "列入范围")).to_be_checked()
        press(page, "普查全部藏书")
        field(page, "全书").uncheck(timeout=60_000)
        field(page, "全书").check()

        go(page, "设置")
        Path("札记.txt").write_text("淳熙八年浙東饑，朱熹勸分，富民出粟。", "gb18030")
        Path("导出.bib").write_text(BIBTEX, "utf-8")
        drop(page, "自备的史料", "札记.txt")
        drop(page, "参考文献题录", "导出.bib")
        expect(page.get_by_text("条题录")).to_be_visible()
        field(page, "字数").fill("三千五")
        page.keyboard.press("Tab")
        expect(page.get_by_text("请填一个数")).to_be_visible()
        for typed, read in (("1.2万字", "12000"), ("两千", "2000")):
            field(page, "字数").fill(typed)
            page.keyboard.press("Tab")
            expect(field(page, "字数")).to_have_value(read)
        field(page, "字数").fill("３,０００字")
        field(page, "作者").fill("某甲")
        saved(page)

        provider.take_counts()
        go(page, "生成")
        expect(page.get_by_text("预计请求模型")).to_be_visible()
        assert not provider.take_counts()
        build(page)
        assert "某甲" in docx_text(downloaded(page, "下载 Word 稿"))
        assert not any(KEY.encode() in answer.body() for answer in answers[:-1])
        mirror.shutdown()
    assert "length: 3000" in Path("data/projects/宋代 劝分/project.yaml").read_text("utf-8")
    assert "朱熹勸分" in Path("outputs/宋代 劝分/2_final_corpus.yaml").read_text("utf-8")
    assert not Path("outputs/demo").exists()


@pytest.mark.slow
def test_a_build_says_why_fails_with_a_remedy_and_is_cancelled_and_resumed(famine, provider):
    famine.configure(themes=["劝分", "常平", "捕蝗"])
    held, answered = threading.Event(), []

    def slowly(request, reply):
        if len(answered) >= 3:
            held.wait(60)
        else:
            answered.append(request.body)
        return reply

    with workbench("demo/") as page:
        expect(page.locator("dl")).to_contain_text("研究计划设置改了")
        provider.tamper = lambda *_: Raw(402, {"error": {"message": "Insufficient Balance"}})
        press(page, "生成 Word 稿")
        expect(page.get_by_role("alert")).to_contain_text("充值后再生成", timeout=60_000)

        provider.tamper = slowly
        press(page, "生成 Word 稿")
        expect(page.locator(".job")).to_contain_text("研究计划")
        while len(answered) < 3:
            page.wait_for_timeout(100)
        page.reload()
        press(page.locator(".job"), "停止")
        expect(page.get_by_text("已停止")).to_be_visible()
        held.set()

        asked = []
        provider.tamper = lambda request, reply: asked.append(request.body) or reply
        build(page)
    assert asked
    assert answered[0] not in asked


@pytest.mark.slow
def test_requests_go_out_and_answers_come_in_through_the_relay(famine, provider):
    famine.save("kaoju.yaml", {"models": {"default": {"provider": "relay", "model": "chat"}}})
    with workbench("demo/") as page:
        assert "REPLY" in downloaded(page, "导出请求").read_text("utf-8")
        requests = downloaded(page, "导出为批量接口的格式")
        famine.write("答复.jsonl", "\n".join(provider.answer(requests.read_bytes().splitlines())))
        drop(page, "导入答复", "答复.jsonl")
        expect(page.locator(".said")).to_contain_text("收下了 1 条答复")
        before = requests.read_bytes()
        assert downloaded(page, "导出为批量接口的格式").read_bytes() != before


@pytest.mark.slow
def test_a_project_of_the_first_edition_is_upgraded(built):
    built.replace("data/projects/demo/kaoju.lock", "edition: 2", "edition: 1")
    built.ok("build")
    with workbench("demo/") as page:
        press(page, "看看升级要花多少")
        press(page, "升级")
        expect(page.get_by_text("可以升级")).to_have_count(0, timeout=60_000)
    assert built.load("data/projects/demo/kaoju.lock")["edition"] == 2


@pytest.mark.slow
def test_a_decision_is_built_from_dropped_studies_and_its_findings_are_shown(decision):
    with workbench("tutor/") as page:
        go(page, "设置")
        for name, text in TWO_TRIALS.items():
            Path(f"{name}.md").write_text(text, "utf-8")
            drop(page, "放入研究文献", f"{name}.md")
            expect(page.get_by_text(f"{name}.md")).to_be_visible()
        build(page, "生成报告")
        go(page, "报告")
        report = page.frame_locator("iframe")
        report.locator("nav a[href='#findings']").click()
        expect(report.locator(".finding")).to_have_count(2)


@pytest.mark.slow
def test_a_decision_goes_from_a_search_through_a_correction_to_a_pilot(decision):
    with (
        serving(decision.workspace, [trial("a"), trial("b", text=None)]),
        workbench("tutor/") as page,
    ):
        page.get_by_role("link", name="备齐文献").click()
        press(page, "开始检索")
        expect(page.get_by_text("没有公开的全文")).to_be_visible(timeout=60_000)
        build(page, "生成报告")
        go(page, "改判与共用")
        page.get_by_text("改判", exact=True).click()
        field(page, "直接与否").select_option("indirect")
        field(page, "理由").fill("别的工具")
        press(page, "保存")
        expect(page.get_by_text("你已改判：别的工具")).to_be_visible()
        go(page, "试点")
        field(page, "测什么").fill("期末考试")
        field(page, "值得发现的效应（标准差）").fill("中等")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("还没有保存")
        field(page, "值得发现的效应（标准差）").fill("０。５")
        press(page, "保存，并算出样本量")
        field(page, "这是模拟数据").check()
        drop(page, "试点的数据", pupils("成绩.csv"))
        expect(page.locator(".notice")).to_contain_text("不是随机分组")
        page.reload()
        expect(field(page, "值得发现的效应（标准差）")).to_have_value("0.5")
        expect(field(page, "这是模拟数据")).to_be_checked()
        build(page, "生成报告")
    assert decision["final_verdict.json"]["simulated"] == ["pilot.txt"]


@pytest.mark.slow
def test_juan_are_typed_as_a_historian_writes_them_and_a_gap_is_told_before_the_cost(
    online, kanripo, histories
):
    (corpus := Path("data/kanripo_repos")).mkdir()
    for book in (kanripo / "KR-Catalog", histories / "KR2a0012"):
        (corpus / book.name).symlink_to(book)
    online.ok("new", "wei", "--idea", "曹魏的屯田", "--scope", "KR2a0012")
    with workbench("wei/survey") as page:
        field(page, "只读哪几卷").fill("食货志")
        page.keyboard.press("Tab")
        expect(page.get_by_text("未生效")).to_be_visible()
        field(page, "只读哪几卷").fill("卷一至卷十六、第廿八卷，二〇 ３０")
        page.keyboard.press("Tab")
        expect(field(page, "只读哪几卷")).to_have_value("1-16，28，20，30")
        saved(page)
        go(page, "生成")
        expect(page.get_by_text("缺卷31—65")).to_be_visible(timeout=60_000)
    assert online.load("data/projects/wei/project.yaml")["scope"][0] == "KR2a0012:1-16"
