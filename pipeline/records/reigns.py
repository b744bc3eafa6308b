"""The reigns of the Ming and after, whose names are unique enough to date by."""

REIGNS = {
    "洪武": 1368, "建文": 1399, "永乐": 1403, "洪熙": 1425, "宣德": 1426, "正统": 1436,
    "景泰": 1450, "天顺": 1457, "成化": 1465, "弘治": 1488, "正德": 1506, "嘉靖": 1522,
    "隆庆": 1567, "万历": 1573, "泰昌": 1620, "天启": 1621, "崇祯": 1628, "顺治": 1644,
    "康熙": 1662, "雍正": 1723, "干隆": 1736, "嘉庆": 1796, "道光": 1821, "咸丰": 1851,
    "同治": 1862, "光绪": 1875, "宣统": 1909, "民国": 1912,
}  # fmt: skip
"""The first year of each, by its name as `fold` spells it."""


def years_of_reign(name: str) -> range:
    """With the first year of the next, in which it may have ended."""
    first = REIGNS[name]
    return range(first, min((year for year in REIGNS.values() if year > first), default=2100) + 1)
