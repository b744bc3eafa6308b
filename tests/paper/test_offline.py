"""The provider with no model, on the sample and on real books."""

import re
from pathlib import Path

import pytest

from tests.workspace import CORPUS, DOCX, DRAFT, PROPOSAL, footnotes


@pytest.mark.parametrize(
    ("idea", "themes"),
    [
        ("研究汉代的祈雨礼俗", ["祈雨"]),
        ("研究晚明通俗小说中的商人形象", ["商人"]),
        ("曹魏的屯田是怎样兴起和衰落的？", ["屯田"]),
        ("妇女守节", ["妇女", "守节"]),
        ("宋代的盐、茶、酒专卖", ["盐", "茶", "酒", "专卖"]),
        ("论语中的仁与孝", ["仁", "孝"]),
        ("試論唐宋之際的「鬥雞」與蹴鞠", ["斗鸡", "蹴鞠"]),
    ],
)
def test_themes_are_drawn_from_the_idea(workspace, idea, themes):
    workspace.configure(idea=idea, themes=None)
    workspace.ok("build", "--until", "proposal")
    assert re.findall("- theme: (.*)", workspace.read(PROPOSAL)) == themes


def test_an_idea_with_no_chinese_asks_for_themes(workspace):
    workspace.configure(idea="Rain-making in the Han", themes=None)
    assert "list 'themes'" in workspace.fails("build")


def test_a_quoted_word_in_a_description_is_searched_for(workspace):
    workspace.configure(themes=[{"theme": "读书之乐", "description": "如「時習」之类。"}])
    workspace.ok("build")
    assert any("學而時習之" in record["original_text"] for record in workspace.load(CORPUS))


@pytest.mark.slow
def test_real_books_yield_the_rain_chapters_that_never_say_the_theme(workspace, kanripo):
    workspace.configure(
        idea="研究祈雨礼俗与商人形象",
        themes=None,
        corpus=str(kanripo),
        scope=["KR1e0122", "KR3j0080", "KR2m0044", "KR3a0006"],
    )
    workspace.ok("build")

    corpus = workspace.load(CORPUS)
    rain = {record["piece_id"] for record in corpus if record["matched_theme"] == "祈雨"}
    assert {f"pb:KR1e0122_SBCK_016-{leaf}{side}" for leaf in (3, 4, 5) for side in "ab"} <= rain
    assert {f"pb:KR3j0080_SBCK_015-{leaf}{side}" for leaf in range(7, 13) for side in "ab"} <= rain
    assert len(rain) < 80
    assert "董仲舒. 春秋繁露: 卷三 精華第五[M]. 四部丛刊本: 叶7a." in footnotes(DOCX)

    merchants = workspace.read(DRAFT).split("# 第二章")[1]
    assert merchants.index("节　〔漢〕《鹽鐵論》") < merchants.index("节　〔宋〕《救荒活民書》")
    assert "当出自〔明〕張之象注" in merchants
    assert "非鞅第七" not in merchants, "商鞅 is not a merchant"


def test_themes_may_be_bare_names(workspace):
    workspace.configure(themes=["仁", "孝"])
    workspace.ok("build")
    assert {record["matched_theme"] for record in workspace.load(CORPUS)} == {"仁", "孝"}


def test_losing_the_model_settings_does_not_pass_in_silence(paid):
    Path("kaoju.yaml").unlink()
    assert "writer was played by writer-model" in paid.ok("build").err
