"""Han characters and numerals."""

import re

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
"""The ranges of Han characters, for use inside a character class."""

HAN_RUN = re.compile(f"[{HAN}]+")

NUMERAL = "[零〇一二三四五六七八九十百千廿卅]+"

_DIGITS = "零一二三四五六七八九"
_UNITS = ((10_000, "万"), (1000, "千"), (100, "百"), (10, "十"))


def count_han(text: str) -> int:
    return sum(map(len, HAN_RUN.findall(text)))


def count_as_word_does(text: str) -> int:
    """Each Chinese character or mark, and each word."""
    return len(re.findall(f"[{HAN}\u3001-\u303f\uff01-\uff5e“”‘’]|[A-Za-z0-9]+", text))


def numeral(number: int) -> str:
    """Spell a positive number as headings do: 十二, 一百零三."""
    spelled = _spell(number)
    return spelled[1:] if spelled.startswith("一十") else spelled


def value_of(spelled: str) -> int:
    """Read 十二, 一百零三, 廿一 or 二〇五."""
    total = digits = 0
    for character in spelled.replace("廿", "二十").replace("卅", "三十").replace("〇", "零"):
        if size := next((size for size, unit in _UNITS if unit == character), 0):
            total, digits = total + (digits or 1) * size, 0
        else:
            digits = digits * 10 + _DIGITS.index(character)
    return total + digits


def _spell(number: int) -> str:
    for size, unit in _UNITS:
        if number >= size:
            times, rest = divmod(number, size)
            gap = "零" if 0 < rest < size // 10 else ""
            return _spell(times) + unit + gap + (_spell(rest) if rest else "")
    return _DIGITS[number]
