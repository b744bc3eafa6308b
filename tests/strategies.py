from hypothesis import strategies as st

from pipeline.text.markdown import one_line

_AWKWARD = [
    *"\\`*_{}[]()<>#+-.!|~^$@&%=:;\"'/ 1a",
    *"雨𩔖𫝊\uf9d0\U0002f800〓　（）「」“”，。",
    *["--", "...", "1. ", "[@x]", "![a](b)", "<b>", "&amp;", "::: ", "^[n]", "`x`{=openxml}"],
]

HOSTILE = st.lists(st.sampled_from(_AWKWARD), min_size=1).map("".join).map(one_line).filter(bool)
"""One line of text that Markdown, XML or Unicode normalisation would like to change."""
