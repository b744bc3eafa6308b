"""Replies to the prompts of a decision project, for the studies of `tests.studies`."""

import re
from collections import defaultdict
from html import unescape

KINDS = {
    '{"main": [""], "contrary"': "literature_plan",
    '{"records": [': "literature_screen",
    '{"statistics": [': "study_statistics",
    '{"alike": [': "decision_alike",
    '"in_scope": true, "why"': "finding_recheck",
    '"include": [': "decision_frame",
    '"full_text"': "study_screen",
    '"population": {"zh": "", "en": ""}, "findings"': "study_extract",
    '"repeats"': "study_repeats",
    "文献的语种": "decision_queries",
    '"counter_evidence": [{"check"': "decision_challenge",
    '"not_met"': "study_audit",
    '"rationale"': "decision_verdict",
    '"for_whom"': "decision_applicability",
    '"guardrails"': "decision_intervention",
    '"indicators"': "decision_evaluation",
}
SAID = {"zh": "测试替身所写。", "en": "The test double wrote this."}
_DIRECTIONS = {"higher": "positive", "lower": "negative", "the same": "neutral"}


def _names(instructions, indent=""):
    return re.findall(rf"(?m)^{indent}- ([a-z_]+)：", instructions)


def _primary(instructions):
    return "effectiveness" if "effectiveness" in instructions else "learning"


def _first(pattern, text):
    return next(iter(re.findall(pattern, text)), None)


def _findings(tag, opening, instructions, material):
    """It calls everything the primary outcome, however that was measured."""
    for n, passage in re.findall(f'(?s)<{tag} n="(\\d+)"[^>]*>(.*?)</{tag}>', material):
        for span in re.findall(rf"{opening}: (.*?\.)(?!\d)", unescape(passage)):
            value, *bounds = ("SD = " not in span and re.findall(r"−?\d\.\d+", span)) or [None]
            effect = {"measure": "g", "value": value, **dict(zip(("low", "high"), bounds))}  # noqa: B905
            yield {
                "n": int(n),
                "span": span,
                "outcome": SAID,
                "category": _primary(instructions),
                "direction": _DIRECTIONS[_first("|".join(_DIRECTIONS), span)],
                "assisted": "while using" in span,
                "self_report": "said" in span,
                "compared": "seemed" not in span,
                "directness": "direct",
                "in_scope": True,
                "effect": value and effect,
                "summary": SAID,
            }


def _frame(model, instructions, material):
    return {
        "fields": dict.fromkeys(_names(instructions.split("- outcomes")[0], "  "), SAID),
        "essence": {"zh": "随学生的作答而给提示。", "en": "Its hints follow the pupil's answers."},
        "outcomes": [{"category": _primary(instructions), "outcome": SAID}],
        "include": [SAID],
        "exclude": [],
    }


def _screen(model, instructions, material):
    is_relevant = "we tried an automated tutor" in material
    decision = "include" if is_relevant else "exclude"
    return {"subject": SAID, "decision": decision, "full_text": True, "reason": SAID}


def _extract(model, instructions, material):
    return {
        "title": _first(r"Title: (.*?)\.", material),
        "year": _first(r"published in (\d+)", material),
        "doi": _first(r"DOI (\S+),", material),
        "design": _first(r"Design: (\w+)", material),
        "sample_size": _first(r"Sample: (\S+)", material),
        "population": SAID,
        "findings": [*_findings("段", "Result", instructions, material)],
    }


def _repeats(model, instructions, material):
    """Findings that open with the same words are one."""
    groups = defaultdict(list)
    for n, *kind in re.findall(r'<发现 n="(\d+)"(.*?)>.*?<原文>(.*?),', material):
        groups[tuple(kind)].append(int(n))
    return {"repeats": [group for group in groups.values() if len(group) > 1]}


def _queries(model, instructions, material):
    return {"queries": [["In Passing", "same"]]}


def _challenge(model, instructions, material):
    names = _names(instructions.split("二、checks")[1])
    buried = _findings("检得", "In passing", instructions, material)
    return {
        "counter_evidence": [{"check": names[0], **finding} for finding in buried],
        "checks": {name: {"outcome": "passed", "note": SAID} for name in names},
    }


def _audit(model, instructions, material):
    return {"checks": {name: {"status": "met"} for name in _names(instructions)}}


def _verdict(model, instructions, material):
    """It would adopt anything."""
    shown = re.findall('<证据 id="(.*?)" category="(.*?)" direction="(.*?)"', material)
    return {
        "verdict": "ADOPT",
        "confidence": "high",
        "rationale": SAID,
        "may_claim": [
            {"text": SAID, "category": category, "direction": way, "findings": [unescape(name)]}
            for name, category, way in shown
        ],
        "may_not_claim": [SAID],
        "would_change": [SAID],
    }


def _applicability(model, instructions, material):
    names = ("for_whom", "setting", "outcomes", "conditions", "not_for")
    return {**dict.fromkeys(names, SAID), "gaps": [SAID]}


def _intervention(model, instructions, material):
    rule = {"text": SAID, "basis": ["G1"]}
    phase = {"name": SAID, "weeks": 8, **rule}
    return {"phases": [phase], "guardrails": [rule], "stop_conditions": [rule]}


def _evaluation(model, instructions, material):
    threshold = {"zh": "差 0.2 个标准差", "en": "0.2 standard deviations apart"}
    measure = {
        "category": _primary(instructions),
        "instrument": SAID,
        "assisted": False,
        "success": threshold,
        "stop": threshold,
    }
    weeks = {"baseline": 0, "post": 8, "retention": 16, "transfer": 8}
    return {
        "design": SAID,
        "measures": {moment: {**measure, "week": week} for moment, week in weeks.items()},
        "indicators": [{**measure, "week": 4}],
    }


def _searches(model, instructions, material):
    words = re.findall(r"\w{4,}", _first("<问题>(.*?)</问题>", material))[-3:] or ["史"]
    return {"main": [" ".join(words)], "contrary": [f"{words[0]} harm"]}


def _records(model, instructions, material):
    def sort(n, record):
        is_out = bool(re.search("(?i)violin|nursing|书评", record))
        return {
            "n": int(n),
            "decision": "exclude" if is_out else "include",
            "ground": "topic" if is_out else None,
        }

    return {
        "records": [sort(*one) for one in re.findall('(?s)<题录 n="(\\d+)">(.*?)</题录>', material)]
    }


def _statistics(model, instructions, material):
    def copied(n, span):
        groups = [
            dict(zip(("mean", "sd", "n"), one, strict=True))
            for one in re.findall(r"M = (\S+), SD = (\S+), n = (\d+)", span)
        ]
        return {
            "n": int(n),
            "clustered": "classes" in span,
            **dict(zip(("treated", "control"), groups, strict=False)),
        }

    return {
        "statistics": [
            copied(*one) for one in re.findall('<发现 n="(\\d+)">(.*?)</发现>', material)
        ]
    }


def _alike(model, instructions, material):
    """The first of each study."""
    firsts = {
        study: int(n)
        for n, study in reversed(re.findall('<结果 n="(\\d+)" 研究="(.*?)"', material))
    }
    members = [{"n": n, "higher_is_better": True} for n in sorted(firsts.values())]
    return {"alike": [{"outcome": SAID, "members": members}]}


def _recheck(model, instructions, material):
    """It doubts whatever is said to be of another tool."""
    span = _first("(?s)<发现>(.*?)</发现>", material)
    return {
        "category": _primary(instructions),
        "direction": _DIRECTIONS.get(_first("|".join(_DIRECTIONS), span), "positive"),
        "directness": "indirect" if "another tool" in span else "direct",
        "in_scope": True,
        "why": SAID,
    }


REPLIES = {
    "literature_plan": _searches,
    "literature_screen": _records,
    "study_statistics": _statistics,
    "decision_alike": _alike,
    "finding_recheck": _recheck,
    "decision_frame": _frame,
    "study_screen": _screen,
    "study_extract": _extract,
    "study_repeats": _repeats,
    "decision_queries": _queries,
    "decision_challenge": _challenge,
    "study_audit": _audit,
    "decision_verdict": _verdict,
    "decision_applicability": _applicability,
    "decision_intervention": _intervention,
    "decision_evaluation": _evaluation,
}
