"""Replies to the prompts that patch a paper."""

import re
from html import unescape

from pipeline.text.han import HAN, value_of
from tests.provider.articles import stretches
from tests.provider.reading import ids_in, mark, tagged

KINDS = {
    '"afresh"': "outline_patch",
    '"points"': "points",
    "这样的记号是已有的脚注": "text_patch",
    "只含要改的字段": "abstracts_patch",
}


def _outline_patch(model, instructions, material):
    """It acts on a lost page, on new ones, and on a proposal that now speaks of a 论点."""
    lost, spare = set(re.findall('<撤回 id="(.*?)"', material)), ids_in(material)
    claims = [
        (at, ids.split()) for at, ids in re.findall(r"(?m)^(\d+\.\d+\.\d+) .*｜(.*)$", material)
    ]
    added = [i for i in "".join(tagged("新增", material)).split() if i in spare][:1]
    changes = {}
    for at, anchors in claims:
        if lost.issuperset(anchors):
            changes[at] = [{"evidence_anchors": spare[:1]}] if spare else []
    at, anchors = claims[-1]
    if added and at not in changes:
        changes[at] = [{"evidence_anchors": anchors + added}]
    if any("论点" in text for text in tagged("今", material)):
        changes[claims[0][0]] = [{"sub_section_argument": f"新论点{mark(model, material)}。"}]
    return {"outline_changes": [{"at": at, "becomes": new} for at, new in changes.items()]}


def _points(model, instructions, material):
    """A point for each line or clause. It reads 第二节, “some words” of the paper, and 补入X的."""
    paragraphs = [
        (int(n), unescape(text)) for n, text in re.findall(r'<段 n="(\d+)">(.*?)</段>', material)
    ]
    prose, section = [], 0
    for n, text in paragraphs:
        section += bool(re.match("# (?!绪论)", text))
        prose += [(section, n, text)] * (text[0] not in "#>")
    points = []
    for request in filter(None, map(str.strip, re.split("[\n；]", tagged("意见", material)[0]))):
        named, quoted = re.search("第(.)[节章]", request), re.search("“(.+?)”", request)
        fitting = [
            n
            for section, n, text in prose
            if (quoted[1] in text if quoted else section == (value_of(named[1]) if named else 1))
        ]
        points.append(
            {
                "request": request,
                "paragraphs": fitting[-1:] * ("版本" not in request),
                "how": f"照改{mark(model, material, request)}。",
                "searches": re.findall("补入(.+?)的", request)[:1],
            }
        )
    return {"points": points}


def _text_patch(model, instructions, material):
    """It drops what rests on a lost source, and adds to the last paragraph of each order."""
    old = {n: unescape(text) for n, text in re.findall(r'<段 n="(\d+)">(.*?)</段>', material)}
    lost = re.findall("⟦\\d+⟧", "".join(re.findall("(?m)^- (⟦.*)所据的文字已经撤回", instructions)))
    new = {n: [text] for n, text in old.items()}
    for n, text in old.items():
        if any(token in text for token in lost):
            left = re.sub(f"(「[^「」]*」[。，]?)?({'|'.join(lost)})", "", text)
            new[n] = [] if text.startswith(">") else [left or "从略。"]
    orders = re.findall(r'<要求 n="(\d+)" 段="(.*?)"( 如有必要)?>(.*?)</要求>', material, re.DOTALL)
    for _, numbers, is_optional, order in orders:
        last = numbers.split("、")[-1]
        if "删去" in order.partition("改法")[0] and "改法" in order:
            new[last] = []
        elif not is_optional:
            held = "".join(text for n in numbers.split("、") for text in new[n])
            new[last] += _additions(
                order, held, instructions, material, mark(model, material, order)
            )
    return {
        "patches": [
            {"paragraph": n, "becomes": some} for n, some in new.items() if some != [old[n]]
        ],
        "responses": [{"n": n, "met": True, "response": "已照改。"} for n, *_ in orders],
    }


def _additions(order, held, instructions, material, sign):
    words, texts = stretches(material), [f"改写{sign}。"]
    sources = dict(re.findall('<史料 n="(\\d+)">.*?<原文>(.*?)</原文>', material, re.DOTALL))
    due = tagged("须引用", order) or [*words][-1:] * ("补入" in order)
    for n in due:
        if "须有一段主题句" not in instructions:
            texts.append(f"又称「{words[n][:6]}」[{n}]。")
        elif not re.search(f"> [^⟦]*{words.get(n, '')[-4:]}|> {re.escape(sources[n])}", held):
            texts += [f"> {'' if '全文' in instructions else words[n]}[{n}]", f"分析{sign}。"]
    for span in tagged("反证", order):
        run = max(re.findall(f"[{HAN}]+", span), key=len)
        n = next(n for n, text in sources.items() if run in text)
        texts.append(f"另有「{run}」[{n}]一条，与此不合。")
    return texts + [f"此说{word}。" for word in re.findall("须用到以下一个词：(.+?)[、。]", order)]


def _abstracts_patch(model, instructions, material):
    is_due = any("改写" in text for text in tagged("今", material))
    return {"abstract": f"这是改过的摘要{mark(model, material)}。"} if is_due else {}


REPLIES = {
    "outline_patch": _outline_patch,
    "points": _points,
    "text_patch": _text_patch,
    "abstracts_patch": _abstracts_patch,
}
