"""Check the finished text against the verdicts, since a person or the editor may have changed it."""

from collections.abc import Iterator

from pipeline.contracts.claims import Claim, Claims, Source
from pipeline.contracts.domain import Domain
from pipeline.contracts.draft import Draft, Heading, Paragraph
from pipeline.text.markdown import unescape


def unmet_duties(
    claims: Claims, body: Draft, rules: Domain
) -> Iterator[tuple[Claim, Source | None]]:
    """Yield each claim with counter-evidence that is not quoted, or with None if it is not hedged.

    A claim whose heading is gone is held against the whole text.
    """
    sections = [Draft(blocks) for blocks in body.sections()]
    for claim in (claim for claim in claims.claims if claim.was_tried):
        section = next((s for s in sections if claim.sub_section_title in _title(s)), body)
        sections = [other for other in sections if other is not section]
        prose = "".join(b.plain() for b in section.blocks if isinstance(b, Paragraph))
        words = rules.verdicts[claim.verdict].words
        if words and not any(word in prose for word in words):
            yield claim, None
        quoted = {i for _, cited in section.citations() if cited.words for i in cited.piece_ids}
        yield from ((claim, s) for s in claim.counter_evidence if quoted.isdisjoint(s.piece_ids))


def _title(section: Draft) -> str:
    first = section.blocks[0]
    return unescape(first.markdown) if isinstance(first, Heading) and first.level > 2 else ""
