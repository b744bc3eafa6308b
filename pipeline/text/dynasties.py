"""Put the dynasty names of a catalogue in order."""

from pipeline.text.folding import fold

_ERAS = """
    商 周 西周 春秋 东周 战国 先秦 秦 西汉 前汉 汉 东汉 后汉 三国 魏 曹魏 蜀 吴 西晋 晋 东晋 前秦 后秦 姚秦
    西秦 北凉 六朝 南北朝 南朝宋 刘宋 南朝 北魏 后魏 元魏 南齐 萧齐 齐 南朝梁 梁 北齐 北周 南朝陈 陈 隋 唐
    新罗 五代 后梁 后唐 后晋 后蜀 后周 南唐 辽 北宋 宋 西夏 高丽 南宋 金 元 明 朝鲜 清 民国
""".split()  # noqa: SIM905


def era_rank(dynasty: str) -> int:
    """Rank a name such as 漢 or 唐初期; one that is blank or unknown comes last."""
    name = fold(dynasty)
    known = [era for era in _ERAS if name.startswith(era)]
    return _ERAS.index(max(known, key=len)) if known else len(_ERAS)
