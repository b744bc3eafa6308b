"""Wording that is learned from the sources and from decisions, and the survey that rests on it."""

import random
from pathlib import Path

import pytest

import kaoju
from pipeline.api.review import likely_missed
from pipeline.corpus.kanripo.reader import read_books, read_pieces
from pipeline.corpus.kanripo.scope import select
from pipeline.screening.learning import LIKELY, POSSIBLE, Judged, learn_themes, seed_of
from pipeline.screening.settings import Theme
from pipeline.text.folding import fold_widely
from tests.corpus.test_structure import juan, shelve
from tests.workspace import PROJECT, REVIEW

FISHING = Theme(theme="捕鱼", description="捕鱼的人和事")


def filler(count, seed=0):
    chance = random.Random(seed)
    return ["".join(chr(chance.randrange(0x6000, 0x6600)) for _ in range(20)) for _ in range(count)]


def pages_with(*words, seed):
    return [
        text + page[len(text) :] for text, page in zip(words, filler(len(words), seed), strict=True)
    ]


def test_a_page_with_none_of_the_themes_characters_is_found_by_the_wording_of_those_that_have():
    pages = [*pages_with(*["捕魚以綸餌垂竿"] * 8, "持綸餌垂竿", seed=1), *filler(300)]
    (scorer,) = learn_themes([seed_of(FISHING)], lambda: pages)
    assert scorer("持纶饵垂竿") >= LIKELY
    assert max(map(scorer, filler(300))) < POSSIBLE


def test_a_theme_that_a_book_lacks_does_not_learn_the_wording_of_another(kanripo):
    selection = select(kanripo, ["KR2m0044"])
    pages = [
        piece.fragment.original_text for piece in read_pieces(selection, read_books(selection, {}))
    ]
    chess = Theme(theme="围棋", description="下围棋的人物和故事、棋艺高低")
    (scorer,) = learn_themes([seed_of(chess)], lambda: pages)
    assert max(scorer(fold_widely(page)) for page in pages) < LIKELY


def test_accepted_pages_teach_their_words_and_rejected_ones_unteach_theirs():
    nets, taxes = pages_with(*["罾罟罔罛"] * 6, seed=2), pages_with(*["捕魚課稅"] * 12, seed=3)
    pages = [*pages_with(*["捕魚"] * 4, seed=1), *nets, *taxes, *filler(300)]
    before, after = learn_themes(
        [seed_of(FISHING)] * 2, lambda: pages, [Judged(), Judged(nets[:4], taxes[:8])]
    )
    assert before("罾罟罔罛") == 0 < after("罾罟罔罛")
    assert after("课税") < before("课税")


@pytest.fixture
def fishing(workspace):
    corpus = Path("data/kanripo_repos")
    corpus.mkdir(parents=True, exist_ok=True)

    def book(name, *chapters):
        files = [
            juan(n, *filler(6), *(line for page in pages for line in (page, *filler(7, page))))
            for n, pages in zip("一二", chapters, strict=False)
        ]
        shelve(corpus, name, *files)

    book("KR3j9999", filler(40, 5), pages_with(*["捕魚以綸餌垂竿"] * 6, seed=1))
    book("KR4d9999", [*pages_with("捕魚以綸餌", *["罾罟罔罛"] * 5, seed=2), *filler(40, 6)])
    book("KR2a9999", filler(40, 7))
    workspace.append(
        corpus / "KR-Catalog/KR/KR3j.txt", "*** KR3j0001 垂竿錄-唐-某\n*** KR3j0002 墨譜-唐-某\n"
    )
    workspace.write(PROJECT, "idea: 捕鱼\nthemes: [捕鱼]  # mine\nclaims: false\n")
    return workspace


def test_a_survey_ranks_the_books_and_their_juan_can_be_added_to_the_scope(fishing):
    survey = fishing.json("survey", "demo")
    assert [(b["id"], b["pages"], b["in_scope"]) for b in survey["books"]] == [
        ("KR3j9999", 6, False),
        ("KR4d9999", 1, False),
    ]
    assert survey["books"][0]["clusters"][0]["scope"] == "KR3j9999:2"
    assert "捕魚" in survey["books"][0]["samples"][0]["text"]
    assert survey["not_fetched"][0]["title"] == "垂竿錄"

    assert "6 of" in fishing.ok("survey", "demo", "--add", "KR3j9999:2").out
    assert (fishing.load(PROJECT)["scope"], "# mine" in fishing.read(PROJECT)) == (
        ["KR3j9999:2"],
        True,
    )
    assert [book["in_scope"] for book in fishing.json("survey", "demo")["books"]] == [True, False]


def test_a_survey_asks_a_model_for_wording_once(fishing, provider):
    fishing.use(provider)
    provider.tamper = lambda request, reply: {"wording": ["罾罟"]}
    for _ in range(2):
        assert fishing.json("survey", "demo")["books"][1]["pages"] == 6
    assert provider.take_counts() == {"wording": 1}


def test_review_and_the_prefilter_offer_pages_like_those_that_were_accepted(fishing):
    fishing.configure(scope=["KR3j", "KR4d"], prefilter={"share": 0.12, "sample": 0.01})
    fishing.ok("build", "--until", "corpus")
    nets = [hit["piece_id"] for hit in fishing.json("search", "罾罟")]

    def offered():
        missed = likely_missed(kaoju.Workspace(".").project("demo")._folder, None)
        return [page.piece_id for _, page in missed]

    def shortlist():
        return set(
            fishing.load("outputs/demo/_processed_data/reading_plan.json")["shortlists"]["捕鱼"][
                "candidates"
            ]
        )

    before = shortlist()
    assert not set(nets) & {*offered(), *before}
    fishing.save(REVIEW, [{"piece_id": i, "theme": "捕鱼", "decision": "accept"} for i in nets[:4]])
    assert offered()[0] == nets[4]
    fishing.configure(prefilter={"share": 0.3, "sample": 0.01})
    fishing.ok("build", "--until", "corpus")
    assert shortlist() >= {*before, nets[4]}
