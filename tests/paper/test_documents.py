"""The documents that a book copies, and what a person says of them and of the verdicts."""

import re
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

from pipeline.corpus.pieces import Book
from pipeline.screening.documents import years_of
from tests.browsing import opened
from tests.corpus.test_structure import juan, paragraph, shelve
from tests.workspace import (
    CHECKLIST,
    CLAIMS,
    DOCX,
    OUTLINE,
    PROJECT,
    REPORT,
    docx_text,
    footnotes,
    subsections,
)

BOOK = "KR2m9999"
DOCUMENTS, CORRECTIONS = "outputs/demo/2_documents.yaml", "data/projects/demo/documents.yaml"
PAGES = [f"pb:{BOOK}_WYG_{n:03}-1a" for n in (1, 2, 3, 4)]
TEXTS = [
    "淳熙八年朱熹奏勸分之法不可抑配上户宜量力出粟",
    "元祐元年蘇軾奏州縣勸分多致騷擾富民反閉其廩",
    "乾道七年詔諸路勸分毋得科率違者監司按劾以聞",
    "上元二年詔勸分之家量與酬賞仍免本年差役一次",
]


class Study:
    """One claim on the first three pages, to which the skeptic has no objection."""

    silence = "passed"

    def __init__(self, workspace, provider, texts=TEXTS, claim="宋代劝分常成抑配", extent=None):
        self.claim = claim
        files = [juan(n, text[:21], text[21:]) for n, text in zip("一二三四", texts, strict=True)]
        shelve(Path("data/sample"), BOOK, *files, people="宋-董煟", extent=extent)
        workspace.configure(scope=[BOOK], themes=[{"theme": "劝分", "description": "劝富户出粟"}])
        provider.tamper = lambda request, reply: getattr(self, request.kind, lambda *_: None)(
            request, reply
        )

    def outline(self, request, reply):
        section = reply["chapters"][0]["sections"][0]
        subsection = {"sub_section_title": "抑配", "sub_section_argument": self.claim}
        section["sub_sections"] = [subsection | {"evidence_anchors": PAGES[:3]}]
        reply["chapters"] = [reply["chapters"][0] | {"sections": [section]}]

    def frame(self, request, reply):
        texts = re.findall("<原文>(.*?)</原文>", request.text)
        for extract, text in zip(reply["extracts"], texts, strict=True):
            extract |= {"span": re.search("[奏詔](.{12})", text)[1], "directness": "direct"}

    def challenge(self, request, reply):
        reply["counter_evidence"] = []
        for check in reply["checks"].values():
            check["outcome"] = "passed"
        reply["checks"]["silence"]["outcome"] = self.silence


def claim_of(workspace):
    (claim,) = workspace.load(CLAIMS)["claims"]
    return claim


def chronology():
    sheet = openpyxl.load_workbook("outputs/demo/2_chronology.xlsx").active
    return [(row[0], row[3], row[4]) for row in list(sheet.values)[1:] if "勸分" in row[8]]


def test_three_documents_in_one_book_are_three_witnesses_each_with_its_author_and_year(
    online, provider
):
    Study(online, provider)
    online.ok("build")
    claim = claim_of(online)
    assert [source["witness"] for source in claim["sources"]] == [
        "朱熹（1181）",
        "蘇軾（1086）",
        "诏令（1171）",
    ]
    assert claim["label"] == "可立论"
    assert any("淳熙八年〔1181〕朱熹奏议" in note for note in footnotes(DOCX))
    assert chronology() == [
        ("1086", "蘇軾", "奏议"),
        ("1171", "未署名", "诏令"),
        ("1181", "朱熹", "奏议"),
        ("675或761", "未署名", "诏令"),
    ]
    assert "Everything holds" in online.ok("verify", "demo").out
    with opened(Path(REPORT).resolve().as_uri() + "#timeline") as page:
        expect(page.locator("ol.timeline > li > strong")).to_have_text(
            ["1086", "1171", "1181", "675或761"]
        )

    online.configure(documents=False)
    online.ok("build", "--until", "claims")
    assert (claim_of(online)["label"], claim_of(online)["witnesses"]["supporting"]) == ("存疑", 1)


@pytest.mark.parametrize(
    "copy",
    ["淳熙八年熹奏賑糶一事但令鄉官各就本都曉諭", "紹興五年李綱奏勸分之法不可抑配上户宜量力出粟"],
)
def test_two_copies_of_a_document_count_once(online, provider, copy):
    """The first has its author and year, and the second its words."""
    Study(online, provider, [TEXTS[0], copy.replace("熹", "朱熹") + "勸分", *TEXTS[2:]])
    online.ok("build", "--until", "claims")
    assert claim_of(online)["witnesses"]["supporting"] == 2


@pytest.mark.parametrize(
    "invented", [{"author": "真德秀"}, {"date": "淳熙九年"}, {"opens": "書中所無之語"}]
)
def test_what_is_not_written_on_the_page_or_before_it_is_refused(online, provider, invented):
    study = Study(online, provider)
    study.documents = lambda request, reply: reply["documents"][0].update(invented)
    assert "no usable reply" in online.ok("build", "--until", "corpus").err
    assert online.load(DOCUMENTS) == []


@pytest.mark.parametrize(("author", "kept"), [("杜欽", ["杜欽"]), ("王欽", []), ("杜鄴", [])])
def test_a_life_lends_its_surname_to_a_given_name(online, provider, author, kept):
    study = Study(online, provider)
    life = juan("一", "　　杜周傳", "欽奏勸分之法不可抑配上户宜量力出粟")
    Path(f"data/sample/{BOOK}").rename("elsewhere")
    shelve(Path("data/sample"), BOOK, life)
    study.documents = lambda request, reply: reply.update(
        documents=[{"opens": "欽奏勸分之法", "kind": "memorial", "author": author}]
    )
    online.ok("build", "--until", "corpus")
    assert [document["author"] for document in online.load(DOCUMENTS)] == kept


def test_a_correction_outlasts_a_change_of_model_and_travels_in_a_package(online, provider):
    Study(online, provider)
    online.ok("build", "--until", "corpus")
    corrections = f"- piece_ids：{PAGES[3][3:]}\r\n  date: 上元二年 761\r\n  author: 唐肅宗\r\n- {{piece_ids: [{PAGES[1]}], kind: 书信}}\r\n"
    online.write(CORRECTIONS, corrections.encode("gb18030"))
    provider.take_counts()
    online.ok("build", "--until", "corpus")
    assert not provider.requests
    online.replace("kaoju.yaml", "planner-model", "another-model")
    online.ok("build")
    assert chronology()[:2] == [("761", "唐肅宗", "诏令"), ("1086", "蘇軾", "书信")]
    online.ok("pack", "demo", "-o", "demo.zip")
    assert "is reproduced" in online.ok("replay", "demo.zip", "--into", "opened").out

    online.write(CORRECTIONS, f"- {{piece_ids: [{PAGES[1]}], opens: 書中所無之語, kind: edict}}")
    assert "documents.yaml" in online.fails("build")


def test_a_claim_from_silence_cannot_pass_on_an_incomplete_book(online, provider):
    Study(online, provider, claim="宋代劝分之弊，《試史》未见记载", extent=9)
    result = online.ok("build")
    assert "4 of the catalogue's 9 卷" in result.err
    assert "4 of 9 卷" in result.out
    assert (claim_of(online)["label"], claim_of(online)["gate"]["withstood"]) == ("存疑", "failed")
    for text in (online.read(CHECKLIST), docx_text(DOCX)):
        assert (
            "电子本只有 4 卷，著录为 9 卷" in text.replace("\u00a0", " ")
            or "电子本只有4卷，著录为9卷" in text
        )


@pytest.mark.parametrize("outcome", ["passed", "caution"])
def test_a_claim_that_rests_on_what_is_there_passes_on_an_incomplete_book(
    online, provider, outcome
):
    Study(online, provider, extent=9).silence = outcome
    online.ok("build", "--until", "claims")
    assert claim_of(online)["label"] == "可立论"


def test_a_verdict_is_overruled_with_a_reason_and_can_be_taken_back(online, provider):
    Study(online, provider)
    online.ok("build", "--until", "claims")
    assert "needs a reason" in online.fails("overrule", "demo", "1.1.1", "存疑")
    assert "choose from" in online.fails("overrule", "demo", "1.1.1", "或然", "--reason", "x")
    online.ok("overrule", "demo", "1.1.1", "存疑", "--reason", "三件都只说两浙，*未及*他路")
    online.ok("build")
    assert (claim_of(online)["verdict"], claim_of(online)["overruled"]["verdict"]) == (
        "PILOT",
        "ADOPT",
    )
    assert (
        "程序裁定为“可立论”，作者改为“存疑”。理由：三件都只说两浙，\\*未及\\*他路"
        in online.read(CHECKLIST)
    )
    assert "经作者改判" in docx_text(DOCX)
    online.ok("overrule", "demo", "抑配")
    online.ok("build", "--until", "claims")
    assert claim_of(online)["verdict"] == "ADOPT"


@pytest.mark.no_claims
def test_a_page_of_a_book_outside_the_scope_is_added_and_cited_in_one_step(paid, provider):
    other = juan("一", *paragraph("無關"), *paragraph("其一") * 3, *paragraph("守臣祈雨而應"))
    shelve(Path("data/sample"), "KR4d9999", other)
    (found,) = paid.json("search", "守臣祈雨", "--corpus", "data/sample")
    before = paid.snapshot("data/projects")
    assert "is not a piece" in paid.fails("add", "demo", "pb:KR4d9999_WYG_001-9a")
    assert "no subsection" in paid.fails("add", "demo", found["piece_id"], "--to", "9.9.9")
    assert paid.snapshot("data/projects") == before

    paid.ok("add", "demo", found["piece_id"], "--to", "1.1.1")
    paid.ok("build")
    assert paid.load(PROJECT)["scope"][-1] == found["piece_id"]
    assert found["piece_id"] in subsections(paid.load(OUTLINE))[0]["evidence_anchors"]
    assert any("試史" in note for note in footnotes(DOCX))
    assert "無關" not in "".join(request.text for request in provider.of_kind("screen"))


@pytest.mark.parametrize(
    ("typed", "year"),
    [
        ("前４４", -44),
        ("初元5年", -44),
        ("初元五年3月", -44),
        ("公元5年", 5),
        ("54 BC", -54),
        ("貞觀二年628", 628),
        ("南宋1181年8月", 1181),
    ],
)
def test_figures_in_a_date_are_a_western_year_unless_they_count_an_era_or_a_month(typed, year):
    assert years_of(typed, Book(id=BOOK, title="試錄")) == [(year, year)]
