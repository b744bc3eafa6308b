"""A valid reply to each of Kaoju's prompts, read from the prompt as a model would read it."""

import re
from functools import lru_cache
from html import unescape

from pipeline.corpus.eras import eras_named
from pipeline.text.dynasties import years_of
from pipeline.text.folding import fold
from pipeline.text.han import HAN, numeral
from tests.provider import articles, decisions, records, revisions
from tests.provider.reading import ids_in, keys_in, mark, roll, tagged

# A prompt is known by what it asks for, so that it can be edited without being lost.
_KINDS = {
    **revisions.KINDS,
    **articles.KINDS,
    **decisions.KINDS,
    **records.KINDS,
    '"sure"': "correction",
    '"closes"': "documents",
    '"extracts"': "frame",
    '"queries"': "queries",
    '"counter_evidence"': "challenge",
    '"later_hand"': "audit",
    '"may_claim"': "bounds",
    '"passages"': "screen",
    '"is_relevant"': "arbitrate",
    '"target_themes"': "proposal",
    '"thesis_statement"': "outline",
    '"wording"': "wording",
    '"findings"': "findings",
    '"topic_sentence"': "subsection",
    '"punctuated"': "punctuation",
    '"keys"': "choice",
    '"limitations"': "conclusion",
    '"changes"': "polish",
    '"abstract_en"': "abstracts",
}
_LEVELS = ["HIGH", "MEDIUM", "LOW"]


def kind_of(messages):
    instructions, material = messages[0]["content"], _material(messages)
    for sign, kind in _KINDS.items():
        if sign in instructions:
            return kind
    return "introduction" if "<大纲>" in material else "proposal"


def reply_to(model, messages):
    return _REPLIES[kind_of(messages)](model, messages[0]["content"], _material(messages))


_PROSE = re.compile(
    "^(paragraphs|section_text|introduction|conclusion|limitations|closing|analysis|summary|answer"
    "|step|claim|reason|note|remark|may_claim|abstract|how|response|problem)$|title$|argument$|statement$"
)


def rerolled(reply, messages, field=""):
    """As a real model does, it words everything otherwise when anything in the prompt differs."""
    if isinstance(reply, dict):
        return {name: rerolled(value, messages, name) for name, value in reply.items()}
    if isinstance(reply, list):
        return [rerolled(value, messages, field) for value in reply]
    is_prose = isinstance(reply, str) and _PROSE.search(field) and not re.match(r"[>〔\d]|$", reply)
    return reply + mark(messages) if is_prose else reply


def _material(messages):
    return words_of(messages[min(1, len(messages) - 1)])


def words_of(message):
    content = message["content"]
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


def _themes(text):
    return [
        tuple(map(unescape, pair)) for pair in re.findall('<主题 名="(.*?)">(.*?)</主题>', text)
    ]


@lru_cache(maxsize=64)
def _folded(text):
    return fold(text)


def verdict(model, passage, theme):
    """Pages that name the theme are relevant, and so are a few others; some only to some models."""
    name = _folded(theme[0])
    shared = roll(passage, theme)
    rarest = name[-1] if name[-1] not in "人事民国" else name[0]
    hinted = rarest in _folded(passage)
    if name in _folded(passage) or shared < (150 if hinted else 6):
        relevant = True
    else:
        relevant = shared < (300 if hinted else 16) and roll(model, passage, theme) < 500
    if not relevant:
        return {"is_relevant": False}
    level = _LEVELS[roll(model, passage) % 3]
    reason = f"{model} 认为此段涉及{theme[0]}。"
    return {"is_relevant": True, "relevance_level": level, "reason": reason}


def _screen(model, instructions, material):
    themes = _themes(instructions + material)
    return {
        "passages": [
            {"n": n, "matches": [{"theme": t[0], **verdict(model, text, t)} for t in themes]}
            for n, text in enumerate(tagged("段", material), start=1)
        ]
    }


def _arbitrate(model, instructions, material):
    passage, theme = tagged("段", material)[0], _themes(material)[0]
    if roll("arbiter", model, passage, theme) < 500:
        return {"is_relevant": False}
    reason = f"{model} 裁定此段涉及{theme[0]}。"
    return {"is_relevant": True, "relevance_level": "MEDIUM", "reason": reason}


def _prose(model, instructions, material):
    asked = re.search(r"约 (\d+) 字", instructions)
    sentence = f"这一句是测试替身写的{mark(model, instructions, material)}，只为占位。"
    paragraphs = [sentence * (int(asked[1]) // 50 if asked else 3)] * 2
    paragraphs[0] += "".join(f"前人有所论述[@{key}]。" for key in keys_in(material)[:3])
    return {"paragraphs": paragraphs}


def _choice(model, instructions, material):
    return {"keys": keys_in(material)[: int(re.search(r"不超过 (\d+) 种", instructions)[1])]}


def _excerpt(text):
    """The middle of the longest stretch that neither enters nor leaves a note."""
    stretch = max(re.split("[（）]", text), key=len)
    return stretch[len(stretch) // 4 :][: max(40, len(stretch) // 2)]


def _punctuation(model, instructions, material):
    text = tagged("原文", material)[0]
    return {"punctuated": re.sub(f"([{HAN}]{{4}})([{HAN}]{{6}})", r"\1，\2。", text)}


def _proposal(model, instructions, material):
    reply = _prose(model, instructions, material)
    if '"target_themes"' in instructions:
        idea = "".join(tagged("研究意向", material))
        words = re.findall(f"[{HAN}]{{2}}", " ".join(re.split("研究|.*的|[与和及]", idea)))
        named = [(word, f"有关{word}的记载。") for word in dict.fromkeys(words or ["祈雨"])]
        themes = _themes(material) or named[::2][:2]
        reply["target_themes"] = [{"theme": name, "description": text} for name, text in themes]
    return reply


def _findings(model, instructions, material):
    ids, most = ids_in(material), re.search(r"不超过 (\d+) 条", instructions)
    count = min(len(ids), int(most[1]) if most else 6)
    claim = f"这几条史料可以合观{mark(model, instructions, material)}。"
    return {
        "findings": [{"claim": claim, "evidence_anchors": ids[n::count][:3]} for n in range(count)]
    }


def _outline(model, instructions, material):
    ids = ids_in(material)
    ids = ids[:: max(1, len(ids) // 16)][:16]
    sign = mark(model, instructions, material)

    def pairs(items):
        return enumerate((items[i : i + 2] for i in range(0, len(items), 2)), start=1)

    subsections = [
        {
            "sub_section_title": f"{numeral(2 - n % 2)}、小节{numeral(n)}",
            "sub_section_argument": f"小节论点{numeral(n)}{sign}。",
            "evidence_anchors": anchors,
        }
        for n, anchors in pairs(ids)
    ]
    sections = [
        {
            "section_title": f"第{numeral(2 - n % 2)}节 节题{numeral(n)}",
            "section_transition": f"承上启下{numeral(n)}{sign}。",
            "sub_sections": some,
            "counter_arguments_rebuttals": f"质疑与回应{numeral(n)}{sign}。",
        }
        for n, some in pairs(subsections)
    ]
    chapters = [
        {
            "chapter_title": f"第{numeral(n)}章 章题",
            "chapter_argument": f"本章论点{numeral(n)}{sign}。",
            "sections": some,
        }
        for n, some in pairs(sections)
    ]
    return {"thesis_statement": f"全文论点{sign}。", "chapters": chapters}


def _subsection(model, instructions, material):
    paragraphs = []
    for n, text in enumerate(_texts("史料", material), start=1):
        sign = mark(model, instructions, material, n)
        words = re.search(f"[{HAN}]{{2,6}}", text)
        quoted = f"「{words[0]}」一语" if words else "此条"
        paragraphs.append(
            {
                "n": n,
                **({"excerpt": _excerpt(text)} if '"excerpt"' in instructions else {}),
                "topic_sentence": f"主题句{sign}：",
                "analysis": f"{quoted}值得细读{sign}。",
                "summary": f"小结{sign}。",
            }
        )
    answers = [f"另有「{_words(span)}」一条，与此不合。" for span in tagged("摘句", material)]
    hedge = re.search("至少用到以下一个词：(.+?)[、。]", instructions)
    closing = f"此说{hedge[1] if hedge else '可立'}{mark(model, material)}。"
    ending = {"answers": answers, "closing": closing}
    asked = {name: value for name, value in ending.items() if f'"{name}"' in instructions}
    return {"paragraphs": paragraphs, **asked}


def _texts(tag, material):
    """The source's words in each such tag."""
    bodies = re.findall(f"<{tag}(?: [^>]*)?>(.*?)</{tag}>", material, re.DOTALL)
    return [text for body in bodies for text in tagged("原文", body)]


def _words(span):
    return re.sub("[「」]", "", span)


def _span(text):
    """From the longest stretch of text, or of a note where there is too little text."""
    stretches = re.split("[（）]", text)
    for some in (stretches[::2], stretches):
        if len(re.findall(f"[{HAN}]", longest := max(some, key=len)[:30])) >= 4:
            return longest
    return ""


def _frame(model, instructions, material):
    (argument,) = tagged("论点", material)
    named = re.search("[周秦汉唐宋元明清]", fold("".join(re.findall("(.)[代朝]", argument))))
    period = named[0] if named else "".join(re.findall("<出处>〔(.*?)〕", material)[:1])
    first, last = years_of(period) or (-1600, 1912)
    extracts = [
        {
            "n": n,
            "stance": "supports" if _span(text) else "neutral",
            "directness": "direct" if roll(argument, text) < 800 else "indirect",
            "span": _span(text),
            "reason": f"与论点有关{mark(model, argument, text)}。",
        }
        for n, text in enumerate(_texts("史料", material), start=1)
    ]
    return {
        "claim": _words(argument),
        "kind": re.findall(r"^ +- (\w+)：", instructions, re.MULTILINE)[0],
        "period": period or "未限定",
        "first_year": first,
        "last_year": last,
        "region": "未限定",
        "group": "未限定",
        "extracts": extracts,
    }


def _queries(model, instructions, material):
    words = [re.findall(f"[{HAN}]{{2}}", span) for span in tagged("作者所据", material)]
    return {"queries": [["不", "非"], *[some[:2] for some in words if some][:1]]}


def _challenge(model, instructions, material):
    """It finds counter-evidence for about half of the claims."""
    names = re.findall(r'"(\w+)": {"outcome"', instructions)
    checks = {name: {"outcome": "passed", "note": "未见问题。"} for name in names}
    rolled = roll(model, tagged("摘句", material))
    counter = [
        {
            "n": n,
            "check": names[0],
            "directness": "direct" if rolled < 100 else "indirect",
            "span": _span(text),
            "reason": f"与论点不合{mark(model, text)}。",
        }
        for n, text in enumerate(_texts("检得", material), start=1)
        if _span(text) and rolled < 500
    ][-1:]
    if counter:
        checks[names[0]] = {"outcome": "failed", "note": "有相反的记载。"}
    return {"counter_evidence": counter, "checks": checks}


def _audit(model, instructions, material):
    """It objects to nothing, so whatever counts against a source comes from code."""
    opinion = {
        "later_hand": False,
        "distance": "contemporary",
        "mode": re.search(r"^ +- (\w+)：", instructions, re.MULTILINE)[1],
        "genre": re.search(r"以下之一：(\w+)", instructions)[1],
    }
    return {
        "sources": [
            {"n": n, **opinion, "remark": f"未见可疑{mark(model, text)}。"}
            for n, text in enumerate(_texts("史料", material), start=1)
        ]
    }


_DATED_DOCUMENT = re.compile(
    "(?P<date>(?P<era>..)(?:元|[一二三四五六七八九十]{1,3})年)(?:.{1,3}月)?"
    "(?:(?P<author>.{2,3}?)(?:上言|奏|言)|詔)"
)


def _documents(model, instructions, material):
    """A date with 詔 or 奏 after it opens a document, which runs on to the next."""
    (text,) = tagged("原文", material)
    found = [match for match in _DATED_DOCUMENT.finditer(text) if eras_named(match["era"])]
    ends = [match.start() for match in found[1:]] + [len(text)]
    return {
        "documents": [
            {
                "opens": match[0],
                "closes": text[max(match.start(), end - 20) : end],
                "kind": "memorial" if match["author"] else "edict",
                "author": match["author"] or "",
                "date": match["date"],
            }
            for match, end in zip(found, ends, strict=False)
        ]
    }


def _bounds(model, instructions, material):
    names = ("may_claim", "may_not_claim", "applies_to", "would_change")
    return {name: f"界限{mark(model, material, name)}。" for name in names}


def _conclusion(model, instructions, material):
    limitations = [f"所查的书有限{mark(model, material)}。"]
    return {**_prose(model, instructions, material), "limitations": limitations}


def _polish(model, instructions, material):
    paragraphs = tagged("段落", material)
    paragraphs[-1] += f"润色{mark(model, instructions, material)}。"
    return {"paragraphs": paragraphs, "changes": [{"what": "补了一句", "why": "收束本节"}]}


def _abstracts(model, instructions, material):
    sign, number = mark(model, instructions, material), roll(model, instructions, material)
    return {
        "title": f"测试论文{sign}",
        "abstract": f"这是测试替身写的摘要{sign}。",
        "keywords": ["测试", "替身", "摘要"],
        "title_en": f"Test Paper {number}",
        "abstract_en": f"The test double wrote this abstract ({number}).",
        "keywords_en": ["test", "double", "abstract"],
    }


def _wording(model, instructions, material):
    name = _themes(material)[0][0]
    return {"wording": [name, name[-1]]}


def _correction(model, instructions, material):
    """It cannot see, so it fills each gap with a character that the line suggests."""
    (text,) = tagged("识别结果", material)
    return {"text": text.replace("〓", chr(0x4E00 + roll(model, text))), "sure": True}


_REPLIES = {
    **revisions.REPLIES,
    **articles.REPLIES,
    **records.REPLIES,
    "correction": _correction,
    **decisions.REPLIES,
    "documents": _documents,
    "frame": _frame,
    "queries": _queries,
    "challenge": _challenge,
    "audit": _audit,
    "bounds": _bounds,
    "wording": _wording,
    "screen": _screen,
    "arbitrate": _arbitrate,
    "proposal": _proposal,
    "outline": _outline,
    "findings": _findings,
    "subsection": _subsection,
    "introduction": _prose,
    "conclusion": _conclusion,
    "punctuation": _punctuation,
    "choice": _choice,
    "polish": _polish,
    "abstracts": _abstracts,
}
