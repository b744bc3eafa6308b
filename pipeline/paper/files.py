"""The files that only a paper has."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.contracts.artifact import (
    Artifact,
    LazyModule,
    binary_file,
    document_file,
    json_file,
    jsonl_file,
    plain_file,
    yaml_file,
)
from pipeline.contracts.attachments import DomainPath
from pipeline.contracts.yaml_text import read_settings
from pipeline.corpus.documents.folder import SourceFolder
from pipeline.literature.files import LIBRARY
from pipeline.llm.failures import any_failed
from pipeline.manuscript.files import ABSTRACTS, POLISHED

if TYPE_CHECKING:
    from pipeline.paper import checklist, outline, proposal, punctuation
    from pipeline.paper.article import referee, writing
    from pipeline.paper.claims import domain, models
    from pipeline.paper.revision import journal
    from pipeline.screening import dossier, evidence, verdicts
else:
    checklist = LazyModule("paper.checklist")
    outline = LazyModule("paper.outline")
    proposal = LazyModule("paper.proposal")
    punctuation = LazyModule("paper.punctuation")
    referee = LazyModule("paper.article.referee")
    writing = LazyModule("paper.article.writing")
    domain = LazyModule("paper.claims.domain")
    models = LazyModule("paper.claims.models")
    journal = LazyModule("paper.revision.journal")
    dossier = LazyModule("screening.dossier")
    evidence = LazyModule("screening.evidence")
    verdicts = LazyModule("screening.verdicts")

PROPOSAL = document_file("1_research_proposal.md", lambda: proposal.Proposal)
OUTLINE = yaml_file("3_outline_matrix.yaml", lambda: outline.Outline, editable=True)
PLANNED = json_file("_processed_data/planned.json", lambda: list[str])

FRAMED = json_file(
    "_processed_data/framed.json",
    lambda: list[models.Framed],
    has_failures=lambda framed: any_failed(claim.frame for claim in framed),
)
CHALLENGES = json_file(
    "_processed_data/challenges.json", lambda: list[models.Challenged], has_failures=any_failed
)
COUNTER_EVIDENCE = yaml_file("3_counter_evidence.yaml", lambda: list[verdicts.Record])
COUNTER_PAGES = json_file("_processed_data/counter_pages.json", lambda: list[dossier.Page])
QUOTABLE = json_file("_processed_data/quotable.json", lambda: evidence.Evidence, bulky=True)
AUDITS = json_file(
    "_processed_data/audits.json", lambda: list[models.Audited], has_failures=any_failed
)
PARALLELS = json_file("_processed_data/parallels.json", lambda: list[models.Parallel])
CLAIMS = yaml_file(
    "3_claims.yaml",
    lambda: models.Claims,
    has_failures=lambda claims: any(claim.failures for claim in claims.claims),
)

SCHOLARSHIP = json_file("_processed_data/scholarship.json", lambda: list[evidence.Witness])
WRITTEN = json_file("_processed_data/written_article.json", lambda: writing.Written)
REFEREED = json_file(
    "_processed_data/refereed.json",
    lambda: referee.Refereed,
    has_failures=lambda refereed: bool(refereed.failures),
)

UNPUNCTUATED = jsonl_file(
    "_processed_data/unpunctuated.jsonl", lambda: punctuation.Unpunctuated, has_failures=any
)
PAPER: tuple[Artifact[Any], ...] = (POLISHED, ABSTRACTS, QUOTABLE, LIBRARY)
"""The finished text with all that it cites."""
CHECKLIST = plain_file("5_revision_checklist.md")
ATTENTION = json_file("_processed_data/attention.json", lambda: checklist.Attention)
CHRONOLOGY = binary_file("2_chronology.xlsx")
CARDS = binary_file("2_source_cards.xlsx")


def _read_journal(file: Path) -> "journal.Journal":
    return journal.Journal.read(file)


REVISIONS = Artifact("revisions.yaml", _read_journal, lambda kept: [kept.render()])
"""In the project's folder: it records what a person accepted."""
RESPONSE = binary_file("6_response_to_referees.docx")
RESPONSE_TEXT = plain_file("6_response_to_referees.md")


SCHOLARSHIP_FOLDER = "scholarship"
SCHOLARSHIP_PREFIX = f"doc:{SCHOLARSHIP_FOLDER}-"
"""Of the ids of its pieces."""


class ScholarshipFolder(SourceFolder):
    """The texts of works in the library."""

    @property
    def files(self) -> dict[str, Path]:
        return {f"{SCHOLARSHIP_FOLDER}/{self.name_of(file)}": file for file in self.documents}


class DomainFile(DomainPath):
    def read(self) -> "domain.PaperDomain":
        return read_settings(domain.PaperDomain, self.path)
