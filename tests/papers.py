"""Small papers made of plain objects, and typeset through the real pandoc."""

import io
import re
from pathlib import Path

from pipeline.contracts.editions import NEWEST_RULES
from pipeline.corpus.pieces import Book, Locator, Person
from pipeline.literature.items import tidy
from pipeline.literature.library import Library, Work
from pipeline.manuscript.draft import Draft, Quotation
from pipeline.manuscript.figures import Figures
from pipeline.manuscript.paper import Abstracts, Method, Polished
from pipeline.paper.manuscript import typeset
from pipeline.screening.evidence import Evidence, Witness

BOOK = Book(
    id="KR3a0006",
    title="鹽鐵論",
    authors=[Person(name="桓寬", role="撰")],
    commentators=[Person(name="張之象", role="注")],
)


BIBTEX = r"""
@book{zhang2001, author={张三}, title={汉代雩祭考}, address={北京}, publisher={某某书局}, year=2001,
  abstract={主张雩祭由郡县主持。}}
@article{doe1978, author={Doe, Jane and Roe, Richard and Poe, Ann and Moe, Al},
  title={Rain & Ritual in Han China}, journal={Journal of Examples}, volume=17, number=3, pages={244--265}, year=1978}
@book{unused, author={李四}, title={无人引用的书}, year=1990}
"""
"""Invented works."""


def witness(text, page="1a", previous=None, book=BOOK, **changes):
    fields = {
        "piece_id": f"pb:KR3a0006_WYG_001-{page}",
        "book": book.id,
        "edition": "WYG",
        "part": "text",
        "division": "卷一",
        "chapters": [(0, "本議第一")],
        "pagination": "leaf",
        "page": page,
        "notes": [note.span() for note in re.finditer("（[^（）]*）", text)],
        "glyphs": [],
        "file": "KR3a0006/KR3a0006_001.txt",
        "line": 1,
        "continues": bool(previous),
    }
    locator = Locator(**fields | changes)
    return Witness(text=text, locator=locator, book=book, previous=previous, records=[])


def library(**items):
    return Library(works=[Work(key=key, csl=tidy(item)) for key, item in items.items()])


def evidence(*witnesses):
    return Evidence(themes=[], readings=[], witnesses=list(witnesses))


def quoting(*run):
    return Quotation("".join(w.text for w in run), tuple(w.piece_id for w in run))


def manuscript(blocks, witnesses, title="题", works=None, **settings):
    abstracts = Abstracts(
        title=title,
        abstract=title,
        keywords=["k"],
        title_en="T",
        abstract_en="A",
        keywords_en=["k"],
    )
    method = Method(models={}, books=1, pages=1, unread=0, found=1)
    usual = {
        "style": "gb7714-2015",
        "reference_docx": None,
        "author": "",
        "affiliation": "",
        "toc": False,
        "punctuate": False,
        "omissions": False,
        "figures": Figures(Path("no such folder")),
        "rules": NEWEST_RULES,
    }
    polished = Polished(body=Draft(blocks).render(), revisions=[])
    made = typeset(
        polished, abstracts, evidence(*witnesses), works or Library(), method, **usual | settings
    )
    return io.BytesIO(made[0])
