"""`form: article`, built through the test double and read back from the docx."""

import re
import shutil
from pathlib import Path

import docx
import pytest

from tests.corpus.making import p, pdf_file, r, word_of
from tests.papers import BIBTEX
from tests.workspace import (
    CHECKLIST,
    DOCX,
    DRAFT,
    OUTLINE,
    PROJECT,
    REFERENCES,
    docx_paragraphs,
    docx_text,
    docx_xml,
    footnotes,
)

ARTICLE = {
    "form": "article",
    "style": "lishi-yanjiu",
    "quotation": "excerpt",
    "punctuate": True,
    "omissions": True,
    "length": 4000,
}
SCHOLARSHIP = "data/projects/demo/scholarship"
HELD = "雩祭本由郡县长吏主持而朝廷并不过问"
PAGES = [["汉代雩祭考", "前人多以雩祭为国家大典", "31"], [HELD, "32"], ["其后渐归太常", "33"]]


@pytest.fixture
def article(paid, provider, tmp_path_factory):
    """The demo as an article, with a library and the text of one of its works."""
    first = tmp_path_factory.getbasetemp() / "article"
    if first.exists():
        shutil.rmtree("outputs")
        shutil.copytree(first, paid.folder, dirs_exist_ok=True)
    else:
        paid.configure(**ARTICLE)
        paid.write(REFERENCES, BIBTEX)
        paid.write(f"{SCHOLARSHIP}/下载 (1).pdf", pdf_file(PAGES))
        paid.ok("build")
        shutil.copytree(paid.folder, first, ignore=shutil.ignore_patterns("kaoju.yaml"))
    provider.take_counts()
    return paid


def insert(workspace, markdown):
    workspace.replace(DRAFT, "# 二、", f"{markdown}\n\n# 二、")


def kinds(provider):
    return {request.kind for request in provider.requests}


def test_an_article_has_numbered_sections_every_kind_of_quotation_and_its_length(article):
    headings = [text for style, text in docx_paragraphs(DOCX) if str(style).startswith("Heading")]
    assert headings[:6] == [
        *("一、节题一", "二、节题二", "三、节题三", "（一）小题三", "（二）小题四", "结　语")
    ]
    assert any(note.startswith("参见") for note in footnotes(DOCX))
    assert "BlockText" in dict(docx_paragraphs(DOCX))
    (table,) = docx.Document(DOCX).tables
    assert [cell.text for cell in table.rows[0].cells] == ["时间", "言者或出处", "原文"]
    assert all("footnoteReference" in row._tr.xml for row in table.rows[1:])
    assert "不是全部事件" in docx_text(DOCX)
    assert 'w:name="compatibilityMode"' in docx_xml(DOCX, "settings")
    attention = article.load("outputs/demo/_processed_data/attention.json")
    assert attention["characters"] == pytest.approx(4000, rel=0.15)
    article.ok("verify", "demo")
    article.ok("validate", OUTLINE)


def test_what_the_patches_did_not_meet_comes_first_in_the_checklist(article):
    first = re.search(r"^## 待办\n(.*?)^## ", article.read(CHECKLIST), re.MULTILINE | re.DOTALL)
    assert first.start() == article.read(CHECKLIST).index("## ")
    assert re.search(r"\*\*(.*?)\*\*", first[1])[1] == "处理通读之后仍未解决的 1 条意见"
    assert "补写" in docx_text(DOCX)


def test_a_paraphrase_typed_by_hand_is_all_that_is_asked_about_and_is_listed_if_unsupported(
    article, provider
):
    insert(article, "此说无据[@pb:KR1d0052_DEMO_003-3a {然則吾欲暴巫}]。")
    article.ok("build")
    (request,) = provider.of_kind("support")
    assert request.text.count("<话>") == 1
    assert kinds(provider) <= {"support", "abstracts"}
    assert "1 处得不到所注文字支持的转述**：\n    - 此说无据" in article.read(CHECKLIST)
    assert "然則吾欲暴巫}" not in docx_text(DOCX)


def test_a_lead_in_without_its_quotation_and_a_doubtful_claim_are_things_to_do(article):
    assert "引导语" not in article.read(CHECKLIST)
    insert(article, "其说有二：\n\n此事另有记载。其文云：")
    article.ok("build")
    checklist = article.read(CHECKLIST)
    assert "1 处下面没有引文的引导语**：\n    - 其文云：\n" in checklist
    claims = article.load("outputs/demo/3_claims.yaml")["claims"]
    doubtful = [claim["sub_section_title"] for claim in claims if claim["verdict"] == "PILOT"]
    assert f"{doubtful[0]}（存疑）" in checklist.split("## 一、")[0]


def test_tampering_is_refused_in_every_kind_of_quotation(article):
    draft, made = article.read(DRAFT), Path(DOCX).read_bytes()
    row = re.search(r"^\| 未详 \| (.*?) \| 「(.*?)」.*", draft, re.MULTILINE)
    piece = "@pb:KR1d0052_DEMO_003-3a"
    added = {
        f"「然則吾欲……而奚若」[{piece}]": True,
        f"「暴巫……暴尪」[{piece}]": False,
        f"「然則吾欲……而何若」[{piece}]": False,
        f"穆公欲暴巫[{piece} {{然則吾欲焚巫}}]": False,
        f"穆公欲暴巫[{piece} {{暴巫……暴尪}}]": False,
        f"> 然則吾欲暴巫[{piece} {{然則吾欲暴巫}}]": False,
        "「雩祭本由朝廷主持」[@zhang2001, 32]": False,
        f"「{HELD}」[@zhang2001, 33]": False,
    }
    changed = [
        draft.replace(row[0], row[0].replace(old, new))
        for old, new in ((row[2], row[2][::-1]), (row[1], "《左传》"), ("未详", "前1年"))
    ]
    changed += [
        draft.replace("# 二、", f"{t}\n\n# 二、") for t, is_true in added.items() if not is_true
    ]
    for text in changed:
        article.write(DRAFT, text)
        assert re.search(r"4_first_draft\.md(?s:.*)(line |:)\d+", article.fails("build"))
        assert Path(DOCX).read_bytes() == made
    article.write(DRAFT, draft.replace("# 二、", f"{next(iter(added))}\n\n# 二、"))
    article.ok("build")
    assert "然則吾欲……而奚若" in docx_text(DOCX)


def test_verify_finds_a_cell_changed_in_the_docx(article):
    document = docx.Document(DOCX)
    (run,) = (r for r in document.tables[0].cell(1, 2).paragraphs[0].runs if len(r.text) > 3)
    run.text = run.text[:2] + "僞" + run.text[3:]
    document.save(DOCX)
    result = article.kaoju("verify", "demo")
    assert result.status
    assert re.search("not what its source file says: .*僞", result.out + result.err)


def test_a_scholar_is_quoted_by_printed_page_traced_and_carried_in_the_package(article):
    insert(article, f"张三以为「{HELD}」[@zhang2001]。")
    article.ok("build")
    assert any(re.fullmatch("张三：《汉代雩祭考》.*第32页。", note) for note in footnotes(DOCX))
    article.ok("verify", "demo")
    number = next(n for n, note in enumerate(footnotes(DOCX), start=1) if "第32页" in note)
    traced = article.json("trace", "demo", number)
    assert HELD in traced["text"]
    assert traced["file"].endswith("scholarship/下载 (1).pdf")
    article.ok("pack", "demo", "-o", "demo.zip")
    assert "identical" in article.ok("replay", "demo.zip", "--into", "again").out

    article.write(f"{SCHOLARSHIP}/下载 (1).pdf", pdf_file([PAGES[0], ["别的话", "32"], PAGES[2]]))
    result = article.kaoju("verify", "demo")
    assert f"not what its source file says: {HELD}" in result.out + result.err


def test_a_text_that_matches_no_entry_is_refused_until_it_is_named_by_its_key(article):
    article.write(f"{SCHOLARSHIP}/某文.docx", word_of(p(r("这是一篇不知道题目的文章"))))
    assert re.search("某文.docx(?s:.*)name the file by its title", article.fails("build"))
    Path(f"{SCHOLARSHIP}/某文.docx").rename(f"{SCHOLARSHIP}/UNUSED.docx")
    article.ok("build")
    pages = article.load("outputs/demo/_processed_data/scholarship.json")
    assert {page["book"]["work"] for page in pages} == {"zhang2001", "unused"}


def test_the_planner_sees_review_notes_and_scholars_and_a_section_what_came_before(
    article, provider
):
    record = article.load("outputs/demo/2_final_corpus.yaml")[0]
    noted = {"piece_id": record["piece_id"], "theme": record["matched_theme"], "note": "此条最要紧"}
    article.save("data/projects/demo/review.yaml", [noted | {"decision": "accept"}])
    article.ok("build")
    assert "此条最要紧" in provider.of_kind("outline_patch")[0].text
    article.ok("build", "--afresh")
    (plan,) = provider.of_kind("plan")
    assert "此条最要紧" in plan.text
    assert HELD in plan.text
    assert ["<前文>" in request.text for request in provider.of_kind("section")] == [0, 1, 1]
    assert "三、节题三" in provider.of_kind("ends")[0].text


def test_an_article_that_falls_short_says_why_in_the_summary(article, provider):
    def short(request, reply):
        if request.kind == "section":
            texts = [text for text in reply["section_text"] if "占位" not in text]
            texts.append("凑足比例。" * 40)
            return reply | {"section_text": texts, "short_because": "只有两条史料。"}
        return None

    provider.tamper = short
    article.configure(length=9000)
    assert re.search("9,000(?s:.*)只有两条史料", article.ok("build").out)


@pytest.mark.no_claims
def test_with_no_model_an_article_sets_the_sources_out_in_the_script_asked_for(built):
    built.configure(form="article", script="traditional")
    built.ok("build")
    assert "結　語" in docx_text(DOCX)
    assert "本節的收錄範圍" in docx_text(DOCX)
    built.ok("verify", "demo")


def test_going_back_to_chapters_gives_the_earlier_paper_at_no_cost(paid, provider):
    settings, before = paid.read(PROJECT), Path(DOCX).read_bytes()
    paid.configure(form="article")
    assert paid.json("estimate", "demo")
    paid.ok("build")
    assert not kinds(provider) & {"screen", "arbitrate", "proposal"}
    provider.take_counts()
    paid.write(PROJECT, settings)
    paid.ok("build")
    assert not provider.requests
    assert Path(DOCX).read_bytes() == before


def test_a_new_project_is_an_article_and_its_settings_are_readable(workspace):
    workspace.ok("new", "rain", "--idea", "求雨", "--scope", "KR1")
    settings = workspace.read("data/projects/rain/project.yaml")
    assert "idea: 求雨\n" in settings
    assert "form: article\n" in settings
