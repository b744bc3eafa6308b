"""Replies to the prompts for rules and cases. It knows a few turns of phrase, and no astrology."""

import re
from html import unescape

from pipeline.records.ganzhi import SIXTY

KINDS = {'"tendency"': "rules", '"birth_words"': "cases"}

_PILLAR = f"(?:{'|'.join(SIXTY)})"
_OUTCOMES = {
    "貴": ("貴賤", "good"),
    "賤": ("貴賤", "bad"),
    "富": ("貧富", "good"),
    "凶": ("吉凶", "bad"),
}
_RULE = re.compile(
    f"(?P<day>{_PILLAR})日(?P<hour>{_PILLAR})時[^（）　。]{{0,20}}?(?P<end>[貴賤富凶])"
)
_CASE = re.compile(
    rf"(?P<gender>[男女]命)?(?:(?P<birth>[^　。（）]{{4,14}}日)生)?(?P<pillars>{_PILLAR}{{4}})(?P<fact>官至..)?"
)


def _page(material):
    """Its text with what follows, and where it ends."""
    text, after = (
        unescape("".join(re.findall(f"<{tag}>(.*?)</{tag}>", material))) for tag in ("原文", "后文")
    )
    return text + after, len(text)


def _rules(model, instructions, material):
    text, end = _page(material)
    rules = [
        {
            "span": match[0],
            "name": f"{match['day']}日{match['hour']}時",
            "category": "格局",
            "conditions": [
                {"type": "組合", "value": f"日柱為{match['day']}"},
                {"type": "組合", "value": f"時柱為{match['hour']}"},
            ],
            "conclusion": f"主{match['end']}",
            **dict(zip(("aspect", "tendency"), _OUTCOMES[match["end"]], strict=True)),
        }
        for match in _RULE.finditer(text)
        if match.start() < end
    ]
    return {"rules": rules}


def _cases(model, instructions, material):
    """It overlooks a chart of which nothing is told."""
    text, end = _page(material)
    names = [f"{unit}_pillar" for unit in ("year", "month", "day", "hour")]
    cases = [
        {
            "span": match[0],
            "bazi": dict(zip(names, re.findall("..", match["pillars"]), strict=True)),
            "birth_words": match["birth"] or "",
            "gender_words": match["gender"] or "",
            "facts": [{"category": "事業", "words": match["fact"]}] if match["fact"] else [],
        }
        for match in _CASE.finditer(text)
        if match.start() < end and match[0] != match["pillars"]
    ]
    return {"cases": cases}


REPLIES = {"rules": _rules, "cases": _cases}
