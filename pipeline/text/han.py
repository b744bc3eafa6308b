"""Han characters and numerals."""

import re

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
"""The ranges of Han characters, for use inside a character class."""

HAN_RUN = re.compile(f"[{HAN}]+")

_DIGITS = "零一二三四五六七八九"
_UNITS = ((10_000, "万"), (1000, "千"), (100, "百"), (10, "十"))


def count_han(text: str) -> int:
    return sum(map(len, HAN_RUN.findall(text)))


def numeral(number: int) -> str:
    """Spell a positive number as headings do: 十二, 一百零三."""
    spelled = _spell(number)
    return spelled[1:] if spelled.startswith("一十") else spelled


def _spell(number: int) -> str:
    for size, unit in _UNITS:
        if number >= size:
            times, rest = divmod(number, size)
            gap = "零" if 0 < rest < size // 10 else ""
            return _spell(times) + unit + gap + (_spell(rest) if rest else "")
    return _DIGITS[number]
