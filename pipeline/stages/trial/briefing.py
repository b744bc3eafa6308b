"""A tried claim in the form that questions show it."""

from pipeline.contracts.claims import Claim, Source
from pipeline.contracts.domain import Domain
from pipeline.llm.questions.draft import Brief
from pipeline.templating import Phrasebook

say = Phrasebook("trial")


def brief(claim: Claim, rules: Domain) -> Brief:
    verdict = rules.verdicts[claim.verdict]
    return Brief(
        title=claim.sub_section_title,
        verdict=verdict.zh,
        duty=verdict.duty,
        words=verdict.words,
        **claim.bounds.model_dump(exclude={"would_change"}),
        sources=[describe(source, rules) for source in claim.sources],
        doubts=doubts(claim, rules),
    )


def describe(source: Source, rules: Domain) -> str:
    return say("source", source=source, rules=rules, ids=False)


def doubts(claim: Claim, rules: Domain) -> list[str]:
    checks = claim.challenge.checks if claim.challenge else []
    return [say("check", check=c, rules=rules) for c in checks if c.outcome != "passed"]
