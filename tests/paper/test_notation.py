"""What a writer asks for is cut from the source, or refused. Years and cells are code's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.corpus.pieces import Book, Person
from pipeline.llm.question import InvalidReplyError
from pipeline.manuscript.draft import Basis, Paragraph, Quotation
from pipeline.paper.article.cases import chart_of
from pipeline.paper.article.notation import Notation, numbered
from pipeline.paper.article.years import Calendar
from pipeline.text.quotations import only_words
from pipeline.text.script import in_script
from tests.papers import evidence, witness
from tests.strategies import HOSTILE

FIRST = "文學對曰竊聞治人之道防淫佚之原（淫過也佚放也）廣道德之端抑末利而開仁義"
SECOND = "毋示以利然後教化可興而風俗可移也今郡國有鹽鐵酒榷均輸與民爭利"
OTHER = "大夫曰匈奴背叛不臣數為寇暴於邊鄙"
ONE, TWO, FAR = (f"pb:KR3a0006_WYG_001-{page}" for page in ("1a", "1b", "5a"))
PAGES = evidence(witness(FIRST), witness(SECOND, "1b", previous=ONE), witness(OTHER, "5a"))


def read(*paragraphs, punctuate=True, omissions=True):
    return Notation(numbered({ONE, TWO, FAR}, PAGES), punctuate, omissions).read(paragraphs)


def citations(paragraph):
    return [part for part in paragraph.parts() if not isinstance(part, str)]


@pytest.mark.parametrize(
    ("typed", "printed", "pieces"),
    [
        ("「教化可兴，而风俗可移」[1]", "教化可興，而風俗可移", (TWO,)),
        ("「抑末利而開仁義，毋示以利」［1］", "抑末利而開仁義，毋示以利", (ONE, TWO)),
        ("「防淫佚之原，廣道德之端」[1]", "防淫佚之原，廣道德之端", (ONE,)),
        ("「今郡國有鹽鐵...與民爭利」[1]", "今郡國有鹽鐵……與民爭利", (TWO,)),
        ("「今郡國……有鹽鐵」[1]", "今郡國有鹽鐵", (TWO,)),
    ],
)
def test_a_quotation_has_the_sources_characters_and_the_writers_marks(typed, printed, pieces):
    (cited,) = citations(*read(f"文学说{typed}。"))
    assert (cited.words, cited.piece_ids) == (printed, pieces)


def test_marks_and_omissions_are_the_projects_to_allow():
    (cited,) = citations(*read("「教化可興，而風俗可移」[1]", punctuate=False))
    assert cited.words == "教化可興而風俗可移"
    with pytest.raises(InvalidReplyError, match="leave nothing out"):
        read("「今郡國有鹽鐵……與民爭利」[1]", omissions=False)


def test_one_note_binds_a_paraphrase_to_a_span_of_each_source():
    (cited,) = citations(*read("双方各执一词[1: 今郡國……與民爭利；2：匈奴背叛不臣]。"))
    assert cited.words is None
    assert cited.bases == (Basis((TWO,), "今郡國……與民爭利"), Basis((FAR,), "匈奴背叛不臣"))


@pytest.mark.parametrize(
    ("typed", "fault"),
    [
        ("「教化可廢」[1]", "is not in source 1"),
        ("「匈奴背叛」[1]", "is not in source 1"),
        ("「與民爭利……今郡國有」[1]", "in this order"),
        ("「教化可興」[3]", "there is no source 3"),
        ("「教化可興」", "needs the number of its source"),
        ("「教化可興[1]", "do not pair up"),
        ("文学主张教化[1]。", "give its span"),
        ("文学主张教化[1: 教化可廢]。", "is not in source 1"),
        ("“教化可興而風俗可移也”", "would pass for a quotation"),
        ("> 教化可興[1; 2]", "with one number"),
    ],
)
def test_what_the_sources_do_not_bear_out_is_refused(typed, fault):
    with pytest.raises(InvalidReplyError, match=fault):
        read(typed)


def test_the_prose_may_pick_up_a_word_of_a_block_but_not_repeat_it():
    block = "> 今郡國有鹽鐵、酒榷、均輸，與民爭利。[1]"
    assert read("所谓「與民爭利」[1]。", block) == [
        Paragraph("所谓“與民爭利”。"),
        Quotation("今郡國有鹽鐵、酒榷、均輸，與民爭利。", (TWO,)),
    ]
    with pytest.raises(InvalidReplyError, match="repeats a block"):
        read(block, "即「今郡國有鹽鐵酒榷均輸」[1]。")


@given(st.lists(st.integers(0, len(SECOND) // 2), min_size=2, max_size=6, unique=True))
def test_any_parts_in_order_are_cut_and_read_back_as_they_were_written(cuts):
    cuts = sorted(2 * cut for cut in cuts)
    parts = [SECOND[start:stop] for start, stop in zip(cuts[::2], cuts[1::2], strict=False)]
    notation = Notation(numbered({TWO}, PAGES), punctuate=True, omissions=True)
    (paragraph,) = notation.read([f"其言「{'……'.join(parts)}」[1]。"])
    assert citations(paragraph)[0].words.split("……") == parts
    assert notation.read([notation.write(paragraph)]) == [paragraph]


@given(
    st.lists(HOSTILE | st.sampled_from([*"「」[]>12:;", "……", "教化", "可興", "可廢"]), min_size=1)
)
def test_no_reply_puts_words_in_a_quotation_that_its_source_lacks(bits):
    try:
        (block,) = read("".join(bits))
    except InvalidReplyError:
        return
    for cited in [block.cited] if isinstance(block, Quotation) else citations(block):
        for words in filter(None, [cited.words, *(basis.words for basis in cited.bases)]):
            assert all(only_words(part) in FIRST + SECOND + OTHER for part in words.split("……"))


SONG = Book(id="KR2m0044", title="救荒活民書", dynasty="宋", authors=[Person(name="董煟")])


def dated(page, era, year):
    return witness(f"{era}旱", page, book=SONG, dates=[(0, era, year, None)])


@pytest.mark.parametrize(
    ("prose", "printed"),
    [
        ("淳熙八年旱，淳熙八年又饥。", "淳熙八年（1181）旱，淳熙八年又饥。"),
        ("乾道七年（1100）旱。", "乾道七年（1171）旱。"),
        ("灾后三年，其天下太平二年。", "灾后三年，其天下太平二年。"),
    ],
)
def test_code_gives_the_western_year_once_and_drops_a_models(prose, printed):
    calendar = Calendar(evidence(dated("1a", "淳熙八年", 1181)))
    assert calendar.with_years(prose, set()) == printed


def test_the_chart_counts_each_dated_page_once_and_says_what_it_leaves_out():
    years = {"乾道七年": 1171, "淳熙八年": 1181, "淳熙九年": 1182}
    pages = [dated(f"{n}a", *date) for n, date in enumerate(years.items(), start=1)]
    chart = chart_of(evidence(*pages, witness("旱", "9a", book=SONG)), "simplified")
    assert [*chart.counts.values()] == [1, 0, 2]
    assert "不是事件的次数；另有 1 页年代未详" in chart.note


@pytest.mark.parametrize(
    ("script", "typed", "printed"),
    [
        ("simplified", "乾道年間，朱熹勸分", "乾道年间，朱熹劝分"),
        ("traditional", "范仲淹、余靖劝分", "范仲淹、余靖勸分"),
    ],
)
def test_prose_is_put_in_one_script(script, typed, printed):
    assert in_script(script, typed) == printed
