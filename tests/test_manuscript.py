"""Typesetting through the real pandoc, and the check of the finished file."""

import io
import zipfile
from pathlib import Path

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.contracts.draft import Draft, Heading, Paragraph, Quotation
from pipeline.contracts.evidence import Evidence, Witness
from pipeline.contracts.manuscript import Abstracts, Polished
from pipeline.contracts.sources import Book, Locator, Person
from pipeline.manuscript.quotations import bind
from pipeline.stages.typesetting import typeset
from pipeline.text.markdown import escape
from tests.strategies import HOSTILE
from tests.workspace import (
    CHECKLIST,
    DOCX,
    DRAFT,
    RAIN_PIECE,
    docx_paragraphs,
    docx_text,
    footnotes,
)

BOOK = Book(
    id="KR3a0006",
    title="鹽鐵論",
    authors=[Person(name="桓寬", role="撰")],
    commentators=[Person(name="張之象", role="注")],
)


def witness(text, page="1a", previous=None, **changes):
    fields = {
        "piece_id": f"pb:KR3a0006_WYG_001-{page}",
        "book": BOOK.id,
        "edition": "WYG",
        "part": "text",
        "division": "卷一",
        "chapters": [(0, "本議第一")],
        "pagination": "leaf",
        "page": page,
        "notes": [],
        "glyphs": [],
        "file": "KR3a0006/KR3a0006_001.txt",
        "line": 1,
        "continues": bool(previous),
    }
    locator = Locator(**fields | changes)
    return Witness(text=text, locator=locator, book=BOOK, previous=previous, records=[])


def quoting(*run):
    return Quotation("".join(w.text for w in run), tuple(w.piece_id for w in run))


def manuscript(blocks, witnesses, title="题"):
    abstracts = Abstracts(
        title=title,
        abstract=title,
        keywords=["k"],
        title_en="T",
        abstract_en="A",
        keywords_en=["k"],
    )
    polished = Polished(abstracts=abstracts, body=Draft(blocks).render(), revisions=[])
    evidence = Evidence(themes=[], readings=[], witnesses=witnesses)
    return io.BytesIO(typeset(polished, evidence, style="gb7714-2015", model_names={}))


def test_footnotes_give_author_title_juan_edition_and_leaf_every_time():
    first = witness("古者貴德")
    second = witness(
        "而賤利力耕", "1b", first.piece_id, chapters=[(0, "本議第一"), (3, "力耕第二")]
    )
    inline = bind("「贵德，而贱利」，又「力耕」。", [[first, second]])
    result = manuscript([quoting(first, second), inline], [first, second])
    assert footnotes(result) == [
        "桓寬. 鹽鐵論: 卷一 本議第一、力耕第二[M]. 文渊阁四库全书本: 叶1a-1b.",
        "桓寬. 鹽鐵論: 卷一 本議第一[M]. 文渊阁四库全书本: 叶1a-1b.",
        "桓寬. 鹽鐵論: 卷一 力耕第二[M]. 文渊阁四库全书本: 叶1b.",
    ]
    assert "「貴德而賤利」，又「力耕」。" in docx_text(result)
    references = [text for style, text in docx_paragraphs(result) if style == "Bibliography"]
    assert [" ".join(entry.split()) for entry in references] == [
        "[1] 桓寬. 鹽鐵論[M]. 文渊阁四库全书本."
    ]


@pytest.mark.parametrize(
    ("changes", "note"),
    [
        (
            {"part": "tiyao", "division": "提要", "chapters": [(0, None)]},
            "鹽鐵論: 提要（四库馆臣撰）[M]. 文渊阁四库全书本: 叶1a.",
        ),
        (
            {"edition": "tls", "division": None, "pagination": "paragraph", "page": "1885"},
            "桓寬. 鹽鐵論: 本議第一[M]. TLS 电子本: 第1885段.",
        ),
        (
            {"division": None, "chapters": [(0, None)], "page": None},
            "桓寬. 鹽鐵論[M]. 文渊阁四库全书本: 叶次未详.",
        ),
        (
            {"notes": [(2, 5)]},
            "桓寬. 鹽鐵論: 卷一 本議第一[M]. 張之象, 注. 文渊阁四库全书本: 叶1a.",
        ),
    ],
)
def test_a_footnote_claims_only_what_is_known(changes, note):
    page = changes.pop("page", "1a")
    piece = witness("古者（注）", **changes)
    piece = piece.model_copy(update={"locator": piece.locator.model_copy(update={"page": page})})
    assert footnotes(manuscript([quoting(piece)], [piece])) == [note]


@settings(max_examples=15)
@given(st.lists(HOSTILE, min_size=12, max_size=12))
def test_hostile_text_reaches_the_docx_unchanged(texts):
    pieces = [witness(text, f"{n}a") for n, text in enumerate(texts, start=1)]
    prose = [text.replace("「", "『").replace("」", "』") for text in texts]
    blocks = [
        block
        for piece, text in zip(pieces, prose, strict=True)
        for block in (Heading(1, escape(text)), Paragraph(escape(text)), quoting(piece))
    ]
    printed = [text for _, text in docx_paragraphs(manuscript(blocks, pieces, title=prose[0]))]
    assert printed[0] == prose[0]
    assert printed[7:-2] == [t for pair in zip(prose, prose, texts, strict=True) for t in pair]


def test_markdown_typed_into_a_draft_reads_no_file(workspace, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("TOP-SECRET")
    workspace.ok("build")
    typed = (
        f"*着重* ![图]({secret}) [链接](http://127.0.0.1:9/) `<w:p/>`{{=openxml}}\n\n"
        f"---\nbibliography: {secret}\n---\n\n"
    )
    workspace.replace(DRAFT, "# 结论\n", typed + "# 结论\n")
    workspace.ok("build")
    assert "着重 图 链接 <w:p/>" in docx_text(DOCX)
    assert b"TOP-SECRET" not in Path(DOCX).read_bytes()
    assert b'TargetMode="External"' not in Path(DOCX).read_bytes()


def test_the_docx_holds_no_time_and_no_path(workspace):
    workspace.ok("build")
    with zipfile.ZipFile(DOCX) as package:
        assert {entry.date_time for entry in package.infolist()} == {(1980, 1, 1, 0, 0, 0)}
        assert b"1980-01-01" in package.read("docProps/core.xml")
    assert b".csl" not in Path(DOCX).read_bytes()


def test_the_checklist_reads_the_docx_itself(workspace):
    workspace.ok("build")
    assert "100%" in workspace.read(CHECKLIST)

    document = docx.Document(DOCX)
    quotation = next(p for p in document.paragraphs if p.style.name == "Block Text")
    quotation.runs[0].text = "偽" + quotation.runs[0].text
    document.sections[0].page_width //= 2
    document.save(DOCX)
    workspace.ok("build")

    checklist = workspace.read(CHECKLIST)
    assert "| 与所注史料不符 | 1 |" in checklist
    assert "100%" not in checklist
    assert "| 纸张为 A4 | **未通过** |" in checklist


def test_a_persons_own_footnotes_are_set_and_their_quotations_checked(workspace):
    workspace.ok("build")
    cited = len(footnotes(DOCX))
    workspace.replace(
        DRAFT, "# 结论\n", "# 结论\n\n此说有据[^a]。<!-- 待改 -->又一说^[随手一注。]。\n"
    )
    workspace.append(DRAFT, f"\n[^a]: 参看「春旱求雨」[@{RAIN_PIECE}]一语。\n")
    workspace.ok("build")
    assert "此说有据。又一说。" in docx_text(DOCX)
    assert footnotes(DOCX)[-1] == "随手一注。"
    assert footnotes(DOCX)[-2].startswith("参看「春旱求雨」")
    assert "董仲舒. 春秋繁露: 卷十六 求雨" in footnotes(DOCX)[-2]
    assert f"对 {cited + 1} 条引文" in workspace.read(CHECKLIST)
    assert "100%" in workspace.read(CHECKLIST)

    workspace.replace(DRAFT, "参看「春旱求雨」", "参看「秋旱求雨」")
    assert "differs from" in workspace.fails("build")
