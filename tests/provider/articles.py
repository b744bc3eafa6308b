"""Replies to the prompts of an article. They use every kind of quotation."""

import re
from html import unescape

from pipeline.text.han import HAN, numeral
from tests.provider.reading import ids_in, keys_in, mark, tagged

KINDS = {
    '"novelty"': "plan",
    '"section_text"': "section",
    '"introduction"': "ends",
    '"faults"': "referee",
    '"patches"': "patch",
    '"support"': "support",
}


def _plan(model, instructions, material):
    ids, sign = ids_in(material), mark(model, instructions, material)
    count, most = (7, 42) if len(ids) > 60 else (4, 20)
    ids = ids[:: max(1, len(ids) // most)][:most]
    shares = [ids[n * len(ids) // count : (n + 1) * len(ids) // count] for n in range(count)]
    claims = [
        {
            "title": f"小题{numeral(n)}",
            "argument": f"论点{numeral(n)}{sign}。",
            "evidence_anchors": some,
        }
        for n, some in enumerate(filter(None, shares), start=1)
    ]
    groups = [claims[:1], claims[1:2], claims[2:4], claims[4:6], claims[6:]]
    sections = [
        {
            "title": f"节题{numeral(n)}",
            "step": f"一步{sign}。",
            "subheadings": len(some) > 1,
            "claims": some,
        }
        for n, some in enumerate(filter(None, groups), start=1)
    ]
    return {
        "question": "何以如此？",
        "answer": f"回答{sign}。",
        "novelty": "前人未及。",
        "sections": sections,
    }


def stretches(material, tag="史料"):
    """For each source, the longest run of its characters that no note or mark breaks."""
    found = re.findall(f'<{tag} n="(\\d+)">.*?<原文>(.*?)</原文>', material, re.DOTALL)
    runs = {
        n: re.findall(f"[{HAN}]+", re.sub("（[^（）]*）", " ", text) + " ") for n, text in found
    }
    return {
        n: max(some, key=len) for n, some in runs.items() if some and len(max(some, key=len)) > 1
    }


def _filled(texts, length, sign):
    """Padded to the length, not counting the marks of notes."""
    sentence = f"这一句只为占位{sign}。"
    lacking = length - len(re.sub(r"\[[^\]]*\]", "", "".join(texts)))
    return [*texts, sentence * max(1, lacking // len(sentence))]


def _scholars(material):
    held = [f"前人以为「{w[:8]}」[{n}]。" for n, w in stretches(material, "论著原文").items()]
    return held[:2] + [f"前人有所论述[@{key}]。" for key in keys_in(material)[:1]]


def _section(model, instructions, material):
    sign, found = mark(model, instructions, material), stretches(material)
    length = int(re.search(r"约 (\d+) 字", instructions)[1])
    longest = max(found.values(), key=len, default="")
    block = longest[:30] if len(longest) >= 10 and length >= 200 else ""
    cited = []
    for at, (n, words) in enumerate(found.items()):
        if block and words == longest:
            cited += [f"其文云{sign}：", f"> {block[:5]}，{block[5:]}。[{n}]"]
        elif at % 2 or words[:12] in block:
            cited.append(f"史载其事{sign}[{n}: {words[:12]}]。")
        elif len(words) >= 12 and "……表示" in instructions:
            cited.append(f"又称「{words[:4]}……{words[8:12]}」[{n}]{sign}。")
        else:
            cited.append(f"又称「{words[:6]}」[{n}]{sign}。")
    numbers = "、".join(re.findall('反证见="(.*?)"', material)).split("、")
    against = zip(numbers, tagged("反证", material), strict=False)
    answers = [f"另有记载与此不合[{n}: {re.sub('[][「」]', '', span)}]。" for n, span in against]
    hedges = [f"此说{word}。" for word in re.findall("须用到以下一个词：(.+?)[、。]", material)]
    texts = [
        *["〔小标题〕", f"小节开头{sign}。"] * material.count(' 小标题="'),
        *cited,
        *answers,
        *hedges,
    ]
    rows = [f"「{words[-5:]}」[{n}]" for n, words in found.items()][:4]
    table = {"caption": "事例", "rows": rows} if len(rows) > 2 and "“表1”" in instructions else None
    texts = _filled([*texts, *_scholars(material)[:1]], length, sign)
    return {"section_text": texts + ["〔表〕"] * bool(table), "table": table}


def _ends(model, instructions, material):
    sign = mark(model, instructions, material)
    opening, closing = map(int, re.findall(r"约 (\d+) 字", instructions))
    chart = ["〔图〕"] * ("<图的数字>" in material)
    return {
        "introduction": _filled(_scholars(material), opening, sign) + chart,
        "conclusion": _filled([], closing, mark(sign)),
    }


def _referee(model, instructions, material):
    last = re.findall(r'<段 n="(\d+)"', material)[-1]
    return {
        "faults": [
            {
                "paragraphs": [n],
                "problem": f"有毛病{mark(model, material, n)}。",
                "remedy": "改写。",
            }
            for n in (last, 1)
        ]
    }


def _patch(model, instructions, material):
    """It meets the first fault, and declines the others."""
    faults = re.findall(r'<意见 n="(\d+)" 段="(\d+)', material)
    text = unescape(re.search(f'<段 n="{faults[0][1]}">(.*?)</段>', material)[1])
    return {
        "patches": [
            {"paragraph": faults[0][1], "becomes": [text, f"补写{mark(model, material)}。"]}
        ],
        "responses": [{"n": n, "met": n == "1", "response": "已斟酌。"} for n, _ in faults],
    }


def _support(model, instructions, material):
    said = enumerate(tagged("话", material), start=1)
    return {
        "support": [
            {"n": n, "supported": "无据" not in text, "reason": "原文没有。" * ("无据" in text)}
            for n, text in said
        ]
    }


REPLIES = {
    "plan": _plan,
    "section": _section,
    "ends": _ends,
    "referee": _referee,
    "patch": _patch,
    "support": _support,
}
