"""Kaoju's task graph. `doit` builds every project, and `doit project=NAME` one.

A step calls a function of `pipeline.stages`, or of `pipeline.records`, with its inputs, and writes
what comes back to its targets. It is stale when an input, a prompt, a setting, a role's model or
its code has changed. It is a step of a paper unless its `kind` says otherwise.
"""

from pipeline.build.graph import Graph, Tasks
from pipeline.contracts import artifacts as files
from pipeline.records import extracted as records
from pipeline.records.guarding import TreeGuard

graph = Graph()
DOIT_CONFIG = graph.doit_config()


def task_fragments() -> Tasks:
    """Cut the books in scope into fragments. First, so that a wrong scope costs nothing."""
    return graph.step(
        "fragments.cut_fragments",
        settings=["selection", "books"],
        targets=files.KANRIPO_POOL,
    )


def task_documents() -> Tasks:
    """Cut the project's own texts into fragments."""
    return graph.step(
        "documents.cut_documents",
        kind="any",
        settings=["sources"],
        targets=files.DOCUMENTS_POOL,
    )


def task_ocr() -> Tasks:
    """Read the scans, and have a vision model look again at the lines that are in doubt."""
    return graph.step(
        "scans.recognising.recognise_scans",
        kind="any",
        only_if="has_pictures",
        inputs=[files.TYPED_FRAGMENTS],
        settings=["sources"],
        roles=["corrector"],
        prompts=["correct_line"],
        targets=[files.SCAN_PAGES],
    )


def task_scans() -> Tasks:
    """Cut the scans, as the researcher has corrected them, into fragments."""
    return graph.step(
        "scans.cutting.cut_scans",
        kind="any",
        only_if="has_pictures",
        inputs=[files.SCAN_PAGES],
        settings=["sources", "corrections"],
        targets=files.SCANS_POOL,
    )


def task_library() -> Tasks:
    """Read the project's secondary literature."""
    return graph.step(
        "library.read_references",
        settings=["references"],
        targets=[files.LIBRARY],
    )


def task_proposal() -> Tasks:
    """Write the research proposal."""
    return graph.step(
        "proposal.write_proposal",
        inputs=[files.LIBRARY],
        settings=["idea", "themes"],
        roles=["planner"],
        prompts=["proposal_*", "library_choose"],
        targets=[files.PROPOSAL],
    )


def task_themes() -> Tasks:
    """Take the themes from the proposal's front matter."""
    return graph.step(
        "proposal.extract_themes",
        inputs=[files.PROPOSAL],
        targets=[files.THEMES],
    )


def task_plan() -> Tasks:
    """Choose what is read: every page, unless there is a limit or a prefilter."""
    return graph.step(
        "planning.plan_reading",
        inputs=[files.FRAGMENTS, files.THEMES],
        settings=["limit", "prefilter"],
        roles=["planner"],
        prompts=["wording"],
        targets=[files.PLAN],
    )


def task_screen() -> Tasks:
    """Have two screeners judge every fragment on every theme."""
    return graph.step(
        "screening.screen",
        inputs=[files.FRAGMENTS, files.THEMES, files.PLAN],
        roles=["llm1", "llm2"],
        prompts=["screen"],
        targets=[files.LLM1_RAW, files.LLM2_RAW, files.UNSCREENED],
    )


def task_shunt() -> Tasks:
    """Sort their verdicts into consensus and disputes."""
    return graph.step(
        "shunting.shunt",
        inputs=[files.LLM1_RAW, files.LLM2_RAW],
        targets=[files.CONSENSUS, files.DISPUTED, files.TALLY],
    )


def task_arbitrate() -> Tasks:
    """Have a third model settle the disputes."""
    return graph.step(
        "arbitration.arbitrate",
        inputs=[files.DISPUTED, files.FRAGMENTS, files.THEMES],
        roles=["llm3"],
        prompts=["arbitrate"],
        targets=[files.VERIFIED, files.UNSETTLED],
    )


def task_unresolved() -> Tasks:
    """List what could not be judged."""
    return graph.step(
        "coverage.list_unresolved",
        inputs=[files.UNSCREENED, files.UNSETTLED],
        targets=[files.UNRESOLVED],
    )


def task_review() -> Tasks:
    """Read the researcher's own decisions on the evidence."""
    return graph.step(
        "review.read_review",
        inputs=[files.FRAGMENTS, files.THEMES],
        settings=["review"],
        targets=[files.REVIEW],
    )


def task_merge() -> Tasks:
    """Join consensus and verified records, as reviewed, unless too much is unresolved."""
    return graph.step(
        "corpus.merge",
        inputs=[files.CONSENSUS, files.VERIFIED, files.UNRESOLVED, files.PLAN, files.REVIEW],
        settings=["max_unresolved"],
        targets=[files.CORPUS_YAML],
    )


def task_corpus() -> Tasks:
    """Check the final corpus against the books, and tie each record to its page."""
    return graph.step(
        "corpus.attest",
        inputs=[
            files.CORPUS_YAML,
            files.FRAGMENTS,
            files.LOCATORS,
            files.BOOKS,
            files.THEMES,
            files.PLAN,
            files.REVIEW,
        ],
        targets=[files.CORPUS_JSON, files.EVIDENCE],
    )


def task_dossier() -> Tasks:
    """Gather every opinion on each passage, with the pages around it."""
    return graph.step(
        "dossier.compile_dossier",
        inputs=[
            files.LLM1_RAW,
            files.LLM2_RAW,
            files.VERIFIED,
            files.UNRESOLVED,
            files.EVIDENCE,
            files.FRAGMENTS,
            files.LOCATORS,
            files.PLAN,
            files.TALLY,
        ],
        targets=[files.DOSSIER],
    )


def task_extract_records() -> Tasks:
    """Read the final corpus for rules and cases, each bound to its words."""
    return graph.step(
        "records.extracting.extract_records",
        only_if="extract",
        inputs=[files.EVIDENCE],
        settings=["extract"],
        roles=["planner"],
        prompts=["extract_*"],
        targets=[records.FOUND],
    )


def task_file_records() -> Tasks:
    """Merge and number them, and write them to rules/ and cases/, keeping a person's edits."""
    return graph.step(
        "records.filing.file_records",
        only_if="extract",
        inputs=[records.FOUND],
        targets=[records.FILING, records.INCOMPLETE_CASES],
        tree=TreeGuard,
    )


def task_list_records() -> Tasks:
    """List them, with their sources, for the report."""
    return graph.step(
        "records.listing.list_records",
        only_if="extract",
        inputs=[records.FOUND, records.FILING],
        targets=[files.ANNEX],
    )


def task_outline() -> Tasks:
    """Bind an outline to the evidence."""
    return graph.step(
        "outline.draw_outline",
        inputs=[files.PROPOSAL, files.EVIDENCE, files.LIBRARY],
        settings=["length"],
        roles=["planner"],
        prompts=["outline*"],
        targets=[files.OUTLINE, files.PLANNED],
    )


def task_frame() -> Tasks:
    """Frame each subsection's argument as a claim, and extract what its anchors say of it."""
    return graph.step(
        "trial.framing.frame_claims",
        only_if="claims",
        inputs=[files.OUTLINE, files.EVIDENCE],
        settings=["domain"],
        roles=["planner"],
        prompts=["claim_frame"],
        targets=[files.FRAMED],
    )


def task_challenge() -> Tasks:
    """Have a skeptic search every fragment for counter-evidence."""
    return graph.step(
        "trial.challenging.challenge_claims",
        only_if="claims",
        inputs=[
            files.FRAMED,
            files.EVIDENCE,
            files.CONSENSUS,
            files.VERIFIED,
            files.FRAGMENTS,
            files.LOCATORS,
        ],
        settings=["domain", "self_review"],
        roles=["skeptic"],
        prompts=["claim_queries", "claim_challenge"],
        targets=[files.CHALLENGES],
    )


def task_counter() -> Tasks:
    """File the counter-evidence as flat records."""
    return graph.step(
        "trial.filing.file_counter_evidence",
        only_if="claims",
        inputs=[files.FRAMED, files.CHALLENGES, files.EVIDENCE, files.FRAGMENTS, files.LOCATORS],
        settings=["carried"],
        targets=[files.COUNTER_EVIDENCE, files.COUNTER_PAGES],
    )


def task_quotable() -> Tasks:
    """Join the final corpus and the counter-evidence: all that the paper may quote."""
    return graph.step(
        "trial.filing.admit_counter_evidence",
        inputs=[files.EVIDENCE, files.COUNTER_PAGES],
        targets=[files.QUOTABLE],
    )


def task_audit() -> Tasks:
    """Have an auditor criticise each claim's sources, without seeing the claim."""
    return graph.step(
        "trial.auditing.audit_sources",
        only_if="claims",
        inputs=[files.FRAMED, files.CHALLENGES, files.QUOTABLE],
        settings=["domain"],
        roles=["auditor"],
        prompts=["claim_audit"],
        targets=[files.AUDITS],
    )


def task_parallels() -> Tasks:
    """Find the passages that stand in more than one book."""
    return graph.step(
        "trial.parallels.find_parallels",
        only_if="claims",
        inputs=[files.QUOTABLE],
        settings=["domain"],
        targets=[files.PARALLELS],
    )


def task_claims() -> Tasks:
    """Give each claim its verdict by formula, and say what may be claimed."""
    return graph.step(
        "trial.ruling.rule_on_claims",
        only_if="claims",
        inputs=[files.FRAMED, files.CHALLENGES, files.AUDITS, files.PARALLELS, files.QUOTABLE],
        settings=["domain", "self_review"],
        roles=["planner"],
        prompts=["claim_bounds"],
        targets=[files.CLAIMS],
    )


def task_draft() -> Tasks:
    """Draft the paper around its quotations, as the verdicts allow."""
    return graph.step(
        "draft.write_draft",
        inputs=[
            files.PROPOSAL,
            files.OUTLINE,
            files.PLANNED,
            files.QUOTABLE,
            files.LIBRARY,
            files.CLAIMS,
        ],
        settings=["domain", "quotation", "punctuate", "length"],
        roles=["writer"],
        prompts=["draft_*", "library_choose"],
        targets=[files.DRAFT, files.UNPUNCTUATED],
    )


def task_polish() -> Tasks:
    """Check the draft's quotations, and polish the rest."""
    return graph.step(
        "polish.polish",
        inputs=[files.DRAFT, files.QUOTABLE, files.LIBRARY],
        settings=["domain", "quotation", "punctuate", "journal"],
        roles=["editor"],
        prompts=["polish"],
        targets=[files.POLISHED],
    )


def task_abstracts() -> Tasks:
    """Write the title, abstracts and keywords."""
    return graph.step(
        "abstracts.write_abstracts",
        inputs=[files.POLISHED, files.QUOTABLE, files.LIBRARY],
        settings=["journal"],
        roles=["editor"],
        prompts=["abstracts"],
        targets=[files.ABSTRACTS],
    )


def task_method() -> Tasks:
    """Gather the facts for the statement of method."""
    return graph.step(
        "method.describe_method",
        inputs=[graph.receipts_so_far(), files.EVIDENCE, files.CLAIMS],
        targets=[files.METHOD],
    )


def task_manuscript() -> Tasks:
    """Typeset the docx, with footnotes and references."""
    return graph.step(
        "typesetting.typeset",
        inputs=[*files.PAPER, files.METHOD],
        settings=["style", "reference_docx", "author", "affiliation", "toc", "punctuate"],
        targets=[files.MANUSCRIPT, files.MANUSCRIPT_TEXT, files.BIBLIOGRAPHY],
    )


def task_checklist() -> Tasks:
    """Read the docx back, and report on its quotations, its form and the screening behind it."""
    return graph.step(
        "checklist.write_checklist",
        inputs=[
            files.MANUSCRIPT,
            *files.PAPER,
            files.METHOD,
            files.PLAN,
            files.TALLY,
            files.UNRESOLVED,
            files.VERIFIED,
            files.CLAIMS,
        ],
        settings=["domain", "style", "reference_docx", "punctuate", "journal", "length"],
        targets=[files.CHECKLIST, files.ATTENTION],
    )


def task_report() -> Tasks:
    """Show the evidence, and as much of the paper as is built, in a web page and a spreadsheet."""
    return graph.step(
        "reporting.write_report",
        inputs=[files.DOSSIER, files.EVIDENCE, files.LIBRARY],
        optional=[
            graph.receipts_so_far(),
            files.OUTLINE,
            files.COUNTER_PAGES,
            files.CLAIMS,
            files.DRAFT,
            files.POLISHED,
            files.ABSTRACTS,
            files.MANUSCRIPT,
            files.ANNEX,
        ],
        settings=["idea", "style", "domain"],
        targets=[files.REPORT, files.CARDS],
    )


# A decision project asks "should we adopt this?" of a folder of studies.


def task_decide_frame() -> Tasks:
    """Frame the question, with criteria for the studies."""
    return graph.step(
        "decision.framing.frame_decision",
        kind="decision",
        settings=["idea", "domain"],
        roles=["planner"],
        prompts=["decision_frame"],
        targets=[files.DECISION_FRAME],
    )


def task_decide_retrieve() -> Tasks:
    """Have two screeners read each study, and a third settle their disputes."""
    return graph.step(
        "decision.retrieving.retrieve",
        kind="decision",
        inputs=[files.DECISION_FRAME, *files.STUDIES],
        settings=["domain"],
        roles=["llm1", "llm2", "llm3"],
        prompts=["study_screen"],
        targets=[files.SOURCES],
    )


def task_decide_extract() -> Tasks:
    """Extract the findings, each with its span."""
    return graph.step(
        "decision.extracting.extract",
        kind="decision",
        inputs=[files.DECISION_FRAME, files.SOURCES, *files.STUDIES],
        settings=["domain"],
        roles=["planner"],
        prompts=["study_extract", "study_repeats"],
        targets=[files.FINDINGS, files.EXTRACTIONS],
    )


def task_decide_challenge() -> Tasks:
    """Have a skeptic search the full texts for counter-evidence."""
    return graph.step(
        "decision.challenging.challenge",
        kind="decision",
        inputs=[*files.FOUND, *files.STUDIES],
        settings=["domain", "self_review"],
        roles=["skeptic"],
        prompts=["decision_queries", "decision_challenge"],
        targets=[files.SKEPTIC],
    )


def task_decide_audit() -> Tasks:
    """Have an auditor appraise each study's methods."""
    return graph.step(
        "decision.auditing.audit_studies",
        kind="decision",
        inputs=[files.EXTRACTIONS, *files.STUDIES],
        settings=["domain"],
        roles=["auditor"],
        prompts=["study_audit"],
        targets=[files.METHODOLOGY],
    )


def task_decide_draft() -> Tasks:
    """Have a model draft a verdict."""
    return graph.step(
        "decision.adjudicating.draft_verdict",
        kind="decision",
        inputs=[*files.FOUND, files.SKEPTIC, files.METHODOLOGY],
        settings=["domain"],
        roles=["writer"],
        prompts=["decision_verdict"],
        targets=[files.RAW_VERDICT],
    )


def task_decide_verdict() -> Tasks:
    """Run the gate, and give the verdict by code."""
    return graph.step(
        "decision.adjudicating.give_verdict",
        kind="decision",
        inputs=[*files.FOUND, files.SKEPTIC, files.METHODOLOGY, files.SOURCES, files.RAW_VERDICT],
        settings=["domain"],
        targets=[files.GATE_REPORT, files.FINAL_VERDICT],
    )


def task_decide_apply() -> Tasks:
    """Say where the verdict applies, and what is not known."""
    return graph.step(
        "decision.planning.apply",
        kind="decision",
        inputs=[
            files.DECISION_FRAME,
            files.FINAL_VERDICT,
            files.EXTRACTIONS,
            files.SKEPTIC,
            files.METHODOLOGY,
        ],
        settings=["domain"],
        roles=["writer"],
        prompts=["decision_applicability"],
        targets=[files.APPLICABILITY],
    )


def task_decide_intervene() -> Tasks:
    """Plan the smallest pilot."""
    return graph.step(
        "decision.planning.intervene",
        kind="decision",
        inputs=[files.DECISION_FRAME, files.FINAL_VERDICT, files.EXTRACTIONS, files.APPLICABILITY],
        settings=["domain"],
        roles=["planner"],
        prompts=["decision_intervention"],
        targets=[files.INTERVENTION],
    )


def task_decide_evaluate() -> Tasks:
    """Plan how the pilot will be judged."""
    return graph.step(
        "decision.planning.evaluate",
        kind="decision",
        inputs=[files.DECISION_FRAME, files.APPLICABILITY, files.INTERVENTION],
        settings=["domain"],
        roles=["planner"],
        prompts=["decision_evaluation"],
        targets=[files.EVALUATION],
    )


def task_decide_result() -> Tasks:
    """Gather it all in one file."""
    return graph.step(
        "decision.presenting.gather_result",
        kind="decision",
        inputs=[
            files.DECISION_FRAME,
            files.SOURCES,
            files.EXTRACTIONS,
            files.SKEPTIC,
            files.METHODOLOGY,
            files.RAW_VERDICT,
            files.GATE_REPORT,
            files.FINAL_VERDICT,
            files.APPLICABILITY,
            files.INTERVENTION,
            files.EVALUATION,
        ],
        targets=[files.RESULT],
    )


def task_decide_report() -> Tasks:
    """Show the result in a web page."""
    return graph.step(
        "decision.presenting.write_decision_report",
        kind="decision",
        inputs=[files.RESULT, graph.receipts_so_far()],
        settings=["domain"],
        targets=[files.REPORT],
    )


def task_provenance() -> Tasks:
    """Record what every file was made from."""
    return graph.step(
        "provenance.gather",
        kind="any",
        inputs=[graph.receipts_so_far(), files.REVIEW],
        then=["report"],
        optional=[graph.receipt_of("reporting.write_report")],
        settings=["source_commits", "tools"],
        targets=[files.PROVENANCE],
    )
