"""The final corpus, the pages that it may have missed, and a person's decisions on it and on the claims."""

from collections.abc import Iterable
from itertools import chain, islice

from pipeline.api.finding import witness_at
from pipeline.api.library import shelves_of
from pipeline.contracts.errors import KaojuError
from pipeline.corpus.files import FRAGMENTS, LOCATORS
from pipeline.corpus.pieces import Piece
from pipeline.paper.claims.overrulings import Overruling, record_overruling
from pipeline.paper.files import OUTLINE, DomainFile
from pipeline.project.built import Built
from pipeline.project.project import ProjectFolder
from pipeline.screening.evidence import Witness
from pipeline.screening.files import CORPUS_JSON, CORPUS_YAML, DOSSIER, EVIDENCE, THEMES
from pipeline.screening.learning import Judged, ranked_on, seed_of
from pipeline.screening.review import Decision, Pair
from pipeline.screening.review_file import record
from pipeline.screening.verdicts import Record

MOST_MISSED = 20
_LEAST_LIKELY = 0.1


def final_corpus(project: ProjectFolder) -> list[Record]:
    project.check_is_paper("review")
    return Built(project).read(CORPUS_JSON)


def check_reviewable(project: ProjectFolder) -> None:
    project.check_is_paper("review")
    if not project.path(DOSSIER).exists():
        remedy = f"run 'kaoju build {project.name} --until corpus' first."
        raise KaojuError("there is no evidence to review yet", remedy, project.path(CORPUS_YAML))


def decide(
    project: ProjectFolder, pair: Pair, decision: str | None, note: str | None
) -> Decision | None:
    project.check_is_paper("review")
    built, (piece_id, theme) = Built(project), pair
    if theme not in (themes := [theme.theme for theme in built.read(THEMES)]):
        raise KaojuError(f"the project has no theme '{theme}'", f"choose from {', '.join(themes)}.")
    if decision not in ("accept", "reject", None):
        raise KaojuError(f"'{decision}' is no decision", "give 'accept', 'reject' or None.")
    if not any(piece.fragment.piece_id == piece_id for piece in _pieces(built)):
        raise KaojuError(f"the project has no piece '{piece_id}'", "find its id by a search.")
    changes = {"decision": decision} | ({} if note is None else {"note": note})
    return record(project.review, pair, changes)


def likely_missed(project: ProjectFolder, theme: str | None) -> list[tuple[str, Witness]]:
    """The likeliest pages that are neither in the final corpus nor decided, each after its theme."""
    built = Built(project)
    evidence, decisions = built.read(EVIDENCE), project.review.read()
    decided = {decision.piece_id for decision in decisions}
    pieces = _pieces(built) if decided else ()
    texts = {f.piece_id: f.original_text for f, _ in pieces if f.piece_id in decided}
    seen = {decision.pair for decision in decisions if decision.decision}
    seen.update((w.piece_id, one.matched_theme) for w in evidence.witnesses for one in w.records)
    best: dict[str, tuple[float, str, Witness]] = {}
    with shelves_of(project) as shelves:
        for one in (known for known in evidence.themes if theme in (None, known.theme)):
            judged = Judged.under(one.theme, decisions, texts)
            _, scores = ranked_on(shelves, seed_of(one), _LEAST_LIKELY, judged)
            ranked = sorted(scores, key=lambda at: -scores[at])
            pages = ((scores[at], witness_at(shelves[at[0]], at[1])) for at in ranked)
            unseen = ((s, page) for s, page in pages if (page.piece_id, one.theme) not in seen)
            for score, page in islice(unseen, MOST_MISSED):
                if score > best.get(page.piece_id, (0,))[0]:
                    best[page.piece_id] = score, one.theme, page
    offered = sorted(best.values(), key=lambda entry: -entry[0])[:MOST_MISSED]
    return [(name, page) for _, name, page in offered]


def _pieces(built: Built) -> Iterable[Piece]:
    """From the pool, unless `doit clean` has dropped it."""
    fragments, locators = built.parts_of(FRAGMENTS), built.parts_of(LOCATORS)
    if not all(map(built.has, (*fragments, *locators))):
        return built.sources.pieces()
    texts, places = (chain.from_iterable(map(built.read, parts)) for parts in (fragments, locators))
    return map(Piece, texts, places)


def overrule(
    project: ProjectFolder, subsection: str, verdict: str | None, reason: str
) -> Overruling | None:
    project.check_is_paper("overrule")
    title, file = (
        Built(project).read(OUTLINE).subsection(subsection).sub_section_title,
        project.overrulings,
    )
    if verdict and not reason.strip():
        raise KaojuError(
            "a verdict of your own needs a reason", "give one, which the checklist shows."
        )
    entry = Overruling(subsection=title, verdict=verdict, reason=reason) if verdict else None
    if entry:
        entry.ruling(DomainFile(project.domain.path).read(), file)
    record_overruling(file, title, entry)
    return entry
