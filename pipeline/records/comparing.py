"""When two rules are one, and when they contradict each other. Both go by their wording."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, product, starmap

from pipeline.records.extracted import FoundRule
from pipeline.text.folding import fold
from pipeline.text.quoting import only_words

_SYNONYMS = {"日干|日元": "日主", "月令|月建": "月支", "杀|偏官|七煞": "煞", "七(?=煞)|[为是]": ""}
# A negation is left out: 無甲或乙 means neither, and so offers no choice.
_CHOICE = re.compile("(柱有|年月有|运行|生于|流年|格局|[年月日时][柱干支主])([^不无非没]+)")

_Choice = frozenset[tuple[str, str]]
"""A condition, as its subject with each value that meets it."""


def what_it_says(rule: FoundRule) -> str:
    conditions = sorted({_plain(condition.value) for condition in rule.conditions})
    outcome = _plain(rule.conclusion) if rule.tendency == "neither" else rule.tendency
    return f"{' '.join(conditions)}: {rule.aspect} {outcome}"


def rivals_among(rules: Mapping[str, Sequence[FoundRule]]) -> dict[str, list[str]]:
    """`rules` has the places of each rule, by what it says."""
    alike = _alike({key: _choices(places[0]) for key, places in rules.items()})
    return {
        key: [
            other
            for other in alike[key]
            if any(starmap(_are_opposed, product(places, rules[other])))
        ]
        for key, places in rules.items()
    }


def _alike(rules: Mapping[str, set[_Choice]]) -> dict[str, set[str]]:
    """柱有寅或午 stands for two rules, and one of them has the condition 柱有寅."""
    holders = defaultdict(set)
    for key, choices in rules.items():
        for option in chain.from_iterable(choices):
            holders[option].add(key)

    def meeting(choice: _Choice) -> set[str]:
        return set().union(*(holders[option] for option in choice))

    met_by = {key: set.intersection(*map(meeting, choices)) for key, choices in rules.items()}
    return {
        key: {o for o in others if key in met_by[o] and len(rules[o]) == len(rules[key])}
        for key, others in met_by.items()
    }


def _are_opposed(one: FoundRule, other: FoundRule) -> bool:
    """Good or bad luck in general can contradict any one respect of it. One statement that
    mixes the two, such as "high office, but not for long", does not contradict itself.
    """
    is_one_matter = one.aspect == other.aspect or "吉凶" in (one.aspect, other.aspect)
    is_opposite = {one.tendency, other.tendency} == {"good", "bad"}
    return is_one_matter and is_opposite and not one.passage.overlaps(other.passage)


def _choices(rule: FoundRule) -> set[_Choice]:
    choices = set()
    for plain in (_plain(condition.value) for condition in rule.conditions):
        subject, values = found.groups() if (found := _CHOICE.fullmatch(plain)) else (plain, "")
        choices.add(frozenset((subject, value) for value in values.split("或")))
    return choices


def _plain(words: str) -> str:
    """However it is spelt, and in whatever order it gives alternatives."""
    plain = fold(only_words(words))
    for synonyms, usual in _SYNONYMS.items():
        plain = re.sub(synonyms, usual, plain)
    return re.sub("(?:.或)+.$", lambda some: "或".join(sorted(some[0].split("或"))), plain)
