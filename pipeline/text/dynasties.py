"""Date the dynasty names of a catalogue, and put them in order."""

import re
from typing import NamedTuple

from pipeline.text.folding import fold

# Where two dynasties overlap, the later is dated from the end of the earlier. A name that stands
# twice means the later one, unless a year says otherwise.
_TABLE = """
    商 -1600 -1046; 周 -1046 -256; 西周 -1046 -771; 春秋 -770 -476; 东周 -770 -256; 战国 戦国 -475 -221;
    先秦 -1046 -221; 秦 -221 -206; 西汉 前汉 -206 9; 汉 -206 220; 东汉 后汉 25 220; 三国 220 280;
    魏 曹魏 220 266; 蜀 221 263; 吴 222 280; 西晋 266 316; 晋 266 420; 东晋 317 420; 前凉 320 376;
    前秦 符秦 苻秦 351 394; 后秦 姚秦 384 417; 西秦 乞伏秦 385 431; 北凉 397 439; 六朝 222 589; 南北朝 420 589;
    南朝宋 刘宋 宋 420 479; 南朝 420 589; 北魏 后魏 元魏 386 534; 南齐 萧齐 南朝齐 齐 479 502;
    南朝梁 梁 502 557; 东魏 534 550; 北齐 高齐 550 577; 北周 宇文周 557 581; 南朝陈 陈 557 589; 隋 589 618;
    唐 618 907; 新罗 668 935; 五代 907 960; 后梁 907 923; 后唐 923 937; 后晋 936 947; 后蜀 934 965;
    后周 951 960; 南汉 917 971; 南唐 937 975; 辽 916 1125; 北宋 960 1127; 宋 960 1279; 西夏 1038 1227;
    高丽 918 1392; 南宋 1127 1279; 金 1127 1234; 元 1279 1368; 明 1368 1644; 朝鲜 1392 1897; 清 1644 1912;
    民国 1912 1949
"""

_LIFETIME = 60


class Years(NamedTuple):
    """Negative before the common era."""

    first: int
    last: int


_ERAS = [
    (name, Years(int(first), int(last)))
    for names, first, last in re.findall(r"([^;\d-]+) (-?\d+) (-?\d+)", _TABLE)
    for name in names.split()
]


def years_of(dynasty: str, lived_in: int | None = None) -> Years | None:
    """Date a name such as 漢 or 唐初期. A year of the author's life tells one 宋 from the other."""
    eras = [_ERAS[rank][1] for rank in _ranks(dynasty)]
    if lived_in is not None:  # where the name and the life disagree, neither is to be trusted
        eras = [era for era in eras if era.first - _LIFETIME <= lived_in <= era.last + _LIFETIME]
    return eras[-1] if eras else None


def is_dynasty(name: str) -> bool:
    return fold(name) in dict(_ERAS)


def era_rank(dynasty: str) -> int:
    """A name that is blank or unknown comes last."""
    return max(_ranks(dynasty), default=len(_ERAS))


def _ranks(dynasty: str) -> list[int]:
    typed = fold(dynasty)
    longest = max((name for name, _ in _ERAS if typed.startswith(name)), key=len, default=None)
    return [rank for rank, (name, _) in enumerate(_ERAS) if name == longest]
