"""The 修改说明: each point of a referee's report, with the words that were really changed for it."""

import re
from collections.abc import Iterator

from pipeline.contracts.attachments import OptionalFile
from pipeline.contracts.pandoc import convert
from pipeline.contracts.phrasebook import Phrasebook
from pipeline.manuscript import typography as styles
from pipeline.manuscript.draft import Draft
from pipeline.manuscript.layout import finish_plainly
from pipeline.manuscript.paper import Polished
from pipeline.paper.article.text import plain
from pipeline.paper.revision.journal import Journal, Outcome, Rewording
from pipeline.text.changes import hunks, part
from pipeline.text.markdown import escape

say = Phrasebook("paper/revision")

_SENTENCE = re.compile(r"(?:「[^」]*」|[^。！？\n])+[。！？]*")


def write_response(polished: Polished, *, revisions: OptionalFile) -> tuple[bytes, str]:
    reports = [entry for entry in Journal.read(revisions.path).revisions if entry.kind == "report"]
    paper, blocks = set(_sentences(polished.body)), list[str]()
    for number, report in enumerate(reports, start=1):
        changed = sum(outcome.state == "changed" for outcome in report.outcomes)
        met = sum(outcome.is_met for outcome in report.outcomes)
        blocks += [
            f"# {say('response_report', number=number, count=len(reports))}",
            say("response_tally", changed=changed, met=met, count=len(report.outcomes)),
        ]
        for n, outcome in enumerate(report.outcomes, start=1):
            blocks += _point(n, outcome, paper)
    title = f'::: {{custom-style="{styles.TITLE}"}}\n{say("response_title")}\n:::'
    reader = "markdown_strict-raw_html+fenced_divs+all_symbols_escapable"
    docx = convert("\n\n".join([title, *blocks]).encode(), reader, "docx", ["--sandbox"])
    return finish_plainly(docx, say("response_title")), "\n\n".join(
        [f"# {say('response_title')}", *(re.sub("^#", "##", b) for b in blocks)]
    ) + "\n"


def _point(number: int, outcome: Outcome, paper: set[str]) -> Iterator[str]:
    yield f"**{say('response_request', number=number)}** {escape(outcome.request)}"
    answer = say("response_refused") if outcome.state == "refused" else escape(outcome.response)
    yield f"**{say('response_answer', outcome=outcome)}** {answer}"
    for rewording in outcome.rewordings:
        yield from _rewording(rewording, paper)


def _rewording(rewording: Rewording, paper: set[str]) -> Iterator[str]:
    before, after = _sentences(rewording.before), _sentences(rewording.after)
    for hunk in hunks(before, after):
        old, new = part(before, hunk.old), part(after, hunk.new)
        kinds = ("before", "after") if old and new else ("removed", "added")
        for kind, sentences in zip(kinds, (old, new), strict=True):
            if sentences:
                yield escape(say("response_place", section=rewording.section, kind=kind))
                yield f"> {escape(''.join(sentences))}"
        if not paper.issuperset(new):
            yield say("response_stale")


def _sentences(markdown: str) -> list[str]:
    texts = (plain(block).removeprefix("> ") for block in Draft.of(markdown).blocks)
    return [sentence for text in texts for sentence in _SENTENCE.findall(text)]
