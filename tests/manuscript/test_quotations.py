"""Excerpts, added punctuation, notes, and what stops a false quotation."""

import random
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.contracts.editions import NEWEST_RULES
from pipeline.contracts.errors import KaojuError
from pipeline.literature.library import Library
from pipeline.manuscript.audit import audit_quotations
from pipeline.manuscript.draft import Draft, Paragraph, Quotation
from pipeline.manuscript.paper import Abstracts, Paper
from pipeline.manuscript.quotations import QuotationBinder, QuotationChecker, UnsourcedError, cut
from pipeline.manuscript.readback import PrintedDocument
from pipeline.paper.files import QUOTABLE
from pipeline.paper.polish import checked
from pipeline.text.quotations import MARKS, with_marks_of
from tests.corruptions import KINDS, corrupted
from tests.papers import BIBTEX, evidence, manuscript, quoting, witness
from tests.workspace import (
    ABSTRACTS,
    CHECKLIST,
    DOCX,
    DRAFT,
    RAIN_PIECE,
    REFERENCES,
    docx_text,
    docx_xml,
    footnotes,
)

pytestmark = pytest.mark.no_claims

FIRST = witness("大夫曰匈奴背叛不臣（漢書曰匈奴其先夏后氏之）")
SECOND = witness("（苗裔也）數爲寇暴於邊鄙備之則勞中國之士", "1b", FIRST.piece_id)
RUN = [FIRST, SECOND]
BARE = "春旱求雨令縣邑以水日禱社稷山川家人祀戶無伐名木無斬山林"


@pytest.fixture
def bare(online, provider):
    """A project whose one source is two unpunctuated leaves."""
    online.write(
        "data/sample/KR1e0999/KR1e0999_001.txt",
        f"#+TITLE: 雩書\n<pb:KR1e0999_WYG_001-1a>¶\n{BARE}¶\n<pb:KR1e0999_WYG_001-1b>¶\n八日於邑東門之外爲四通之壇求雨¶\n",
    )
    online.configure(scope=["KR1e0999"], themes=["求雨"])
    return online


def test_no_corruption_of_a_draft_gets_past_either_check(paid):
    text = paid.read(DRAFT)
    found = QUOTABLE.read(Path("outputs/demo", QUOTABLE.name))
    texts = {piece.piece_id: piece.text for piece in found.by_id.values()}
    for seed in range(200):
        spoiled, line = corrupted(text, texts, KINDS[seed % len(KINDS)], random.Random(seed))
        draft = Draft.parse(spoiled, Path(DRAFT))
        with pytest.raises(KaojuError, match=f"line {line}: "):
            checked(draft, QuotationChecker(found, Library()))
        if seed < 2 * len(KINDS):  # and were that check passed by, the docx is read back
            with pytest.raises(KaojuError, match="must reach the docx unchanged"):
                manuscript(draft.for_print().blocks, list(found.by_id.values()))


def test_a_typed_mismatch_fails_with_its_line_and_a_diff_and_the_last_docx_stays(built):
    good = Path(DOCX).read_bytes()
    typed = f"我的话。\n又一行「春旱求雪」[@{RAIN_PIECE}]。\n\n# 结论\n"
    built.replace(DRAFT, "# 结论\n", typed)
    line = built.read(DRAFT).split("\n").index(typed.split("\n")[1]) + 1
    error = built.fails("build")
    assert f"line {line}: " in error
    assert re.search("quoted: …春旱求雪.*\n.*source: …春旱求雨", error)
    assert Path(DOCX).read_bytes() == good


def test_a_quotation_typed_into_the_abstract_is_checked_and_cited(built):
    built.save(ABSTRACTS, built.load(ABSTRACTS) | {"abstract": f"论「春旱求雨」[@{RAIN_PIECE}]。"})
    built.ok("build")
    assert "摘要：论「春旱求雨」。" in docx_text(DOCX)
    assert "卷十六 求雨" in footnotes(DOCX)[0]
    built.replace(ABSTRACTS, "春旱", "夏旱")
    assert re.search("5_abstracts.yaml.*\nabstract: the quotation differs", built.fails("build"))


@pytest.mark.parametrize(
    ("copy", "words", "leaves"),
    [
        ("匈奴背叛不臣，数为寇暴", "匈奴背叛不臣（漢書曰匈奴其先夏后氏之）（苗裔也）數爲寇暴", 2),
        ("其先夏后氏之苗裔也", "其先夏后氏之）（苗裔也", 2),
        ("（苗裔也）数为寇暴", "（苗裔也）數爲寇暴", 1),
        ("备之则劳中国之士。", "備之則勞中國之士", 1),
    ],
)
def test_an_excerpt_is_cut_from_the_source_across_a_page_break(copy, words, leaves):
    place = cut(copy, RUN)
    assert (place.text, len(place.piece_ids)) == (words, leaves)


@pytest.mark.parametrize("copy", ["背叛不臣漢書曰", "匈奴背叛……邊鄙", "匈奴叛背", ""])
def test_an_excerpt_is_one_unbroken_stretch_of_one_voice_or_of_whole_notes(copy):
    with pytest.raises(UnsourcedError):
        cut(copy, RUN)


def test_words_of_a_note_are_attributed_to_the_note():
    prose = QuotationBinder().bind("「汉书曰匈奴」，「匈奴」，「不臣数为寇暴」。", [RUN])
    result = manuscript([prose, Quotation("其先夏后氏之", (FIRST.piece_id,))], RUN)
    book = "鹽鐵論: 卷一 本議第一[M]. 張之象, 注. 文渊阁四库全书本"
    assert footnotes(result) == [
        f"{book}: 叶1a（引文为張之象注）.",
        f"桓寬. {book}: 叶1a.",
        f"桓寬. {book}: 叶1a-1b（括号内为張之象注）.",
        f"{book}: 叶1a（引文为張之象注）.",
    ]
    small = re.findall(
        '"InterlinearNote".*?<w:t[^>]*>(.*?)<', docx_xml(result, "document"), re.DOTALL
    )
    assert small == ["（漢書曰匈奴其先夏后氏之）（苗裔也）"]


@pytest.mark.parametrize(
    ("words", "rules", "fault"),
    [
        (BARE[:8], {}, "quotation: excerpt"),
        (BARE[:8], {"quotation": "excerpt"}, None),
        (f"{BARE}。", {}, "punctuate: true"),
        (f"{BARE}。", {"punctuate": True}, None),
        ("春旱，求雨……", {"quotation": "excerpt", "punctuate": True}, "differs"),
        ("春旱，求雪。", {"quotation": "excerpt", "punctuate": True}, "differs"),
    ],
)
def test_a_block_may_be_cut_or_punctuated_only_as_the_project_allows(words, rules, fault):
    page = witness(BARE)
    checker = QuotationChecker(evidence(page), Library(), **rules)
    faults = [found for _, found in checker.faults(Quotation(words, (page.piece_id,)))]
    assert [fault in found for found in faults] == [True] * bool(fault)


def test_a_punctuated_source_is_never_punctuated_anew():
    page = witness("春旱求雨。令縣邑")
    checker = QuotationChecker(evidence(page), Library(), "excerpt", punctuate=True)
    assert list(checker.faults(Paragraph(f"「春旱，求雨」[@{page.piece_id}]")))


@given(st.text("雨爲為𩔖\uf9d0〓　（）", min_size=1), st.data())
def test_marks_are_accepted_only_if_removing_them_gives_back_the_source(source, data):
    extra = st.lists(
        st.sampled_from(["", "", "", *MARKS]), min_size=len(source), max_size=len(source)
    )
    copy = "".join(c + mark for c, mark in zip(source, data.draw(extra), strict=True))
    assert with_marks_of(copy, source) == copy
    assert with_marks_of(copy.replace("爲", "为"), source) == copy
    at = data.draw(st.integers(0, len(copy)))
    assert (
        with_marks_of(copy[:at] + data.draw(st.sampled_from("雨雪…")) + copy[at:], source) is None
    )
    assert "雨" not in source or with_marks_of(copy.replace("雨", "", 1), source) is None


def test_a_models_excerpt_and_punctuation_reach_the_docx_in_the_sources_characters(bare, provider):
    def simplify(request, reply):
        if request.kind == "subsection":
            reply["paragraphs"][0] |= {
                "excerpt": "无斩山林八日于邑东门之外",
                "analysis": "「无伐名木，无斩山林」。",
            }
        return (
            {"punctuated": "无斩山林。八日，于邑东门之外"}
            if request.kind == "punctuation"
            else reply
        )

    provider.tamper = simplify
    bare.configure(quotation="Excerpt", punctuate=True)
    bare.ok("build")
    assert "\n無斬山林。八日，於邑東門之外\n「無伐名木，無斬山林」。" in docx_text(DOCX)
    assert [note.split(": ")[-1] for note in footnotes(DOCX)] == [
        "叶1a-1b（标点为引者所加）.",
        "叶1a（标点为引者所加）.",
    ]
    assert "100%" in bare.read(CHECKLIST)
    bare.ok("verify", "demo")


def test_an_invented_excerpt_is_asked_for_again_and_then_fails(bare, provider):
    provider.tamper = lambda request, reply: (
        (request.kind == "subsection" and reply["paragraphs"][0].update(excerpt="春旱求雪"))
        or reply
    )
    bare.configure(quotation="excerpt")
    assert "quoted: …春旱求雪" in bare.fails("build")
    assert len(provider.of_kind("subsection")) == 3


def test_punctuation_that_changes_a_character_is_never_used_and_can_be_retried(bare, provider):
    provider.tamper = lambda request, reply: (
        {"punctuated": reply["punctuated"].replace("旱", "早")}
        if request.kind == "punctuation"
        else reply
    )
    bare.configure(punctuate=True)
    assert "stand unpunctuated" in bare.ok("build").err
    assert BARE in docx_text(DOCX)
    assert "未能加上标点" in bare.read(CHECKLIST)
    assert not any("标点" in note for note in footnotes(DOCX))

    provider.tamper = lambda request, reply: None
    bare.ok("build", "--retry")
    assert "春旱求雨，令縣邑以水日。" in docx_text(DOCX)


def test_offline_excerpts_are_cut_around_the_themes_words(built):
    whole = sum(map(len, re.findall("^> .*", built.read(DRAFT), re.MULTILINE)))
    built.configure(quotation="excerpt", punctuate=True)
    built.ok("build")
    assert sum(map(len, re.findall("^> .*", built.read(DRAFT), re.MULTILINE))) < whole
    assert "春旱求雨" in docx_text(DOCX)
    assert "100%" in built.read(CHECKLIST)


def test_quotations_from_the_library_are_listed_as_not_checked(workspace):
    workspace.write(REFERENCES, BIBTEX)
    workspace.ok("build")
    typed = "张三说「雩由郡县主持」[@zhang2001, 12]。\n\n> Rain was\n> compelled. [@doe1978, 250]\n\n# 结论\n"
    workspace.replace(DRAFT, "# 结论\n", typed)
    workspace.ok("build")
    checklist = workspace.read(CHECKLIST)
    assert "| 引自文献库、未经核对 | 2 |" in checklist
    assert "- Rain was compelled.（DOE J" in checklist
    assert "100%" not in checklist

    workspace.replace(DRAFT, "@zhang2001, 12", f"@zhang2001; @{RAIN_PIECE}")
    workspace.replace(DRAFT, "@doe1978", "@doe1987")
    error = workspace.fails("build")
    assert f"differs from {RAIN_PIECE}" in error
    assert "did you mean doe1978?" in error


@pytest.mark.parametrize(
    "typed",
    [
        "- > 天下本无此十个字的话",
        "有注[^a]。\n\n[^a]: > 天下本无此十个字的话",
        "&#12300;天下本无此十个字的话&#12301;",
        '::: {custom-style="Block Text"}\n天下本无此十个字的话\n:::',
    ],
)
def test_markdown_cannot_smuggle_a_quotation_in(typed):
    rules = frozenset() if "&#" in typed else NEWEST_RULES  # which print an entity as it is
    with pytest.raises(KaojuError, match="天下本无"):
        manuscript([quoting(FIRST), Paragraph(typed)], RUN, rules=rules)


def test_long_spans_in_any_other_marks_are_unverified_unless_their_source_holds_them(built):
    other = re.findall(r"@(pb:[^];]+)", built.read(DRAFT))[-1]
    true = "春旱求雨，令县邑以水日"
    typed = f'『天下本无此十个字的话』。“{true}”。“{true}祷”[@{other}]。^[注曰"注里也没有这八个字"。]\n\n# 结论\n'
    built.replace(DRAFT, "# 结论\n", typed)
    built.ok("build")
    unverified, loose = built.read(CHECKLIST).split("中找不到")[1].split("可在史料中找到")
    assert re.findall("^- (.*)", unverified, re.MULTILINE) == [
        f"{true}祷",
        "天下本无此十个字的话",
        "注里也没有这八个字",
    ]
    assert f"- {true}\n" in loose


def set_from(markdown):
    """Check and typeset what a person typed, and return the docx with the audit of it."""
    draft = Draft.parse(
        markdown.replace("$A", FIRST.piece_id).replace("$B", SECOND.piece_id), Path(DRAFT)
    ).for_print()
    QuotationChecker(evidence(*RUN), Library(), "excerpt").check(draft, DRAFT)
    result = manuscript(draft.blocks, RUN)
    paper = Paper(
        Abstracts(**dict.fromkeys(Abstracts.model_fields, "x")), draft, evidence(*RUN), Library()
    )
    return result, audit_quotations(PrintedDocument.read(result.getvalue()), paper)


@pytest.mark.parametrize(
    ("markdown", "printed", "notes"),
    [
        ("「不臣」[@$A][1]，见[@$A](下)。", "「不臣」[1]，见(下)。", ["叶1a.", "叶1a."]),
        ("曰「不臣」。[@$A][^注]\n\n[^注]：我的注", "曰「不臣」。", ["叶1a.", "我的注"]),
        ("＞ 匈奴背叛[@$A]\n> 中國之士[@$B]", "匈奴背叛\n中國之士", ["叶1a.", "叶1b."]),
        ("「夏后氏之苗裔也」[@$A；@$B]", "「夏后氏之苗裔也」", ["叶1a-1b（引文为張之象注）."]),
        ("“汉书曰，匈奴”[@$A]", "“汉书曰，匈奴”", ["叶1a（引文为張之象注）."]),
        ("#第一章\n有二：\n- 甲\n- 乙", "第一章\n有二：\n甲\n乙", []),
    ],
)
def test_ordinary_ways_of_typing_are_set_as_meant(markdown, printed, notes):
    result, audit = set_from(markdown)
    assert f"\n{printed}\n" in docx_text(result)
    assert [note.split(": ")[-1] for note in footnotes(result)] == notes
    assert not audit.unverified


@pytest.mark.parametrize(
    "markdown",
    [
        '曰：“大夫曰匈奴背叛不服"[@$A]。',
        "曰：”大夫曰匈奴背叛不服“[@$A]。",
        "曰：“大夫曰匈奴背叛不服[@$A]。",
        "“不服”[@$A]",
        "“備之則勞中國之士”，其说如此[@$A]。",
    ],
)
def test_a_false_span_is_unverified_however_its_marks_are_typed(markdown):
    assert len(set_from(markdown)[1].unverified) == 1


@pytest.mark.parametrize(
    "markdown", ["甲\n乙[^a]", "甲\n[^a]: 注", "甲\n「不臣」[@$A, 3]", "甲\n见 @x"]
)
def test_a_slip_in_a_note_or_a_citation_is_named_by_its_line(markdown):
    with pytest.raises(KaojuError, match="line 2: "):
        set_from(markdown)
