"""`revisions.yaml`: each instruction or report with what came of it, and the comments that wait."""

from pathlib import Path
from typing import Literal, Self

from pipeline.contracts.attachments import OptionalFile
from pipeline.contracts.base import Model
from pipeline.contracts.editions import TooNewError
from pipeline.contracts.yaml_text import dump_yaml, parse_output, parse_yaml

Kind = Literal["instruction", "report", "comments"]

_HEADER = (
    "# What 'kaoju revise' was asked, and what was accepted. Keep this file with the project.\n"
)


class Rewording(Model):
    """Both sides are in the format of the draft. The second is blank where text was deleted."""

    section: str
    before: str
    after: str


class Outcome(Model):
    request: str
    state: Literal["changed", "refused", "unchanged"]
    """The author refused the change, or none was proposed."""
    is_met: bool = False
    """Whether the writer holds that the change does all that was asked."""
    response: str
    rewordings: list[Rewording] = []


class Entry(Model):
    kind: Kind
    asked: str
    outcomes: list[Outcome]
    paragraphs: list[str] = []
    """The fingerprints of those that it wrote."""
    settled: list[str] = []
    """The pieces that it added, and the fingerprints of what it changed in the outline. The text
    was changed with them, so a build does not patch it for them again."""
    replies: list[str] = []


class Comment(Model):
    author: str
    on: str
    """The words that it is attached to."""
    text: str
    answered: bool = False


class Journal(Model):
    version: Literal[1] = 1
    revisions: list[Entry] = []
    comments: list[Comment] = []
    quoted: list[str] = []
    """The pieces that the author added by quoting them, for which nothing is to be patched."""

    @classmethod
    def read(cls, file: Path) -> Self:
        text = OptionalFile(file).text()
        match parse_yaml(text, file):
            case None:
                return cls()
            case {"version": int(version)} if version > 1:
                raise TooNewError(f"version {version} of the revisions", file)
        return parse_output(cls, text, file)

    def render(self) -> bytes:
        return (_HEADER + dump_yaml(self.model_dump(mode="json"))).encode()

    def with_entry(self, entry: Entry) -> Self:
        """One for the comments answers all that waited."""
        answered = [comment.model_copy(update={"answered": True}) for comment in self.comments]
        comments = answered if entry.kind == "comments" else self.comments
        return self.model_copy(update={"revisions": [*self.revisions, entry], "comments": comments})

    @property
    def settled(self) -> set[str]:
        return {*self.quoted, *(mark for entry in self.revisions for mark in entry.settled)}

    @property
    def waiting(self) -> list[Comment]:
        return [comment for comment in self.comments if not comment.answered]
