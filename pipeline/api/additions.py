"""Take a page that a search found into a paper: into its scope, its final corpus and its outline."""

from dataclasses import dataclass

from pipeline.contracts.errors import KaojuError, unlogged
from pipeline.contracts.files import write_bytes
from pipeline.corpus.kanripo.reader import read_books, read_pieces
from pipeline.corpus.kanripo.scope import PAGE_ID, select
from pipeline.corpus.pieces import Piece
from pipeline.manuscript.files import DRAFT
from pipeline.paper.files import OUTLINE
from pipeline.paper.outline import Outline, SubSection
from pipeline.project.built import Built
from pipeline.project.project import ProjectFolder
from pipeline.screening.files import EVIDENCE, THEMES
from pipeline.screening.review import typed_piece_id
from pipeline.screening.review_file import record
from pipeline.text.folding import fold


@dataclass(frozen=True)
class Addition:
    piece_id: str
    theme: str
    widened_scope: bool
    """Whether the page was outside the scope, and is now listed there by itself."""
    subsection: str | None
    """The title of the one that will cite it; None until there is an outline."""
    draft_is_edited: bool
    """If so the draft stays as it is, and the citation is to be typed into it."""


def add_page(project: ProjectFolder, typed: str, theme: str | None, to: str | None) -> Addition:
    """Nothing is written until all of it is known to be possible."""
    project.check_is_paper("add")
    built, piece_id = Built(project), typed_piece_id(typed)
    themes = [known.theme for known in built.read(THEMES)]
    piece, is_in_scope = _find(built, piece_id)
    outline = built.read(OUTLINE) if built.has(OUTLINE) or to else None
    subsection = outline.subsection(to) if outline and to else None
    chosen = _theme(themes, theme, piece, _themes_of(built, subsection))
    if outline and not subsection:
        subsection = _likeliest(built, outline, chosen, piece)

    if not is_in_scope:
        project.add_to_scope([piece_id])
    record(project.review, (piece_id, chosen), {"decision": "accept"})
    if outline and subsection and piece_id not in subsection.evidence_anchors:
        subsection.evidence_anchors.append(piece_id)
        write_bytes(project.path(OUTLINE), b"".join(OUTLINE.encode(outline)))
    return Addition(
        piece_id=piece_id,
        theme=chosen,
        widened_scope=not is_in_scope,
        subsection=subsection.sub_section_title if subsection else None,
        draft_is_edited=bool(built.jobs["draft"].guard.persons_version(DRAFT)),
    )


def accept_pages(project: ProjectFolder, piece_ids: list[str], outline: Outline) -> None:
    """Into the scope and the final corpus, each under the theme of the subsection that has it."""
    built = Built(project)
    themes = [known.theme for known in built.read(THEMES)]
    subsections = {anchor: sub for _, sub in outline.numbered() for anchor in sub.evidence_anchors}
    with unlogged():
        in_scope = {fragment.piece_id for fragment in built.sources} if piece_ids else set()
    if outside := [piece_id for piece_id in piece_ids if piece_id not in in_scope]:
        project.add_to_scope(outside)
    for piece_id in piece_ids:
        fitting = _themes_of(built, subsections.get(piece_id)) or themes
        record(project.review, (piece_id, max(fitting, key=fitting.count)), {"decision": "accept"})


def _find(built: Built, piece_id: str) -> tuple[Piece, bool]:
    """The piece, and whether it is in scope."""
    with unlogged():
        for piece in built.sources.pieces():
            if piece.locator.piece_id == piece_id:
                return piece, True
        if not PAGE_ID.fullmatch(piece_id):
            raise KaojuError(f"there is no piece '{piece_id}'", "copy its id from 'kaoju search'.")
        selection = select(built.project.corpus, [piece_id], rules=built.project.rules)
        (piece,) = read_pieces(selection, read_books(selection, {}))
    return piece, False


def _themes_of(built: Built, subsection: SubSection | None) -> list[str]:
    known = built.read(EVIDENCE).by_id if subsection and built.has(EVIDENCE) else {}
    anchors = (known[i] for i in (subsection.evidence_anchors if subsection else ()) if i in known)
    return [entry.matched_theme for witness in anchors for entry in witness.records]


def _theme(themes: list[str], typed: str | None, piece: Piece, of_its_subsection: list[str]) -> str:
    text = fold(piece.fragment.original_text)
    if typed:
        fitting = [theme for theme in themes if fold(theme) == fold(typed)]
    else:
        named = [theme for theme in themes if fold(theme) in text or len(themes) == 1]
        fitting = of_its_subsection or named
    if not fitting:
        cause = (
            f"the project has no theme '{typed}'" if typed else "the page names none of the themes"
        )
        raise KaojuError(cause, f"give --theme with one of {', '.join(themes)}.")
    return max(fitting, key=fitting.count)


def _likeliest(built: Built, outline: Outline, theme: str, piece: Piece) -> SubSection:
    """The one that has it already; or else, of those on its theme, the one most alike in wording."""
    known = built.read(EVIDENCE).by_id if built.has(EVIDENCE) else {}
    wanted = _pairs(piece.fragment.original_text)

    def likeness(subsection: SubSection) -> tuple[bool, bool, float]:
        anchors = [known[i] for i in subsection.evidence_anchors if i in known]
        has_theme = any(r.matched_theme == theme for witness in anchors for r in witness.records)
        theirs = _pairs(subsection.sub_section_argument + "".join(w.text for w in anchors))
        has_it = piece.locator.piece_id in subsection.evidence_anchors
        return has_it, has_theme, len(wanted & theirs) / len(wanted | theirs)

    return max((subsection for _, _, subsection in outline.walk()), key=likeness)


def _pairs(text: str) -> set[str]:
    folded = fold(text)
    return {folded[at : at + 2] for at in range(len(folded))}
