// Generated from the Python models by 'npm run types'.

/**
 * @minItems 2
 * @maxItems 2
 */
export type Stretch = ["kept" | "deleted" | "inserted", string];
export type JsonValue = unknown;
/**
 * @minItems 6
 * @maxItems 6
 */
export type Usage = [
  "planner" | "llm1" | "llm2" | "llm3" | "writer" | "editor" | "skeptic" | "auditor" | "corrector",
  string,
  string,
  number,
  number,
  number | null
];
/**
 * @minItems 2
 * @maxItems 2
 */
export type Oddity = [string, string];
/**
 * @minItems 2
 * @maxItems 2
 */
export type Years = [number, number];

export interface Api {
  calls: {
    abstracts: {
      asks: AbstractsAsks;
      gives: Held;
    };
    accept: {
      asks: AcceptAsks;
      gives: null;
    };
    add_file: {
      asks: AddFileAsks;
      gives: null;
    };
    add_works: {
      asks: AddWorksAsks;
      gives: null;
    };
    analyse: {
      asks: AnalyseAsks;
      gives: Analysis;
    };
    annotate: {
      asks: AnnotateAsks;
      gives: string;
    };
    apparatus: {
      asks: ApparatusAsks;
      gives: Apparatus;
    };
    assistant_settings: {
      asks: AssistantSettingsAsks;
      gives: string;
    };
    catalogue: {
      asks: CatalogueAsks;
      gives: Catalogue;
    };
    check_quotations: {
      asks: CheckQuotationsAsks;
      gives: Finding[];
    };
    checklist: {
      asks: ChecklistAsks;
      gives: PlainBlock[];
    };
    citation: {
      asks: CitationAsks;
      gives: string;
    };
    claims: {
      asks: ClaimsAsks;
      gives: Trial;
    };
    compare: {
      asks: CompareAsks;
      gives: PaperChanges;
    };
    connect: {
      asks: ConnectAsks;
      gives: null;
    };
    correct_finding: {
      asks: CorrectFindingAsks;
      gives: null;
    };
    correct_line: {
      asks: CorrectLineAsks;
      gives: null;
    };
    correct_voice: {
      asks: CorrectVoiceAsks;
      gives: [number, number][];
    };
    decide: {
      asks: DecideAsks;
      gives: null;
    };
    design: {
      asks: DesignAsks;
      gives: null;
    };
    estimate: {
      asks: EstimateAsks;
      gives: Estimate;
    };
    estimate_revision: {
      asks: EstimateRevisionAsks;
      gives: Estimate;
    };
    evidence: {
      asks: EvidenceAsks;
      gives: Judging;
    };
    files: {
      asks: FilesAsks;
      gives: Files;
    };
    find_words: {
      asks: FindWordsAsks;
      gives: Found;
    };
    findings: {
      asks: FindingsAsks;
      gives: Findings;
    };
    import_answers: {
      asks: ImportAnswersAsks;
      gives: Intake;
    };
    import_studies: {
      asks: ImportStudiesAsks;
      gives: Imported;
    };
    incomplete_books: {
      asks: IncompleteBooksAsks;
      gives: string[];
    };
    literature: {
      asks: LiteratureAsks;
      gives: Literature;
    };
    merge: {
      asks: MergeAsks;
      gives: Merged;
    };
    missed: {
      asks: MissedAsks;
      gives: Judging;
    };
    models: {
      asks: ModelsAsks;
      gives: Models;
    };
    new_project: {
      asks: NewProjectAsks;
      gives: ProjectCard;
    };
    outline: {
      asks: OutlineAsks;
      gives: Held1;
    };
    overrule: {
      asks: OverruleAsks;
      gives: null;
    };
    overview: {
      asks: OverviewAsks;
      gives: Overview;
    };
    pilot: {
      asks: PilotAsks;
      gives: Piloting;
    };
    plan_upgrade: {
      asks: PlanUpgradeAsks;
      gives: Upgrading;
    };
    project_card: {
      asks: ProjectCardAsks;
      gives: ProjectCard;
    };
    projects: {
      asks: ProjectsAsks;
      gives: ProjectCard[];
    };
    proposal: {
      asks: ProposalAsks;
      gives: Held2;
    };
    quote: {
      asks: QuoteAsks;
      gives: string;
    };
    read: {
      asks: ReadAsks;
      gives: Opening;
    };
    remove_file: {
      asks: RemoveFileAsks;
      gives: null;
    };
    restore: {
      asks: RestoreAsks;
      gives: null;
    };
    save_abstracts: {
      asks: SaveAbstractsAsks;
      gives: Held;
    };
    save_outline: {
      asks: SaveOutlineAsks;
      gives: Held1;
    };
    save_proposal: {
      asks: SaveProposalAsks;
      gives: Held2;
    };
    save_settings: {
      asks: SaveSettingsAsks;
      gives: Held3;
    };
    save_text: {
      asks: SaveTextAsks;
      gives: Held4;
    };
    set_budget: {
      asks: SetBudgetAsks;
      gives: null;
    };
    set_mirror: {
      asks: SetMirrorAsks;
      gives: null;
    };
    set_openalex_key: {
      asks: SetOpenalexKeyAsks;
      gives: null;
    };
    settings: {
      asks: SettingsAsks;
      gives: Held3;
    };
    shared_studies: {
      asks: SharedStudiesAsks;
      gives: Overlap;
    };
    sheet: {
      asks: SheetAsks;
      gives: ShownSheet;
    };
    sheets: {
      asks: SheetsAsks;
      gives: Scanned[];
    };
    start_afresh: {
      asks: StartAfreshAsks;
      gives: null;
    };
    take_generated: {
      asks: TakeGeneratedAsks;
      gives: null;
    };
    text: {
      asks: TextAsks;
      gives: Held4;
    };
    themes_of: {
      asks: ThemesOfAsks;
      gives: {
        [k: string]: boolean;
      };
    };
    timeline: {
      asks: TimelineAsks;
      gives: Paged3;
    };
    titles: {
      asks: TitlesAsks;
      gives: {
        [k: string]: string;
      };
    };
    try_models: {
      asks: TryModelsAsks;
      gives: Finding1[];
    };
    verify: {
      asks: VerifyAsks;
      gives: string[];
    };
    versions: {
      asks: VersionsAsks;
      gives: PaperVersion[];
    };
  };
  files: {
    commented_copy: {
      asks: CommentedCopyAsks;
      gives: null;
    };
    export_evidence: {
      asks: ExportEvidenceAsks;
      gives: null;
    };
    export_found: {
      asks: ExportFoundAsks;
      gives: null;
    };
    export_requests: {
      asks: ExportRequestsAsks;
      gives: null;
    };
    output: {
      asks: OutputAsks;
      gives: null;
    };
    pack: {
      asks: PackAsks;
      gives: null;
    };
    tracked_changes: {
      asks: TrackedChangesAsks;
      gives: null;
    };
  };
  jobs: {
    build: {
      asks: BuildAsks;
      gives: null;
    };
    fetch: {
      asks: FetchAsks;
      gives: null;
    };
    revise: {
      asks: ReviseAsks;
      gives: Proposed;
    };
    search_literature: {
      asks: SearchLiteratureAsks;
      gives: Searched;
    };
    survey: {
      asks: SurveyAsks;
      gives: Survey;
    };
    upgrade: {
      asks: UpgradeAsks;
      gives: null;
    };
  };
  trouble: Trouble;
  job: JobState;
}
export interface AbstractsAsks {
  project: string;
}
export interface Held {
  value: Abstracts;
  hash: string;
  kept: string | null;
  is_merged: boolean;
}
export interface Abstracts {
  title: string;
  abstract: string;
  keywords: string[];
  title_en: string;
  abstract_en: string;
  keywords_en: string[];
}
export interface AcceptAsks {
  project: string;
  instruction: string | null;
  report: string | null;
  of: string;
  numbers: number[];
}
export interface AddFileAsks {
  project: string;
  shelf: "sources" | "scholarship" | "references" | "figures";
  file: string;
}
export interface AddWorksAsks {
  project: string;
  keys: string[];
}
export interface AnalyseAsks {
  project: string;
  file: string;
  simulated: boolean;
}
export interface Analysis {
  version: 1;
  design: Design;
  planned: SampleSize;
  data_sha256: string;
  simulated: boolean;
  treated: Arm;
  control: Arm;
  estimate: number;
  se: number;
  /**
   * @minItems 2
   * @maxItems 2
   */
  ci: [number, number];
  df: number;
  p: number;
  g: number;
  /**
   * @minItems 2
   * @maxItems 2
   */
  g_ci: [number, number];
  cautions: ("underpowered" | "few_clusters" | "attrition" | "baseline" | "not_randomised")[];
}
export interface Design {
  version: 1;
  gap: string;
  outcome: string;
  kind: "two_groups" | "ancova" | "did";
  effect: number;
  power: number;
  correlation: number;
  cluster_size: number | null;
  icc: number | null;
  randomised: boolean;
  category: string | null;
  assisted: boolean;
  self_report: boolean;
  higher_is_better: boolean;
  treated: string | null;
  columns: Columns;
  grounded_in: Grounding | null;
}
export interface Columns {
  group: string;
  post: string;
  pre: string;
  cluster: string;
}
/**
 * Gaps are numbered anew with each verdict, so the one that was meant is kept.
 */
export interface Grounding {
  revision: string;
  gap: string;
}
/**
 * Of each group, for a two-sided test at 5%, before any drop out.
 */
export interface SampleSize {
  people: number;
  clusters: number | null;
}
export interface Arm {
  people: number;
  clusters: number | null;
  incomplete: number;
  mean: number;
  sd: number;
}
export interface AnnotateAsks {
  project: string;
  piece_id: string;
  theme: string;
  was: string;
  now: string;
}
export interface ApparatusAsks {
  project: string;
}
export interface Apparatus {
  sources: {
    [k: string]: Source;
  };
  faulty: {
    [k: string]: string;
  };
  has_newer: boolean;
  comments: Comment[];
}
export interface Source {
  label: string;
  opening: string;
}
export interface Comment {
  author: string;
  on: string;
  text: string;
  answered: boolean;
}
export interface AssistantSettingsAsks {}
export interface CatalogueAsks {
  project: string | null;
  words: string;
  page: number;
}
export interface Catalogue {
  is_here: boolean;
  books: Paged;
}
export interface Paged {
  items: Listing[];
  total: number;
  page: number;
  pages: number;
}
export interface Listing {
  id: string;
  title: string;
  dynasty: string;
  authors: string[];
  on_disk: boolean;
}
export interface CheckQuotationsAsks {
  project: string | null;
  file: string;
}
export interface Finding {
  quotation: string;
  status: "exact" | "variant" | "differs" | "not_found";
  piece_id: string | null;
  source_text: string | null;
  position: string | null;
  title: string | null;
  pages: string | null;
  voice: string | null;
  marked: string | null;
  note: string;
  in_note: boolean;
  cited_juan: number | null;
  not_searched: string[];
  searched: string | null;
  cited_part: string | null;
  cited_book: string | null;
  cited_chapter: string | null;
  has_gap: boolean;
}
export interface ChecklistAsks {
  project: string;
}
export interface PlainBlock {
  kind: "heading" | "item" | "paragraph" | "table";
  rows: string[][];
}
export interface CitationAsks {
  project: string | null;
  selection: Selection;
}
/**
 * From a character of one page to one of the same or a later page, counted in code points.
 */
export interface Selection {
  first: string;
  start: number;
  last: string;
  stop: number;
}
export interface ClaimsAsks {
  project: string;
}
export interface Trial {
  claims: ShownClaim[];
  verdicts: string[];
}
export interface ShownClaim {
  number: string;
  title: string;
  argument: string;
  verdict: string;
  may_claim: string;
  may_not_claim: string;
  lacks: string[];
  doubts: string[];
  supporting: number;
  contrary: number;
  sources: Testimony[];
  own: [string, string] | null;
}
export interface Testimony {
  piece_id: string;
  book: string;
  words: string;
  stance: ("supports" | "contradicts" | "neutral") | null;
  counts: boolean;
}
export interface CompareAsks {
  project: string;
  old: number;
  new: number;
}
export interface PaperChanges {
  old: number;
  new: number;
  paragraphs: Difference[];
  file: string | null;
}
export interface Difference {
  section: string;
  stretches: Stretch[];
}
export interface ConnectAsks {
  server: string;
  model: string;
  key: string;
  roles: ("planner" | "llm1" | "llm2" | "llm3" | "writer" | "editor" | "skeptic" | "auditor" | "corrector")[];
  price: Price | null;
}
/**
 * For a million tokens.
 */
export interface Price {
  input: number;
  output: number;
  cached?: number | null;
}
export interface CorrectFindingAsks {
  project: string;
  finding: string;
  reason: string;
  classing: {
    [k: string]: JsonValue;
  };
}
export interface CorrectLineAsks {
  project: string;
  image: string;
  /**
   * @minItems 2
   * @maxItems 2
   */
  at: [number, number];
  text: string;
}
export interface CorrectVoiceAsks {
  project: string;
  piece_ids: string[];
  words: string;
  kind: ("edict" | "memorial" | "letter" | "inscription" | "regulation" | "essay" | "comment") | "none";
  author: string;
  date: string;
}
export interface DecideAsks {
  project: string;
  piece_id: string;
  decisions: {
    [k: string]: "accept" | "reject" | null;
  };
}
export interface DesignAsks {
  project: string;
  settings: {
    [k: string]: JsonValue;
  };
}
export interface EstimateAsks {
  project: string;
}
export interface Estimate {
  project: string;
  items: Item[];
  requests: number;
  tokens: number;
  cost: number | null;
  budget: number;
  most_requests: number;
  most_tokens: number;
}
export interface Item {
  task: string;
  role: "planner" | "llm1" | "llm2" | "llm3" | "writer" | "editor" | "skeptic" | "auditor" | "corrector";
  model: string;
  requests: number;
  prompt_tokens: number;
  completion_tokens: number;
  cost: number | null;
  counted: boolean;
}
export interface EstimateRevisionAsks {
  project: string;
  instruction: string | null;
  report: string | null;
}
export interface EvidenceAsks {
  project: string;
  wanted: Wanted;
  page: number;
}
export interface Wanted {
  words?: string;
  theme?: string;
  book?: string;
  state?:
    "" | "kept" | "undecided" | "accept" | "reject" | "dismissed" | "unresolved" | "quoted" | "unquoted" | "orphaned";
  also?: string[];
}
export interface Judging {
  pages: Paged1;
  themes: string[];
  books: [string, string][];
}
export interface Paged1 {
  items: Judged[];
  total: number;
  page: number;
  pages: number;
}
export interface Judged {
  leaf: Leaf;
  themes: UnderTheme[];
  note: string;
  is_quoted: boolean;
}
/**
 * A page, as it is shown.
 */
export interface Leaf {
  id: string;
  book: string;
  title: string;
  dynasty: string;
  position: string;
  pages: string;
  text: string;
  notes: [number, number][];
  sheet: string | null;
}
export interface UnderTheme {
  theme: string;
  outcome: "consensus" | "arbitrated" | "dismissed" | "unresolved" | "unselected";
  level: ("HIGH" | "MEDIUM" | "LOW") | null;
  reasons: string[];
  is_found: boolean;
  decision: ("accept" | "reject") | null;
}
export interface FilesAsks {
  project: string;
}
export interface Files {
  by_shelf: {
    [k: string]: string[];
  };
  works: number;
}
export interface FindWordsAsks {
  asked: Asked;
  page: number;
}
export interface Asked {
  words: string;
  project?: string | null;
  in_scope?: boolean;
  book?: string;
  dynasty?: string;
  voice?: string;
  first_year?: number | null;
  last_year?: number | null;
}
export interface Found {
  hits: Paged2;
  by_book: [string, string, number][];
  by_dynasty: [string, number][];
  nearest: Hit[];
}
export interface Paged2 {
  items: Hit[];
  total: number;
  page: number;
  pages: number;
}
export interface Hit {
  piece_id: string;
  title: string;
  position: string;
  edition: string;
  pages: string;
  before: string;
  match: string;
  after: string;
  in_note: boolean;
  juan: string | null;
  chapter: string | null;
  voice: string | null;
  era: string | null;
  year: number | null;
  month: string | null;
  book: string;
  dynasty: string;
}
export interface FindingsAsks {
  project: string;
}
export interface Findings {
  findings: Weighed[];
  hinges: string[];
  categories: {
    [k: string]: string;
  };
}
export interface Weighed {
  span: string;
  outcome: Bilingual;
  category: string;
  direction: "positive" | "neutral" | "negative";
  assisted: boolean;
  self_report: boolean;
  compared: boolean;
  directness: "direct" | "indirect";
  in_scope: boolean;
  effect: Effect | null;
  sample_size: string | null;
  summary: Bilingual;
  version: 1;
  id: string;
  study: string;
  location: Location;
  repeated_at: Location[];
  reported_as: string | null;
  counts_as: string;
  quality: number;
  corrected: string | null;
}
export interface Bilingual {
  zh: string;
  en: string;
}
export interface Effect {
  measure: string;
  value: string;
  low: string | null;
  high: string | null;
}
export interface Location {
  piece_id: string;
  pagination: "leaf" | "page" | "paragraph" | "pdf" | "image";
  page: string | null;
  heading: string | null;
}
export interface ImportAnswersAsks {
  file: string;
}
export interface Intake {
  answered: number;
  stored: number;
  reworded: number;
  cut: number;
  faults: string[];
  late: number;
}
export interface ImportStudiesAsks {
  project: string;
  other: string;
}
export interface Imported {
  revision: string;
  studies: string[];
  findings: number;
  is_same_question: boolean;
}
export interface IncompleteBooksAsks {
  project: string;
}
export interface LiteratureAsks {
  project: string;
}
export interface Literature {
  has_key: boolean;
  last: Searched | null;
}
export interface Searched {
  records: number;
  excluded: number;
  sought: number;
  new: string[];
  retracted: string[];
  not_run: Attempt[];
  fetched: string[];
  missing: Wanting[];
  proposed: Proposal[];
  spent: Usage[];
}
export interface Attempt {
  version: 1;
  by: "openalex" | "crossref" | "export" | "download";
  kind: "main" | "contrary" | "unconfirmed" | "references" | "citations" | "lookup" | "file";
  what: string;
  outcome:
    | "ok"
    | "exhausted"
    | "failed"
    | "refused"
    | "dead"
    | "web_page"
    | "too_large"
    | "unreadable"
    | "mismatch"
    | "snippet";
  found: number;
  available: number | null;
  detail: string;
}
export interface Wanting {
  title: string;
  doi: string | null;
  why: string;
}
export interface Proposal {
  key: string;
  title: string;
  authors: string[];
  year: number | null;
  doi: string | null;
  resolves: boolean;
}
export interface MergeAsks {
  project: string;
  file: string | null;
}
export interface Merged {
  version: number | null;
  is_certain: boolean;
  changes: number;
  conflicts: Conflict[];
  comments: number;
  not_carried: Oddity[];
  kept: string | null;
  to_check: Oddity[];
}
export interface Conflict {
  ours: string;
  theirs: string;
}
export interface MissedAsks {
  project: string;
  theme: string;
}
export interface ModelsAsks {}
export interface Models {
  default: Connected | null;
  players: Player[];
  providers: string[];
  budget: number;
}
export interface Connected {
  provider: string;
  model: string;
  price: Price1 | null;
}
/**
 * For a million tokens.
 */
export interface Price1 {
  input: number;
  output: number;
  cached: number | null;
}
export interface Player {
  role: "planner" | "llm1" | "llm2" | "llm3" | "writer" | "editor" | "skeptic" | "auditor" | "corrector";
  model: string | null;
  is_relayed: boolean;
}
export interface NewProjectAsks {
  name: string;
  idea: string;
  domain: "history" | "education" | "policy";
}
export interface ProjectCard {
  name: string;
  kind: "paper" | "decision";
  idea: string;
  is_finished: boolean;
  has_scans: boolean;
}
export interface OutlineAsks {
  project: string;
}
export interface Held1 {
  value: Outline;
  hash: string;
  kept: string | null;
  is_merged: boolean;
}
export interface Outline {
  thesis_statement: string;
  chapters: Chapter[];
}
export interface Chapter {
  chapter_title: string;
  chapter_argument: string;
  sections: Section[];
}
export interface Section {
  section_title: string;
  section_transition: string;
  sub_sections: SubSection[];
  counter_arguments_rebuttals: string;
}
export interface SubSection {
  sub_section_title: string;
  sub_section_argument: string;
  evidence_anchors: string[];
}
export interface OverruleAsks {
  project: string;
  title: string;
  verdict: string | null;
  reason: string;
}
export interface OverviewAsks {
  project: string;
}
export interface Overview {
  has_sources: boolean;
  has_model: boolean;
  is_relayed: boolean;
  has_proposal: boolean;
  has_evidence: boolean;
  has_text: boolean;
  is_up_to_date: boolean;
  stale: Stale[];
  outputs: string[];
  held_back: string[];
  attention: {
    [k: string]: number;
  };
  requests: number;
  tokens: number;
  can_upgrade: boolean;
}
export interface Stale {
  task: string;
  reasons: string[];
}
export interface PilotAsks {
  project: string;
}
export interface Piloting {
  gaps: {
    [k: string]: string;
  };
  designed: Designed | null;
  analysed: Origin | null;
}
export interface Designed {
  design: Design;
  size: SampleSize;
  file: string;
}
/**
 * Of a study that came with its findings.
 */
export interface Origin {
  kind: "import" | "pilot" | "simulated";
  project: string | null;
  revision: string | null;
}
export interface PlanUpgradeAsks {
  project: string;
}
export interface Upgrading {
  requests: number;
  tokens: number;
  files: string[];
  quotations: number;
}
export interface ProjectCardAsks {
  project: string;
}
export interface ProjectsAsks {}
export interface ProposalAsks {
  project: string;
}
export interface Held2 {
  value: Plan;
  hash: string;
  kept: string | null;
  is_merged: boolean;
}
export interface Plan {
  themes: Theme[];
  body: string;
}
export interface Theme {
  theme: string;
  description: string;
}
export interface QuoteAsks {
  project: string;
  selection: Selection;
  as_block: boolean;
}
export interface ReadAsks {
  project: string | null;
  piece_id: string;
  words: string;
}
export interface Opening {
  leaves: Leaf[];
  marked: {
    /**
     * @minItems 2
     * @maxItems 2
     */
    [k: string]: [number, number];
  };
  earlier: string | null;
  later: string | null;
}
export interface RemoveFileAsks {
  project: string;
  shelf: "sources" | "scholarship" | "references" | "figures";
  name: string;
}
export interface RestoreAsks {
  project: string;
  version: number;
}
export interface SaveAbstractsAsks {
  project: string;
  value: Abstracts;
  replaces: string;
}
export interface SaveOutlineAsks {
  project: string;
  value: Outline;
  replaces: string;
}
export interface SaveProposalAsks {
  project: string;
  value: Plan;
  replaces: string;
}
export interface SaveSettingsAsks {
  project: string;
  value: Settings;
  replaces: string;
}
/**
 * Those of `project.yaml` that the page has a field for.
 */
export interface Settings {
  idea: string;
  scope: string[];
  themes: Theme[] | null;
  form: "chapters" | "article";
  script: "simplified" | "traditional";
  style: string;
  length: number | null;
  journal: string | null;
  author: string;
  affiliation: string;
  anonymous: boolean;
  toc: boolean;
  claims: boolean;
  limit: number | null;
  report_theme: ("claude" | "academic" | "datalab" | "datalab-dark" | "presentation") | null;
}
export interface Held3 {
  value: Settings;
  hash: string;
  kept: string | null;
  is_merged: boolean;
}
export interface SaveTextAsks {
  project: string;
  value: string;
  replaces: string;
  base: string;
}
export interface Held4 {
  value: string;
  hash: string;
  kept: string | null;
  is_merged: boolean;
}
export interface SetBudgetAsks {
  tokens: number;
}
export interface SetMirrorAsks {
  address: string;
}
export interface SetOpenalexKeyAsks {
  key: string;
}
export interface SettingsAsks {
  project: string;
}
export interface SharedStudiesAsks {
  project: string;
  other: string;
}
export interface Overlap {
  /**
   * @minItems 2
   * @maxItems 2
   */
  projects: [string, string];
  /**
   * @minItems 2
   * @maxItems 2
   */
  verdicts: [string, string];
  studies: SharedStudy[];
}
export interface SharedStudy {
  /**
   * @minItems 2
   * @maxItems 2
   */
  files: [string, string];
  /**
   * @minItems 2
   * @maxItems 2
   */
  statuses: [string, string];
  agreed: number;
  differences: [string, string | null, string | null][];
}
export interface SheetAsks {
  project: string;
  image: string;
}
export interface ShownSheet {
  file: string;
  vertical: boolean;
  lines: ShownLine[];
}
export interface ShownLine {
  /**
   * @minItems 2
   * @maxItems 2
   */
  at: [number, number];
  picture: string;
  text: string;
  recognised: string;
  state: "collated" | "margin" | "uncertain" | "amended" | "read";
  doubts: string[];
  suggestion: string | null;
}
export interface SheetsAsks {
  project: string;
}
export interface Scanned {
  image: string;
  file: string;
}
export interface StartAfreshAsks {
  project: string;
}
export interface TakeGeneratedAsks {
  project: string;
  name: string;
}
export interface TextAsks {
  project: string;
}
export interface ThemesOfAsks {
  project: string;
  piece_id: string;
}
export interface TimelineAsks {
  project: string;
  page: number;
}
export interface Paged3 {
  items: Entry[];
  total: number;
  page: number;
  pages: number;
}
/**
 * A stretch of the evidence with one speaker and one date.
 */
export interface Entry {
  years: Years[];
  when: string;
  date: string;
  basis: string;
  voice: string;
  kind: string;
  title: string;
  position: string;
  pages: string;
  text: string;
  notes: [number, number][];
  themes: string[];
  piece_ids: string[];
}
export interface TitlesAsks {
  project: string;
  scope: string[];
}
export interface TryModelsAsks {}
export interface Finding1 {
  subject: string;
  ok: boolean;
  detail: string;
}
export interface VerifyAsks {
  project: string;
}
export interface VersionsAsks {
  project: string;
}
export interface PaperVersion {
  number: number;
  time: string | null;
  sha256: string;
}
export interface CommentedCopyAsks {
  project: string | null;
  file: string;
}
export interface ExportEvidenceAsks {
  project: string;
  wanted: Wanted;
}
export interface ExportFoundAsks {
  asked: Asked;
}
export interface ExportRequestsAsks {
  project: string;
  for_chat: boolean;
}
export interface OutputAsks {
  project: string;
  name: string;
}
export interface PackAsks {
  project: string;
  note: string;
}
export interface TrackedChangesAsks {
  project: string;
  old: number;
  new: number;
}
export interface BuildAsks {
  project: string;
  until: ("proposal" | "corpus" | "outline") | null;
  retry: boolean;
}
export interface FetchAsks {
  ids: string[];
}
export interface ReviseAsks {
  project: string;
  instruction: string | null;
  report: string | null;
}
export interface Proposed {
  changes: Change[];
  declined: Outcome[];
  of: string;
}
export interface Change {
  number: number;
  requests: string[];
  responses: string[];
  is_met: boolean[];
  text: Difference[];
  outline: Difference[];
  new_pages: string[];
  is_to_your_words: boolean;
}
export interface Outcome {
  request: string;
  state: "changed" | "refused" | "unchanged";
  is_met: boolean;
  response: string;
  rewordings: Rewording[];
}
/**
 * Both sides are in the format of the draft. The second is blank where text was deleted.
 */
export interface Rewording {
  section: string;
  before: string;
  after: string;
}
export interface SearchLiteratureAsks {
  project: string;
  export: string | null;
}
export interface SurveyAsks {
  project: string;
}
export interface Survey {
  wording: {
    [k: string]: string[];
  };
  searched: number;
  books: SurveyedBook[];
  not_fetched: Suggestion[];
}
export interface SurveyedBook {
  id: string;
  title: string;
  dynasty: string;
  pages: number;
  in_scope: boolean;
  all_pages: number;
  tokens: number;
  cost: number | null;
  clusters: Cluster[];
  samples: Sample[];
}
export interface Cluster {
  scope: string;
  position: string;
  pages: number;
}
export interface Sample {
  piece_id: string;
  theme: string;
  position: string;
  text: string;
}
export interface Suggestion {
  id: string;
  title: string;
  dynasty: string;
}
export interface UpgradeAsks {
  project: string;
}
export interface Trouble {
  cause: string;
  remedy: string;
  place: string;
  detail: string;
  is_early: boolean;
}
export interface JobState {
  number: number;
  name: string;
  asked: {
    [k: string]: JsonValue;
  };
  state: "running" | "done" | "cancelled" | "failed";
  done: string[];
  working: Progress[];
  warnings: Trouble[];
  trouble: Trouble | null;
  result: {
    [k: string]: unknown;
  };
}
/**
 * A change in one task. The counts are one role's, and come only while it is `working`.
 */
export interface Progress {
  project: string;
  task: string;
  state: "up to date" | "ignored" | "started" | "working" | "done" | "waiting" | "failed";
  message: string;
  role: string;
  done: number;
  total: number;
  hits: number;
  tokens: number;
  cost: number | null;
}
