"""Find quoted words in their source, and compare a quotation with it."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher

from pipeline.text.folding import fold

_QUOTATION_MARKS = re.compile("[「」『』“”‘’]")
_INLINE = re.compile("「([^「」]*)」")
_NOTE = re.compile("（[^（）]*）")


def inline_quotations(prose: str) -> list[str]:
    """Split prose at its 「」: items 1, 3, 5 and so on are the words that stood inside."""
    return _INLINE.split(prose)


def without_marks(text: str) -> str:
    """Drop quotation marks, which sources leave unbalanced and nesting rewrites."""
    return _QUOTATION_MARKS.sub("", text)


def without_notes(text: str) -> str:
    return _NOTE.sub("", text)


def blank_notes(text: str) -> str:
    """Put spaces in the place of the notes, so that offsets still hold."""
    return _NOTE.sub(lambda note: " " * len(note[0]), text)


def is_verbatim(words: str, source: str) -> bool:
    """Whether the words stand in the source character for character, quotation marks aside."""
    bare = without_marks(words)
    return bool(bare) and bare in without_marks(source)


def locate(words: str, source: str) -> slice | None:
    """Find the stretch of the source that loosely copied words stand for.

    The copy may be simplified, punctuated differently, or leave out interlinear notes. Quote the
    stretch, never the copy. A stretch that would run into or out of a note is not returned,
    since it would join the words of two authors.
    """
    wanted = fold("".join(filter(_is_word, words)))
    if not wanted:
        return None
    spans = [span for text in (source, blank_notes(source)) for span in _occurrences(wanted, text)]
    whole = [span for span in spans if not {"（", "）"} & set(without_notes(source[span]))]
    exact = (span for span in whole if is_verbatim(source[span], words))
    return next(exact, whole[0] if whole else None)


def difference(quoted: str, source: str, context: int = 6) -> str:
    """Show where a quotation first departs from its source."""
    if len(quoted) < len(source) // 2:
        _, start, _ = block = SequenceMatcher(None, quoted, source, False).find_longest_match()
        start = max(0, start - block.a)
        source = source[start : start + len(quoted)]
    pairs = enumerate(zip(quoted, source, strict=False))
    at = next((i for i, (a, b) in pairs if a != b), min(len(quoted), len(source)))
    window = slice(max(0, at - context), at + context)
    return f"  quoted: …{quoted[window]}…\n  source: …{source[window]}…"


def _is_word(character: str) -> bool:
    return unicodedata.category(character)[0] not in "PZ"


def _occurrences(wanted: str, text: str) -> Iterator[slice]:
    offsets = [i for i, character in enumerate(text) if _is_word(character)]
    folded = fold("".join(text[i] for i in offsets))
    for match in re.finditer(f"(?={re.escape(wanted)})", folded):
        yield slice(offsets[match.start()], offsets[match.start() + len(wanted) - 1] + 1)
