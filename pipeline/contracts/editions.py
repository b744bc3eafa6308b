"""The editions, and `kaoju.lock`, which names the one that a project is built under."""

from enum import Enum, auto
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import PositiveInt

from pipeline.contracts.base import Typed, lower_names, validate
from pipeline.contracts.errors import KaojuError
from pipeline.contracts.files import MAX_SETTINGS_BYTES, read_text
from pipeline.contracts.yaml_text import parse_typed_yaml


class ReadingRule(Enum):
    """A way of reading that some edition brought. Code asks for these, never for a number."""

    MISCUT_TITLES = auto()
    OWN_TEXTS_AS_SEEN = auto()
    EVERY_FOLDER = auto()
    REFERENCES_AS_EXPORTED = auto()
    BARE_NUMBERS = auto()
    LITERAL_PROSE = auto()
    SETTINGS_AS_TYPED = auto()
    STRUCTURE = auto()
    LEARNED_WORDING = auto()
    JOURNAL_LAYOUT = auto()
    PRIVATE_NOTES = auto()
    SYNTHESIS = auto()


ReadingRules = frozenset[ReadingRule]
NEWEST_RULES: ReadingRules = frozenset(ReadingRule)


class Gain(NamedTuple):
    """What an edition does better than the one before, in words for `kaoju upgrade`."""

    words: str
    rule: ReadingRule | None = None
    corrects: bool = False
    """Whether what was read without the rule is false, and not only printed otherwise."""


GAINS: dict[int, list[Gain]] = {
    1: [],
    2: [
        Gain(
            "A 卷 whose opening title is miscut is cited as its header and closing title name it: "
            "資治通鑑 卷158 was cited as 卷150.",
            ReadingRule.MISCUT_TITLES,
            corrects=True,
        ),
        Gain(
            "A passage is cited by the 卷 and 篇 that all the signs agree on, a life by its subject, "
            "and a note or a judgement by its speaker. The paper says when a book is incomplete, "
            "and no claim from silence passes on such a book.",
            ReadingRule.STRUCTURE,
            corrects=True,
        ),
        Gain(
            "A model marks the edicts, memorials and other documents in the final corpus, which "
            "then count as witnesses of their own. 'documents: false' in project.yaml saves that cost."
        ),
        Gain(
            "Your own texts are read as you see them: characters under a phonetic guide, text "
            "boxes, pictures of characters, hidden text, two-line notes, superscripts, tables, "
            "radicals that stand for characters, and PDFs that are vertical or partly scanned.",
            ReadingRule.OWN_TEXTS_AS_SEEN,
            corrects=True,
        ),
        Gain(
            "Linked folders in sources/, folders whose names end in _files, and files such as "
            "'references (1).bib' are read.",
            ReadingRule.EVERY_FOLDER,
        ),
        Gain(
            "References keep their names, numbers and pages as they were exported, state no first "
            "edition, and sort by pinyin. Exports pasted together are all read, and a work that "
            "was exported twice counts once.",
            ReadingRule.REFERENCES_AS_EXPORTED,
        ),
        Gain(
            "A bare number such as [3] in a model's prose is marked 【待核】, like an unknown key.",
            ReadingRule.BARE_NUMBERS,
        ),
        Gain(
            "An address or a sum in the draft, such as 3*4*5步, reaches the docx as it was typed.",
            ReadingRule.LITERAL_PROSE,
        ),
        Gain(
            "Settings are read as they were typed: 'edition: 1.10' is not 1.1, and "
            "'themes: [祈雨，灾异]' is two themes.",
            ReadingRule.SETTINGS_AS_TYPED,
        ),
        Gain(
            "With no model, screening learns each theme's wording from the pages that match it "
            "best. So does the prefilter, which also learns from your decisions.",
            ReadingRule.LEARNED_WORDING,
        ),
        Gain(
            "Word opens the docx outside Compatibility Mode, rare characters get a font that has "
            "them, and your tables and captions are set as journals set them.",
            ReadingRule.JOURNAL_LAYOUT,
        ),
        Gain(
            "Your note on a page that you accept is no longer given as the reason for taking it.",
            ReadingRule.PRIVATE_NOTES,
        ),
        Gain(
            "A decision pools like effects, names the findings that its verdict hangs on, and keeps "
            "its evidence graph. 'synthesis: false' in project.yaml saves that cost.",
            ReadingRule.SYNTHESIS,
        ),
        Gain("Each prompt states every limit that its reply is held to, so fewer are refused."),
    ],
}
FIRST, NEWEST = min(GAINS), max(GAINS)


def gains_between(old: int, new: int) -> list[Gain]:
    return [gain for edition in range(old + 1, new + 1) for gain in GAINS[edition]]


def rules_of(edition: int) -> ReadingRules:
    return frozenset(gain.rule for gain in gains_between(FIRST, edition) if gain.rule)


def corrections_since(edition: int) -> ReadingRules:
    return frozenset(g.rule for g in gains_between(edition, NEWEST) if g.rule and g.corrects)


class TooNewError(KaojuError):
    def __init__(self, what: str, file: Path) -> None:
        super().__init__(
            f"a newer Kaoju made this: it has {what}, which this one does not know",
            "install the newest Kaoju. Nothing has been changed.",
            file,
        )


class Lock(Typed):
    version: Literal[1] = 1
    edition: PositiveInt

    @classmethod
    def read(cls, file: Path) -> "Lock":
        return cls.parse(read_text(file, MAX_SETTINGS_BYTES), file)

    @classmethod
    def parse(cls, text: str, file: Path) -> "Lock":
        typed = lower_names(parse_typed_yaml(text, file) or {})
        match typed:  # first, since a newer one may have fields that would pass for mistakes
            case {"version": int(version)} if version > 1:
                raise TooNewError(f"version {version} of the lock", file)
            case {"edition": int(edition)} if edition > NEWEST:
                raise TooNewError(f"edition {edition}", file)
        try:
            lock = validate(cls, typed, file)
        except KaojuError as error:
            error.remedy = (
                "make it one line, such as 'edition: 1', with the edition that the project was "
                "built under. Its provenance.json names that, unless it is edition 1."
            )
            raise
        if lock.edition > NEWEST:  # it was typed as text
            raise TooNewError(f"edition {lock.edition}", file)
        return lock

    def render(self) -> bytes:
        return (
            "# The edition of Kaoju's prompts and rules of reading that this project is built under.\n"
            "# Keep this file with the project. 'kaoju upgrade' changes it.\n"
            f"version: {self.version}\nedition: {self.edition}\n"
        ).encode()
