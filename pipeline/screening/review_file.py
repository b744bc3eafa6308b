"""Change one decision in `review.yaml`, and leave the rest of it as the person typed it."""

import re
from typing import Any

from pipeline.contracts.files import write_bytes
from pipeline.screening.files import ReviewFile
from pipeline.screening.review import Decision, Pair
from pipeline.text.folding import fold

_ENTRY = re.compile(r"^- \{.*\}(?: +#.*)?\n", re.MULTILINE)
_COMMENT = re.compile(r"^ *#.*\n", re.MULTILINE)


def record(file: ReviewFile, pair: Pair, changes: dict[str, Any]) -> Decision | None:
    """Return the entry as it now stands. One with neither a decision nor a note is removed."""
    from pipeline.contracts.yaml_edit import ListFile

    entries = file.read()
    wanted = _loosely(pair)
    same = [n for n, entry in enumerate(entries) if _loosely(entry.pair) == wanted]
    old = entries[same[-1]].model_dump(include={"decision", "note"}) if same else {}
    fields = {name: value for name, value in (old | changes).items() if value and value.strip()}
    new = Decision(piece_id=pair[0], theme=pair[1], **fields) if fields else None

    before, part, after = _part_to_change(file.text(), len(entries), same)
    document, same = ListFile(part, file.path), [0] * len(same) if before or after else same
    if new and same:
        document.replace(same.pop(), new)
    elif new:
        document.append(new)
    for index in reversed(same):
        document.remove(index)
    write_bytes(file.path, (before + document.render() + after).encode())
    return new


def _part_to_change(text: str, entries: int, indexes: list[int]) -> tuple[str, str, str]:
    """With what is before and after it. A long file takes seconds to rewrite whole, which is needless
    where each entry is a line, as Kaoju writes them."""
    lines = [*_ENTRY.finditer(text)]
    if (
        len(indexes) > 1
        or len(lines) != entries
        or _COMMENT.sub("", _ENTRY.sub("", text)).strip("\n")
    ):
        return "", text, ""
    start, end = lines[indexes[0]].span() if indexes else (len(text), len(text))
    return text[:start], text[start:end], text[end:]


def _loosely(pair: Pair) -> str:
    return fold(" ".join(pair)).casefold()
