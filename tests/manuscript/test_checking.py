"""`kaoju check`, on papers as their authors would have typed them."""

from pathlib import Path

import docx
import pypandoc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.manuscript.checking.locating import locations
from tests.corpus.making import pdf_of, row
from tests.corpus.test_index import shelf_of
from tests.corpus.test_structure import juan, shelve
from tests.workspace import DOCX, docx_text

TEXT = [
    "諸州歲歉必發常平惠民諸倉粟或平價以糶或貸以",
    "種食(種音腫/去聲)或直以振給之無分於主客户不足則遣",
    "使馳傳發省倉或轉漕粟於他路或募富民出錢粟",
]
PAPER = """
宋制“诸州岁歉，必发常平、惠民诸仓粟”[^a]，又“或贷以种食，或直以振给之……或募富民出钱粟”。[^b]
所谓“国家与社会的互动”，近人多有论述。史称“無分於主客户”，又称“不足则遣吏驰传发省仓”。[^c]

其文曰：

> 或平价以粜，或贷以种食，或直以振给之。[^d]

另有“岁饥则开仓以赈之而后奏闻”一语。[^e]

[^a]: 《试史》卷178《食货上》，第4335页。
[^b]: 同上，卷一七九。
[^c]: 《试史》卷一百七十八。按注云“种音肿，去声”。
[^d]: 《试录》卷2。
[^e]: 《宋会要辑稿》食货六八。
"""
STATUSES = ["variant", "variant", "exact", "differs", "variant", "variant", "not_found"]


@pytest.fixture
def library(workspace):
    corpus = Path("data/kanripo_repos")
    corpus.mkdir(parents=True, exist_ok=True)
    shelve(corpus, "KR2a9999", juan("一百七十八", *TEXT), people="元-某甲")
    shelve(corpus, "KR2m9999", juan("二", *TEXT[:2], title="試錄"), people="清-某乙")
    for file in (corpus / "KR2m9999/KR2m9999_001.txt", corpus / "KR-Catalog/KR/KR2m.txt"):
        file.write_text(file.read_text("utf-8").replace("試史", "試錄"), "utf-8")
    return workspace


def test_a_docx_gets_a_finding_and_a_comment_for_each_quotation_and_is_not_changed(library):
    pypandoc.convert_text(PAPER, "docx", "markdown-smart", outputfile="论 文.docx")
    before = Path("论 文.docx").read_bytes()
    assert library.kaoju("check", "论 文.docx").status == 1
    first, elided, _, wrong, in_note, block, absent = findings = library.json("check", "论 文.docx")
    assert [finding["status"] for finding in findings] == STATUSES
    assert (first["position"], first["cited_juan"], elided["cited_juan"]) == (
        "卷一百七十八",
        None,
        179,
    )
    assert elided["source_text"] == "或貸以種食（種音腫去聲）或直以振給之……或募富民出錢粟"
    assert wrong["marked"] == "不足则遣【吏→使】驰传发省仓"
    assert (in_note["in_note"], in_note["voice"]) == (True, "夹注")
    assert (first["title"], block["title"]) == ("試史", "試錄")
    assert (absent["not_searched"], absent["piece_id"]) == (["宋会要辑稿"], None)

    assert Path("论 文.docx").read_bytes() == before
    assert [file.name for file in Path().glob("*checked*")] == ["论 文.checked.docx"]
    comments = [comment.text for comment in docx.Document("论 文.checked.docx").comments]
    assert len(comments) == len(findings)
    assert "卷次不合：注作卷179" in comments[1]
    assert "未检得不等于引文有误" in comments[-1]
    assert docx_text("论 文.checked.docx") == docx_text("论 文.docx")

    library.write("论 文.checked.docx", "an editor's work")
    assert "(2).docx" in library.kaoju("check", "论 文.docx").out


def test_an_authors_lead_in_is_no_part_of_the_quotation(library):
    library.write("a.md", "史臣云：“或直以振给之，无分于主客户，不足则遣使驰传发省仓。”\n")
    (finding,) = library.json("check", "a.md")
    assert (finding["status"], finding["quotation"][:2]) == ("variant", "或直")


def test_a_quotation_with_faults_all_through_is_found_in_the_book_that_is_named(library):
    library.write("a.md", "史称“不足则令使驰传开省仓或转漕米于他路”（《试史》卷178）。\n")
    assert [one["marked"].count("→") for one in library.json("check", "a.md")] == [3]


@pytest.mark.parametrize(
    ("note", "position", "flags"),
    [
        ("《试论·止雨》", "止雨", {}),
        ("《试论》卷一《求雨篇》", "求雨", {}),
        ("《试论》卷一《祭义》", "求雨", {"cited_chapter": "祭义"}),
        ("《试论·别本所题》", "求雨", {}),
        ("《试史》卷178", "求雨", {"cited_book": "试史"}),
    ],
)
def test_a_note_chooses_among_chapters_and_a_wrong_book_or_chapter_is_flagged(
    library, note, position, flags
):
    same, corpus = "令縣邑以水日禱社稷山川家人祀户", Path("data/kanripo_repos")
    filler = [TEXT[0]] * 7  # so that no page has two 篇
    chapters = [("求雨第一", same), ("止雨第二", same), ("祭義第三", TEXT[2])]
    lines = [line for name, words in chapters for line in (f"　　{name}", *filler, words, *filler)]
    shelve(corpus, "KR3a9999", juan("一", *lines, title="試論"))
    for file in (corpus / "KR3a9999/KR3a9999_001.txt", corpus / "KR-Catalog/KR/KR3a.txt"):
        file.write_text(file.read_text("utf-8").replace("試史", "試論"), "utf-8")
    library.write("a.md", f"其法是“令县邑以水日祷社稷山川”（{note}）。\n")
    (finding,) = library.json("check", "a.md")
    assert position in finding["position"]
    assert {name: one for name, one in finding.items() if name[:6] == "cited_" and one} == flags


@pytest.mark.parametrize(
    ("name", "encoding"), [("a.md", "utf-8-sig"), ("a.MD", "gb18030"), ("a.txt", "utf-16")]
)
def test_markdown_and_text_give_the_same_findings(library, name, encoding):
    text = PAPER
    for key, mark in zip("abcde", "①②③④⑤", strict=True) if name == "a.txt" else ():
        text = text.replace(f"[^{key}]: ", mark).replace(f"[^{key}]", mark).replace("> ", "　　")
    library.write(name, text.replace("\n", "\r\n").encode(encoding))
    findings = library.json("check", name)
    assert sorted(finding["status"] for finding in findings) == sorted(STATUSES)
    assert [finding["cited_juan"] for finding in findings if finding["cited_juan"]] == [179]


@pytest.mark.parametrize("mark", ["①", "1"])
def test_a_quotation_in_a_pdf_is_read_across_its_lines_with_its_note(library, mark):
    lines = [
        "宋代的制度见于正史，所谓“诸州岁歉，必发常",
        "平、惠民诸仓粟”①，就是其中的一例。",
        "①《试史》卷17。",
    ]
    library.write(
        "a.pdf",
        pdf_of(
            [
                "".join(
                    row(line.replace("①", mark), 72, 700 - 20 * n) for n, line in enumerate(lines)
                )
            ]
        ),
    )
    (finding,) = library.json("check", "a.pdf")
    assert (finding["status"], finding["cited_juan"]) == ("variant", 17)


def test_a_passage_that_is_only_like_one_in_a_book_that_we_lack_is_not_called_wrong(library):
    library.write("a.txt", "其法“诸州岁歉必发常平广惠诸仓粟”（《文献通考》卷26）。")
    assert "not found" in library.ok("check", "a.txt").out


@pytest.mark.parametrize(
    ("name", "told"), [("a.doc", "save it as docx"), ("a.docx", "cannot be read as a docx")]
)
def test_a_file_that_cannot_be_read_is_named(library, name, told):
    library.write(name, "not a paper")
    assert told in library.fails("check", name)


def test_kaojus_own_paper_is_found_true(built):
    findings = built.json("check", DOCX, "--corpus", "data/sample", "-o", "copy.docx")
    assert len(findings) > 10
    assert {finding["status"] for finding in findings} == {"exact"}


SOURCE = "".join(map(chr, range(0x4E00, 0x4E00 + 3000, 25)))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(0, 70), st.integers(10, 40), st.data())
def test_one_wrong_character_is_always_one_difference(start, length, data):
    shelf = shelf_of([[SOURCE[:33], f"{SOURCE[33:50]}（注）{SOURCE[50:80]}", SOURCE[80:]]])
    words, at = SOURCE[start : start + length], data.draw(st.integers(1, length - 2))
    wrong = words[:at] + data.draw(st.sampled_from(["", "龍", f"龍{words[at]}"])) + words[at + 1 :]
    assert min(found.distance for found in locations(shelf, [words])) == 0
    assert min(found.distance for found in locations(shelf, [wrong])) == 1


def test_a_lookalike_is_found_by_a_search_and_is_still_a_difference(library):
    shelve(Path("data/kanripo_repos"), "KR2a9998", juan("一", "羽林監棗袛建置屯田時嵗饑旱軍食不足"))
    assert [hit["match"] for hit in library.json("search", "枣祗")] == ["棗袛"]
    library.write("a.md", "史称“羽林监枣祗建置屯田，时岁饥旱”。")
    assert "【祗→袛】" in library.json("check", "a.md")[0]["marked"]


def test_a_converters_wrong_traditional_form_is_a_difference(library):
    shelve(Path("data/kanripo_repos"), "KR2a9998", juan("一", "春三月皇后親蠶於北郊以勸天下"))
    library.write("a.md", "史称“皇後親蠶於北郊以勸天下”，即“皇后亲蚕于北郊以劝天下”。")
    wrong, simplified = library.json("check", "a.md")
    assert (wrong["marked"][:6], simplified["status"]) == ("皇【後→后】", "variant")


def test_each_ibid_is_of_the_note_before_it_and_a_range_holds_its_juan(library):
    library.write(
        "a.md",
        "史称“或平价以粜，或贷以种食”[^1]，“必发常平惠民诸仓粟”[^2]。又称“遣使驰传发省仓”[^3]，“或募富民出钱粟”[^4]。"
        "所谓“诸州岁歉必发常平”[^5]。\n\n"
        "[^1]: 《试录》卷2。\n[^2]: 同上。\n[^3]: 《试史》卷一七三至一七九、一八一。\n[^4]: 同上。\n[^5]: 前引《试录》卷二。\n",
    )
    findings = library.json("check", "a.md")
    assert [one["title"] for one in findings] == ["試錄", "試錄", "試史", "試史", "試錄"]
    assert not any(one["cited_juan"] or one["cited_book"] for one in findings)
