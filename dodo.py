"""Kaoju's task graph. `doit` builds every project, and `doit project=NAME` one.

A step calls a function of `pipeline` with its inputs and settings, and writes what comes back to
its targets. It is stale when an input, a prompt, a setting, a role's model or the project's edition
has changed. It is a step of a paper unless its `kind` says otherwise. Its `costs` are what
`kaoju estimate` expects of it. Under `form: article`, a step added with `in_an_article` takes the
place of the one with its id. A step with a `patch` changes its last result when its inputs change,
and `recalls` what it needs for that.
"""

from pipeline.build.graph import Cost, Graph
from pipeline.cli.console import for_doit
from pipeline.contracts.artifact import Joined
from pipeline.corpus import files as corpus
from pipeline.decision import files as decision
from pipeline.literature import files as literature
from pipeline.manuscript import files as manuscript
from pipeline.paper import files as paper
from pipeline.project.files import PROVENANCE
from pipeline.records import files as records
from pipeline.report import files as report
from pipeline.scans import files as scans
from pipeline.screening import files as screening

SCREENING_A_SCAN = Cost(1 / 20, sent=400, received=50, per="scanned page", roles=["llm1", "llm2"])
WEIGHING_THE_STUDIES = Cost(sent=12_000, received=3_000)
ASKED_OF_THE_TEXT = (paper.OUTLINE, paper.CLAIMS, literature.LIBRARY, paper.REVISIONS)

graph = Graph()

# The sources

graph.step(
    "fragments",
    "Cut the books in scope into fragments. First, so that a wrong scope costs nothing.",
    "corpus.kanripo.reader:cut_fragments",
    settings=["selection", "books"],
    targets=corpus.KANRIPO_POOL,
)

graph.step(
    "documents",
    "Cut the project's own texts into fragments.",
    "corpus.documents.reader:cut_documents",
    kind="any",
    settings=["sources"],
    targets=corpus.DOCUMENTS_POOL,
)

graph.step(
    "ocr",
    "Read the scans, and have a vision model look again at the lines that are in doubt.",
    "scans.ocr:recognise_scans",
    kind="any",
    only_if="has_pictures",
    inputs=[corpus.TYPED_FRAGMENTS],
    settings=["sources"],
    roles=["corrector"],
    prompts=["correct_line"],
    costs=[Cost(4, sent=3_600, received=200, per="scanned page")],
    targets=[scans.SCAN_PAGES],
)

graph.step(
    "scans",
    "Cut the scans, as the researcher has corrected them, into fragments.",
    "scans.reader:cut_scans",
    kind="any",
    only_if="has_pictures",
    inputs=[scans.SCAN_PAGES],
    settings=["sources", "corrections"],
    targets=corpus.SCANS_POOL,
)

graph.step(
    "library",
    "Read the project's secondary literature.",
    "literature.reader:read_references",
    settings=["references"],
    targets=[literature.LIBRARY],
)

graph.step(
    "scholarship",
    "Read the texts of its works, and tie each to its entry.",
    "paper.fulltexts:read_fulltexts",
    only_if="has_scholarship",
    inputs=[literature.LIBRARY],
    settings=["scholarship"],
    targets=[paper.SCHOLARSHIP],
)

# Stage 1: the proposal

graph.step(
    "proposal",
    "Write the research proposal.",
    "paper.proposal:write_proposal",
    inputs=[literature.LIBRARY],
    settings=["idea", "themes", "rules"],
    roles=["planner"],
    prompts=["proposal_*", "library_choose"],
    costs=[Cost(6, sent=12_000, received=4_000)],
    targets=[paper.PROPOSAL],
)

graph.step(
    "themes",
    "Take the themes from the proposal's front matter.",
    "paper.proposal:extract_themes",
    inputs=[paper.PROPOSAL],
    settings=["rules", "theme_limit"],
    targets=[screening.THEMES],
)

# Stage 2: from the fragments to the final corpus

graph.step(
    "plan",
    "Choose what is read: every page, unless there is a limit or a prefilter.",
    "screening.plan:plan_reading",
    inputs=[corpus.FRAGMENTS, screening.THEMES],
    settings=["limit", "prefilter", "rules", "feedback"],
    roles=["planner"],
    prompts=["wording"],
    costs=[Cost(3, sent=1_500, received=600)],
    targets=[screening.PLAN],
)

graph.step(
    "screen",
    "Have two screeners judge every fragment on every theme.",
    "screening.screeners:screen",
    inputs=[corpus.FRAGMENTS, screening.THEMES, screening.PLAN],
    settings=["rules"],
    roles=["llm1", "llm2"],
    prompts=["screen"],
    costs=[Cost(per="batch"), SCREENING_A_SCAN],
    targets=[screening.LLM1_RAW, screening.LLM2_RAW, screening.UNSCREENED],
)

graph.step(
    "shunt",
    "Sort their verdicts into consensus and disputes.",
    "screening.disputes:shunt",
    inputs=[screening.LLM1_RAW, screening.LLM2_RAW],
    targets=[screening.CONSENSUS, screening.DISPUTED, screening.TALLY],
)

graph.step(
    "arbitrate",
    "Have a third model settle the disputes.",
    "screening.disputes:arbitrate",
    inputs=[screening.DISPUTED, corpus.FRAGMENTS, screening.THEMES],
    roles=["llm3"],
    prompts=["arbitrate"],
    costs=[Cost(sent=600, received=60, per="dispute")],
    targets=[screening.VERIFIED, screening.UNSETTLED],
)

graph.step(
    "unresolved",
    "List what could not be judged.",
    "screening.disputes:list_unresolved",
    inputs=[screening.UNSCREENED, screening.UNSETTLED],
    targets=[screening.UNRESOLVED],
)

graph.step(
    "review",
    "Read the researcher's own decisions on the evidence.",
    "screening.review:read_review",
    inputs=[corpus.FRAGMENTS, screening.THEMES],
    settings=["review", "rules"],
    targets=[screening.REVIEW],
)

graph.step(
    "merge",
    "Join consensus and verified records, as reviewed, unless too much is unresolved.",
    "screening.evidence:merge",
    inputs=[
        screening.CONSENSUS,
        screening.VERIFIED,
        screening.UNRESOLVED,
        screening.PLAN,
        screening.REVIEW,
    ],
    settings=["max_unresolved"],
    targets=[screening.CORPUS_YAML],
)

graph.step(
    "attribute",
    "Mark the edicts, memorials and other documents in it, each with its author and date.",
    "paper.documents:mark_documents",
    only_if="documents",
    inputs=[
        screening.CORPUS_YAML,
        screening.REVIEW,
        corpus.FRAGMENTS,
        corpus.LOCATORS,
        corpus.BOOKS,
    ],
    roles=["planner"],
    prompts=["mark_documents"],
    costs=[Cost(0.7, sent=700, received=50, pages=1, per="final page")],
    targets=[screening.DOCUMENTS, screening.UNMARKED],
    patch="paper.revision.trial:mark_new_pages",
    recalls=[screening.CORPUS_YAML, screening.REVIEW, screening.DOCUMENTS, screening.UNMARKED],
)

graph.step(
    "corpus",
    "Check the final corpus against the books, and tie each record to its page.",
    "screening.evidence:attest",
    inputs=[
        screening.CORPUS_YAML,
        corpus.FRAGMENTS,
        corpus.LOCATORS,
        corpus.BOOKS,
        screening.THEMES,
        screening.PLAN,
        screening.REVIEW,
        screening.DOCUMENTS,
    ],
    settings=["attributions"],
    targets=[screening.CORPUS_JSON, screening.EVIDENCE],
)

graph.step(
    "chronology",
    "List the evidence by date, with its speakers.",
    "paper.chronology:write_chronology",
    only_if="has_chronology",
    inputs=[screening.EVIDENCE],
    targets=[paper.CHRONOLOGY],
)

graph.step(
    "dossier",
    "Gather every opinion on each passage, with the pages around it.",
    "screening.dossier:compile_dossier",
    inputs=[
        screening.LLM1_RAW,
        screening.LLM2_RAW,
        screening.VERIFIED,
        screening.UNRESOLVED,
        screening.EVIDENCE,
        corpus.FRAGMENTS,
        corpus.LOCATORS,
        screening.PLAN,
        screening.TALLY,
    ],
    targets=[screening.DOSSIER],
)

# Rules and cases, if the project asks for them

graph.step(
    "extract_records",
    "Read the final corpus for rules and cases, each bound to its words.",
    "records.extraction:extract_records",
    only_if="extract",
    inputs=[screening.EVIDENCE],
    settings=["extract"],
    roles=["planner"],
    prompts=["extract_*"],
    costs=[Cost(sent=1_600, received=1_200, per="page and kind")],
    targets=[records.FOUND],
)

graph.step(
    "file_records",
    "Merge and number them, and write them to rules/ and cases/, keeping a person's edits.",
    "records.register:file_records",
    only_if="extract",
    inputs=[records.FOUND],
    targets=[records.FILING, records.INCOMPLETE_CASES],
    tree=records.TREE,
)

graph.step(
    "list_records",
    "List them, with their sources, for the report.",
    "records.annex:list_records",
    only_if="extract",
    inputs=[records.FOUND, records.FILING],
    targets=[report.ANNEX],
)

# Stage 3: the outline, and the trial of its claims

graph.step(
    "outline",
    "Bind an outline to the evidence.",
    "paper.outline:draw_outline",
    inputs=[paper.PROPOSAL, screening.EVIDENCE, literature.LIBRARY],
    settings=["form", "length", "rules"],
    roles=["planner"],
    prompts=["outline*", "revise_outline"],
    costs=[Cost(sent=5_000, received=3_000, pages="all")],
    targets=[paper.OUTLINE, paper.PLANNED],
    patch="paper.revision.outline:patch_outline",
    recalls=[paper.PROPOSAL, screening.EVIDENCE, paper.OUTLINE, paper.REVISIONS],
)

graph.in_an_article(
    "outline",
    "Plan one argument, in three to five steps.",
    "paper.article.plan:plan_article",
    inputs=[paper.PROPOSAL, screening.EVIDENCE, literature.LIBRARY, paper.SCHOLARSHIP],
    settings=["form", "length", "script", "rules"],
    roles=["planner"],
    prompts=["article_plan", "outline_*", "library_choose", "revise_outline"],
    costs=[Cost(sent=5_000, received=3_000, pages="all")],
    targets=[paper.OUTLINE, paper.PLANNED],
    patch="paper.revision.outline:patch_outline",
    recalls=[paper.PROPOSAL, screening.EVIDENCE, paper.OUTLINE, paper.REVISIONS, paper.REFEREED],
)

graph.step(
    "frame",
    "Frame each subsection's argument as a claim, and extract what its anchors say of it.",
    "paper.claims.frame:frame_claims",
    only_if="claims",
    inputs=[paper.OUTLINE, screening.EVIDENCE],
    settings=["domain"],
    roles=["planner"],
    prompts=["claim_frame"],
    costs=[Cost(sent=600, received=400, pages=7, per="claim")],
    targets=[paper.FRAMED],
    patch="paper.revision.trial:frame_changes",
    recalls=[screening.EVIDENCE, paper.FRAMED],
)

graph.step(
    "challenge",
    "Have a skeptic search every fragment for counter-evidence.",
    "paper.claims.challenge:challenge_claims",
    only_if="claims",
    inputs=[
        paper.FRAMED,
        screening.EVIDENCE,
        screening.CONSENSUS,
        screening.VERIFIED,
        corpus.FRAGMENTS,
        corpus.LOCATORS,
    ],
    settings=["domain", "self_review", "sieve"],
    roles=["skeptic"],
    prompts=["claim_queries", "claim_challenge"],
    costs=[Cost(2, sent=3_000, received=400, pages=14, per="claim")],
    targets=[paper.CHALLENGES],
    patch="paper.revision.trial:challenge_changes",
    recalls=[screening.EVIDENCE, paper.FRAMED, paper.CHALLENGES],
)

graph.step(
    "counter",
    "File the counter-evidence as flat records.",
    "paper.claims.counter_evidence:file_counter_evidence",
    only_if="claims",
    inputs=[paper.FRAMED, paper.CHALLENGES, screening.EVIDENCE, corpus.FRAGMENTS, corpus.LOCATORS],
    settings=["carried"],
    targets=[paper.COUNTER_EVIDENCE, paper.COUNTER_PAGES],
)

graph.step(
    "quotable",
    "Join the final corpus, the counter-evidence and the scholarship: all that the paper may quote.",
    "paper.claims.counter_evidence:admit_counter_evidence",
    inputs=[screening.EVIDENCE, paper.COUNTER_PAGES, paper.SCHOLARSHIP],
    targets=[paper.QUOTABLE],
)

graph.step(
    "audit",
    "Have an auditor criticise each claim's sources, without seeing the claim.",
    "paper.claims.audit:audit_sources",
    only_if="claims",
    inputs=[paper.FRAMED, paper.CHALLENGES, paper.QUOTABLE],
    settings=["domain"],
    roles=["auditor"],
    prompts=["claim_audit"],
    costs=[Cost(sent=500, received=400, pages=8, per="claim")],
    targets=[paper.AUDITS],
    patch="paper.revision.trial:audit_changes",
    recalls=[paper.FRAMED, paper.CHALLENGES, paper.AUDITS],
)

graph.step(
    "parallels",
    "Find the passages that stand in more than one book.",
    "paper.claims.witnesses:find_parallels",
    only_if="claims",
    inputs=[paper.QUOTABLE],
    settings=["domain"],
    targets=[paper.PARALLELS],
)

graph.step(
    "claims",
    "Give each claim its verdict by formula, and say what may be claimed.",
    "paper.claims.verdict:rule_on_claims",
    only_if="claims",
    inputs=[paper.FRAMED, paper.CHALLENGES, paper.AUDITS, paper.PARALLELS, paper.QUOTABLE],
    settings=["domain", "self_review", "overrulings", "rules"],
    roles=["planner"],
    prompts=["claim_bounds"],
    costs=[Cost(sent=600, received=150, pages=2, per="claim")],
    targets=[paper.CLAIMS],
    patch="paper.revision.trial:rule_on_changes",
    recalls=[paper.CLAIMS],
)

# Stages 4 and 5: the draft and the manuscript

graph.step(
    "write",
    "Write an article section by section, and then its introduction and conclusion.",
    "paper.article.writing:write_article",
    only_if="is_article",
    inputs=[paper.OUTLINE, paper.QUOTABLE, literature.LIBRARY, paper.CLAIMS],
    settings=["domain", "length", "script", "punctuate", "omissions", "journal", "rules"],
    roles=["writer"],
    prompts=["article_section", "article_ends", "library_choose", "revise_text"],
    costs=[Cost(5, sent=6_000, pages=70, reads=2.3, writes=0.9)],
    targets=[paper.WRITTEN],
    patch="paper.revision.draft:patch_article",
    recalls=[*ASKED_OF_THE_TEXT, paper.WRITTEN, paper.REFEREED],
)

graph.step(
    "referee",
    "Have a referee read the whole article, and the writer patch it once.",
    "paper.article.referee:referee_article",
    only_if="is_article",
    inputs=[paper.WRITTEN, paper.OUTLINE, paper.QUOTABLE, literature.LIBRARY, paper.CLAIMS],
    settings=["domain", "length", "script", "punctuate", "omissions", "journal", "rules"],
    roles=["skeptic", "auditor", "writer"],
    prompts=["article_referee", "article_support", "article_patch"],
    costs=[
        Cost(sent=1_500, received=800, reads=0.9, roles=["skeptic"]),
        Cost(5, sent=2_000, received=1_000, pages=30, roles=["auditor"]),
        Cost(sent=2_500, pages=30, reads=1, writes=0.3, roles=["writer"]),
    ],
    targets=[paper.REFEREED],
    patch="paper.revision.draft:referee_once",
    recalls=[paper.WRITTEN, paper.REFEREED],
)

graph.step(
    "draft",
    "Draft the paper around its quotations, as the verdicts allow.",
    "paper.draft:write_draft",
    inputs=[
        paper.PROPOSAL,
        paper.OUTLINE,
        paper.PLANNED,
        paper.QUOTABLE,
        literature.LIBRARY,
        paper.CLAIMS,
    ],
    settings=["domain", "quotation", "punctuate", "length", "rules"],
    roles=["writer"],
    prompts=["draft_*", "library_choose", "revise_text"],
    costs=[
        Cost(sent=1_400, received=600, pages=3, per="claim"),
        Cost(2, sent=9_000, received=2_000),
        Cost(2, sent=600, received=300, pages=2, per="claim", only_if="punctuate"),
    ],
    targets=[manuscript.DRAFT, paper.UNPUNCTUATED],
    patch="paper.revision.draft:patch_chapters",
    recalls=[*ASKED_OF_THE_TEXT, manuscript.DRAFT],
)

graph.in_an_article(
    "draft",
    "Set the article out as the draft.",
    "paper.article.referee:set_out",
    inputs=[paper.REFEREED, paper.QUOTABLE],
    targets=[manuscript.DRAFT],
)

graph.step(
    "polish",
    "Check the draft's quotations, and polish the rest.",
    "paper.polish:polish",
    inputs=[manuscript.DRAFT, paper.QUOTABLE, literature.LIBRARY],
    settings=["domain", "quotation", "punctuate", "omissions", "journal", "rules"],
    roles=["editor"],
    prompts=["polish"],
    costs=[Cost(1.7, sent=1_700, received=900, per="claim"), Cost(3, sent=3_500, received=1_800)],
    targets=[manuscript.POLISHED],
    patch="paper.revision.finishing:polish_changes",
    recalls=[manuscript.DRAFT, manuscript.POLISHED],
)

graph.in_an_article(
    "polish",
    "Check the draft's quotations and tables, and have each paraphrase judged against its span.",
    "paper.article.paraphrases:check_article",
    inputs=[manuscript.DRAFT, paper.QUOTABLE, literature.LIBRARY, paper.REFEREED],
    settings=["script", "punctuate", "omissions"],
    roles=["auditor"],
    prompts=["article_support"],
    costs=[Cost(1, sent=1_500, received=150)],
    targets=[manuscript.POLISHED],
    patch="paper.revision.finishing:check_changes",
    recalls=[manuscript.POLISHED],
)

graph.step(
    "abstracts",
    "Write the title, abstracts and keywords.",
    "paper.abstracts:write_abstracts",
    inputs=[manuscript.POLISHED, paper.QUOTABLE, literature.LIBRARY],
    settings=["journal", "rules"],
    roles=["editor"],
    prompts=["abstracts", "revise_abstracts"],
    costs=[Cost(sent=3_000, received=1_000)],
    targets=[manuscript.ABSTRACTS],
    patch="paper.revision.finishing:patch_abstracts",
    recalls=[manuscript.POLISHED, manuscript.ABSTRACTS],
)

graph.in_an_article(
    "abstracts",
    "Write them from the whole of the finished text.",
    "paper.abstracts:write_abstracts",
    inputs=[manuscript.POLISHED, paper.QUOTABLE, literature.LIBRARY],
    settings=["journal", "rules"],
    roles=["editor"],
    prompts=["article_abstracts", "revise_abstracts"],
    costs=[Cost(sent=700, received=1_000, reads=0.9)],
    targets=[manuscript.ABSTRACTS],
    patch="paper.revision.finishing:patch_abstracts",
    recalls=[manuscript.POLISHED, manuscript.ABSTRACTS],
)

graph.step(
    "method",
    "Gather the facts for the statement of method.",
    "paper.manuscript:describe_method",
    inputs=[graph.receipts_so_far(), screening.EVIDENCE, paper.CLAIMS],
    settings=["rules"],
    targets=[manuscript.METHOD],
)

graph.step(
    "manuscript",
    "Typeset the docx, with footnotes and references.",
    "paper.manuscript:typeset",
    inputs=[*paper.PAPER, manuscript.METHOD],
    settings=[
        "style",
        "reference_docx",
        "author",
        "affiliation",
        "toc",
        "punctuate",
        "omissions",
        "figures",
        "rules",
    ],
    targets=[manuscript.MANUSCRIPT, manuscript.MANUSCRIPT_TEXT, manuscript.BIBLIOGRAPHY],
)

graph.step(
    "anonymous",
    "Copy the docx for blind review, without its author.",
    "manuscript.anonymous:anonymous_copy",
    only_if="anonymous",
    inputs=[manuscript.MANUSCRIPT],
    settings=["author", "affiliation"],
    targets=[manuscript.ANONYMOUS],
)

graph.step(
    "response",
    "Tell the referees what was changed for each of their points.",
    "paper.revision.response:write_response",
    only_if="has_reports",
    inputs=[manuscript.POLISHED],
    settings=["revisions"],
    targets=[paper.RESPONSE, paper.RESPONSE_TEXT],
)

graph.step(
    "checklist",
    "Read the docx back, and report on its quotations, its form and the screening behind it.",
    "paper.checklist:write_checklist",
    inputs=[
        manuscript.MANUSCRIPT,
        *paper.PAPER,
        manuscript.METHOD,
        screening.PLAN,
        screening.TALLY,
        screening.UNRESOLVED,
        screening.VERIFIED,
        paper.CLAIMS,
    ],
    settings=["domain", "style", "reference_docx", "punctuate", "journal", "length"],
    targets=[paper.CHECKLIST, paper.ATTENTION],
)

graph.step(
    "report",
    "Show the evidence, and as much of the paper as is built, in a web page and a spreadsheet.",
    "paper.report:write_report",
    inputs=[screening.DOSSIER, screening.EVIDENCE, literature.LIBRARY],
    optional=[
        graph.receipts_so_far(),
        paper.OUTLINE,
        paper.COUNTER_PAGES,
        paper.CLAIMS,
        manuscript.DRAFT,
        manuscript.POLISHED,
        manuscript.ABSTRACTS,
        manuscript.MANUSCRIPT,
        report.ANNEX,
        paper.SCHOLARSHIP,
    ],
    settings=["idea", "style", "domain"],
    targets=[report.REPORT, paper.CARDS],
)

# A decision project asks "should we adopt this?" of a folder of studies.


graph.step(
    "decide_frame",
    "Frame the question, with criteria for the studies.",
    "decision.frame:frame_decision",
    kind="decision",
    settings=["idea", "domain"],
    roles=["planner"],
    prompts=["decision_frame"],
    costs=[WEIGHING_THE_STUDIES],
    targets=[decision.DECISION_FRAME],
)

graph.step(
    "decide_retrieve",
    "Have two screeners read each study, and a third settle their disputes.",
    "decision.studies:retrieve",
    kind="decision",
    inputs=[decision.DECISION_FRAME, *decision.STUDIES],
    settings=["domain", "search", "snapshots"],
    roles=["llm1", "llm2", "llm3"],
    prompts=["study_screen"],
    costs=[Cost(sent=2_000, received=300, per="study", roles=["llm1", "llm2"]), SCREENING_A_SCAN],
    targets=[decision.SOURCES],
)

graph.step(
    "decide_extract",
    "Extract the findings, each with its span.",
    "decision.findings:extract",
    kind="decision",
    inputs=[decision.DECISION_FRAME, decision.SOURCES, *decision.STUDIES],
    settings=["domain", "snapshots"],
    roles=["planner"],
    prompts=["study_extract", "study_repeats"],
    costs=[Cost(sent=2_000, received=2_500, per="study")],
    targets=[decision.FINDINGS, decision.EXTRACTIONS],
)

graph.step(
    "decide_flow",
    "Count what became of the records that a search found.",
    "decision.flow:count_flow",
    kind="decision",
    only_if="has_search",
    inputs=[decision.SOURCES, decision.EXTRACTIONS, *decision.STUDIES],
    settings=["search"],
    targets=[decision.FLOW],
)

graph.step(
    "decide_challenge",
    "Have a skeptic search the full texts for counter-evidence.",
    "decision.challenge:challenge",
    kind="decision",
    inputs=[*decision.FOUND, *decision.STUDIES],
    settings=["domain", "self_review"],
    roles=["skeptic"],
    prompts=["decision_queries", "decision_challenge"],
    costs=[WEIGHING_THE_STUDIES],
    targets=[decision.SKEPTIC],
)

graph.step(
    "decide_audit",
    "Have an auditor appraise each study's methods.",
    "decision.audit:audit_studies",
    kind="decision",
    inputs=[decision.EXTRACTIONS, *decision.STUDIES],
    settings=["domain", "snapshots"],
    roles=["auditor"],
    prompts=["study_audit"],
    costs=[Cost(sent=2_000, received=1_000, per="study")],
    targets=[decision.METHODOLOGY],
)

graph.step(
    "decide_draft",
    "Have a model draft a verdict.",
    "decision.verdict:draft_verdict",
    kind="decision",
    inputs=[*decision.FOUND, decision.SKEPTIC, decision.METHODOLOGY],
    settings=["domain", "reclassings"],
    roles=["writer"],
    prompts=["decision_verdict"],
    costs=[WEIGHING_THE_STUDIES],
    targets=[decision.RAW_VERDICT],
)

graph.step(
    "decide_verdict",
    "Run the gate, and give the verdict by code.",
    "decision.verdict:give_verdict",
    kind="decision",
    inputs=[
        *decision.FOUND,
        decision.SKEPTIC,
        decision.METHODOLOGY,
        decision.SOURCES,
        decision.RAW_VERDICT,
        decision.FLOW,
    ],
    settings=["domain", "reclassings", "synthesis"],
    targets=[decision.GATE_REPORT, decision.FINAL_VERDICT],
)

graph.step(
    "decide_graph",
    "Keep the evidence graph that the verdict names.",
    "decision.graph:evidence_graph",
    kind="decision",
    only_if="synthesis",
    inputs=[decision.FINAL_VERDICT, decision.SOURCES, decision.EXTRACTIONS, decision.METHODOLOGY],
    targets=[decision.EVIDENCE_GRAPH],
)

graph.step(
    "decide_pool",
    "Turn reported statistics into effects, and pool those of like outcomes.",
    "decision.synthesis:synthesise",
    kind="decision",
    only_if="synthesis",
    inputs=[decision.FINAL_VERDICT, decision.EXTRACTIONS, *decision.STUDIES],
    settings=["domain"],
    roles=["planner"],
    prompts=["study_statistics", "decision_alike"],
    costs=[Cost(3, sent=15_000, received=1_500)],
    targets=[decision.SYNTHESIS],
)

graph.step(
    "decide_hinges",
    "Find what the verdict hangs on, and have a second model class that again.",
    "decision.hinges:find_hinges",
    kind="decision",
    only_if="synthesis",
    inputs=[
        *(decision.DECISION_FRAME, decision.FINAL_VERDICT, decision.EXTRACTIONS, decision.SKEPTIC),
        *(decision.METHODOLOGY, decision.SOURCES, decision.RAW_VERDICT, *decision.STUDIES),
    ],
    settings=["domain", "second_opinion"],
    roles=["auditor"],
    prompts=["finding_recheck"],
    costs=[Cost(5, sent=12_000, received=1_000)],
    targets=[decision.HINGES],
)

graph.step(
    "decide_apply",
    "Say where the verdict applies, and what is not known.",
    "decision.plan:apply",
    kind="decision",
    inputs=[
        decision.DECISION_FRAME,
        decision.FINAL_VERDICT,
        decision.EXTRACTIONS,
        decision.SKEPTIC,
        decision.METHODOLOGY,
    ],
    settings=["domain"],
    roles=["writer"],
    prompts=["decision_applicability"],
    costs=[WEIGHING_THE_STUDIES],
    targets=[decision.APPLICABILITY],
)

graph.step(
    "decide_intervene",
    "Plan the smallest pilot.",
    "decision.plan:intervene",
    kind="decision",
    inputs=[
        decision.DECISION_FRAME,
        decision.FINAL_VERDICT,
        decision.EXTRACTIONS,
        decision.APPLICABILITY,
    ],
    settings=["domain"],
    roles=["planner"],
    prompts=["decision_intervention"],
    costs=[WEIGHING_THE_STUDIES],
    targets=[decision.INTERVENTION],
)

graph.step(
    "decide_evaluate",
    "Plan how the pilot will be judged.",
    "decision.plan:evaluate",
    kind="decision",
    inputs=[decision.DECISION_FRAME, decision.APPLICABILITY, decision.INTERVENTION],
    settings=["domain"],
    roles=["planner"],
    prompts=["decision_evaluation"],
    costs=[WEIGHING_THE_STUDIES],
    targets=[decision.EVALUATION],
)

graph.step(
    "decide_result",
    "Gather it all in one file.",
    "decision.result:gather_result",
    kind="decision",
    inputs=[
        decision.DECISION_FRAME,
        decision.SOURCES,
        decision.EXTRACTIONS,
        decision.SKEPTIC,
        decision.METHODOLOGY,
        decision.RAW_VERDICT,
        decision.GATE_REPORT,
        decision.FINAL_VERDICT,
        decision.APPLICABILITY,
        decision.INTERVENTION,
        decision.EVALUATION,
        *(decision.FLOW, decision.SYNTHESIS, decision.HINGES),
    ],
    targets=[decision.RESULT],
)

graph.step(
    "decide_report",
    "Show the result in a web page.",
    "decision.report:write_decision_report",
    kind="decision",
    inputs=[decision.RESULT, graph.receipts_so_far()],
    settings=["domain", "report_theme"],
    targets=[report.REPORT],
)

# Last of all, in every project

graph.step(
    "provenance",
    "Record what every file was made from.",
    "project.provenance:gather",
    kind="any",
    inputs=[graph.receipts_so_far(), screening.REVIEW],
    after=["report"],
    optional=[Joined([graph.steps["report"].receipt])],
    settings=["source_commits"],
    targets=[PROVENANCE],
)

# For `kaoju build --until`. Once there is a corpus, there is a report.
graph.milestones = {
    "proposal": ["proposal", "decide_frame"],
    "fragments": ["fragments", "documents", "scans"],
    "corpus": ["corpus", "dossier", "chronology", "report", "decide_retrieve"],
    "records": [
        "dossier",
        "chronology",
        "file_records",
        "list_records",
        "report",
        "decide_extract",
    ],
    "outline": ["dossier", "chronology", "outline", "report", "decide_extract"],
    "claims": ["dossier", "chronology", "claims", "report", "decide_verdict"],
    "draft": ["dossier", "chronology", "draft", "report", "decide_result"],
}

task_kaoju, DOIT_CONFIG = for_doit(graph)
