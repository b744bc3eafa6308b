# How a historical claim is tried. docs/claims.md explains each part.
# The weights and thresholds are model-written conventions. They were not fitted to any data.
version: 1
name: history

# What the draft must do under each verdict. Its closing paragraph must hold one of the `words`,
# and `mark` is added to its heading.
verdicts:
  ADOPT:
    zh: 可立论
    en: Established
    duty: 可以直接作出论断，但不得越出适用范围。
  PILOT:
    zh: 存疑
    en: Doubtful
    duty: 只能作为推测提出，并说明疑点何在。
    words: [可能, 或许, 大概, 似乎, 未必, 推测, 存疑, 尚难, 难以断定, 不能断定, 尚待, 有待]
  REJECT:
    zh: 不成立
    en: Refuted
    duty: 不得主张此说。写成对它的辨正：它从何而来，相反的记载是什么，剩下的还能说什么。
    words: [不成立, 不能成立, 难以成立, 站不住, 须予修正]
    mark: （辨正）
  INSUFFICIENT_EVIDENCE:
    zh: 证据不足
    en: Insufficient evidence
    duty: 不得主张此说，也不得否定它。只说史料写了什么，并承认缺少哪种证据。
    words: [不足以, 证据不足, 无从, 无法判断, 无法确定, 待考, 阙疑]
    mark: （待考）

# What a claim may be about, how many independent witnesses it needs, and by how much a mode or a
# genre of source is discounted for it.
kinds:
  event:
    zh: 史实
    en: What happened
    means: 某事发生过，或某种做法实际通行
    witnesses: 2
    discounts: {prescription: 0.4, argument: 0.8, fiction: 0.4, anthology: 0.7}
  norm:
    zh: 制度
    en: What was prescribed
    means: 某时的制度、礼法有如此规定，不问是否施行
    witnesses: 2
    discounts: {argument: 0.8, fiction: 0.4, anthology: 0.7}
  opinion:
    zh: 时论
    en: What was commonly held
    means: 某种看法或形象在某时、某类人中流行
    witnesses: 2
    discounts: {anthology: 0.7}
  reading:
    zh: 文本
    en: What a text says
    means: 点了名的某书或某人如此说、如此写，不推及旁人
    witnesses: 1

# The auditor's choices.
modes:
  record: {zh: 纪事, en: Record, means: 记某时某人实际的言行}
  prescription: {zh: 规定, en: Prescription, means: 说应当怎样做}
  argument: {zh: 议论, en: Argument, means: 发表看法，或解释文义}
genres:
  classic: {zh: 经传, en: Classic}
  history: {zh: 史传, en: History}
  institutions: {zh: 政书方志, en: Institutions or gazetteer}
  treatise: {zh: 子书, en: Treatise}
  letters: {zh: 诗文奏议, en: Poetry or prose}
  jottings: {zh: 笔记, en: Jottings}
  fiction: {zh: 小说寓言, en: Fiction}
  anthology: {zh: 类书杂纂, en: Compilation}
  religious: {zh: 释道, en: Religious text}
  scholia: {zh: 注疏序跋, en: Commentary or preface}

# When the words were written, against the period claimed. A weight of 0 is no witness.
near_years: 300
distances:
  contemporary: {zh: 同时, en: Contemporary, weight: 1}
  near: {zh: 稍晚, en: Somewhat later, weight: 0.7}
  undated: {zh: 年代未定, en: Undated, weight: 0.5}
  remote: {zh: 远在其后, en: Much later, weight: 0}
  earlier: {zh: 早于所论, en: Earlier, weight: 0}

directness:
  direct: {zh: 直接, en: Direct, weight: 1}
  indirect: {zh: 间接, en: Indirect, weight: 0.5}

# The skeptic's checklist, and the size of its search.
checks:
  contrary_record: {zh: 相反记载, en: Contrary record, means: 有没有记载与论点冲突}
  silence: {zh: 默证, en: Silence, means: 论点是否把没有记载当作没有发生；该记此事的书是否偏偏不记}
  other_reading: {zh: 别解, en: Other reading, means: 所据字句能否另作句读或训释，是否断章取义}
  overreach: {zh: 以偏概全, en: Overreach, means: 时代、地域或人群是否超出史料所及}
  other_cause: {zh: 另有原因, en: Other cause, means: 所说的因果或演变能否另作解释}
  anachronism: {zh: 以后律前, en: Anachronism, means: 是否把后世的制度、概念或注家的意见加给前人}
  bias: {zh: 立场, en: Bias, means: 记述者是否有理由夸大、回护或歪曲}
search: {queries: 6, pages: 12, counter_evidence: 3}

# Characters that must agree for two passages to be copies.
reuse: 16

confidence:
  points: {quality: 3, consistency: 2.5, directness: 2.5, witnesses: 2}
  high: 8
  moderate: 6
  decisive_quality: 0.6
  refuting_quality: 0.6

# An item that fails or does not run caps the confidence. Its label says what is then wanting.
gate:
  framed: {zh: 论点没有框定, en: The claim is not framed, cap: low, remedy: 框定论点，逐条摘出史料中与它有关的字句。}
  challenged: {zh: 没有检索反证, en: No search for counter-evidence, cap: moderate, remedy: 在全部所选书中检索反证。}
  audited: {zh: 史料未经审查, en: The sources are not audited, cap: moderate, remedy: 审查各条史料的年代、层次和体裁。}
  decisive: {zh: 缺少可靠的直接证据, en: No sound and direct witness, cap: moderate, remedy: 找到当时或稍晚的、直接说到此事的记载。}
  corroborated: {zh: 独立的证据不够, en: Too few independent witnesses, cap: moderate, remedy: 找到出自另一种书、并非转抄的记载。}
  uncontested: {zh: 有相反的证据, en: A contrary witness, cap: moderate, remedy: 证明相反的记载不可信，或所说并非一事。}
  withstood: {zh: 质询有一项或几项未通过, en: A check of the skeptic failed, cap: moderate, remedy: 回应质询中未通过的各项，或收窄论点。}

labels:
  high: {zh: 高, en: High}
  moderate: {zh: 中, en: Moderate}
  low: {zh: 低, en: Low}
  insufficient: {zh: 无从评定, en: Not assessable}
  quality: {zh: 史料质量, en: Quality}
  consistency: {zh: 一致, en: Consistency}
  directness: {zh: 直接, en: Directness}
  witnesses: {zh: 独立证据, en: Independent witnesses}
  supports: {zh: 支持, en: For}
  contradicts: {zh: 相反, en: Against}
  neutral: {zh: 无涉, en: Neither}
  text: {zh: 正文, en: Base text}
  mixed: {zh: 正文连夹注, en: Text with notes}
  note: {zh: 注文, en: Commentary}
  paratext: {zh: 序跋附录, en: Preface or appendix}
  tiyao: {zh: 四库提要, en: Siku abstract}
  kaozheng: {zh: 清人考证, en: Qing collation}
  passed: {zh: 通过, en: Passed}
  caution: {zh: 须留意, en: Caution}
  failed: {zh: 未通过, en: Failed}
  not_run: {zh: 未运行, en: Not run}
  evidence: {zh: 有史料为据, en: From a source}
  reasoning: {zh: 仅属推理, en: Reasoning only}
  independent: {zh: 由另一家族的模型质询, en: Challenged by another model family}
  self-review: {zh: 自审：质询者与撰写者是同一家族的模型, en: "Self-review: the skeptic is of the writer's model family"}
