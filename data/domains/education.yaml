# How a decision in education is tried. docs/decisions.md explains each part.
# The checks, weights and thresholds are model-written conventions. They were not fitted to any data.
version: 1
name: education

frame:
  learners: {zh: 学习者, en: Learners, means: 学段、年龄和已有的基础}
  setting: {zh: 课程与场景, en: Course and setting, means: 什么课程，怎样授课}
  intervention: {zh: 干预, en: Intervention, means: 打算采用的做法，包括哪些形式}
  comparison: {zh: 对照, en: Comparison, means: 不采用时的做法}
  conditions: {zh: 条件, en: Conditions, means: 时长、师资、设备等约束}

outcomes:
  learning:
    zh: 学习
    en: Learning
    means: 撤去辅助之后仍有的知识或能力，由测验或考试测得，包括保持和迁移
    primary: true
    refutes: true
    if_assisted: task_performance
    if_self_report: process
    guard: task_vs_learning
  task_performance: {zh: 任务表现, en: Task performance, means: 使用辅助时的成绩、速度或作品质量, if_self_report: process}
  process: {zh: 过程, en: Process, means: 投入、动机、态度、信任、学习行为和生理指标}
  risk: {zh: 风险, en: Risk, means: 依赖、作弊、差距扩大、隐私等损害, refutes: true}

designs:
  randomised: {zh: 随机对照试验, en: Randomised trial, means: 随机分到干预和对照，含整群随机, weight: 1}
  quasi_experiment: {zh: 准实验, en: Quasi-experiment, means: 有对照组而非随机分组, weight: 0.7}
  review: {zh: 系统综述, en: Systematic review, means: 系统综述或元分析, weight: 0.7}
  observational: {zh: 观察研究, en: Observational study, means: 自选使用的比较、相关分析或单组前后测, weight: 0.4}
  survey: {zh: 问卷调查, en: Survey, means: 只问看法，不检验效果, weight: 0}
  other: {zh: 质性研究或评论, en: Qualitative or opinion, means: 不估计效果的其他文章, weight: 0}

checks:
  null_results: {zh: 零结果, en: Null results, means: 有没有未见效果的结果被略去或淡化}
  negative_results: {zh: 负结果, en: Negative results, means: 有没有变差或受损的结果}
  contradiction: {zh: 相互矛盾, en: Contradiction, means: 各研究之间的分歧能否解释}
  alternative_explanation: {zh: 替代解释, en: Other explanations, means: 效果能否归于多花的时间、新鲜感或同时进行的其他措施}
  confounding: {zh: 混淆因素, en: Confounding, means: 自选、教师或先前成绩是否与干预相混}
  scope: {zh: 范围越界, en: Overreach, means: 研究中的工具、学段和学科，是否就是要采用的}
  outcome_substitution: {zh: 结果替换, en: Outcome substitution, means: 是否拿任务表现或自我报告当作学习}
  durability: {zh: 持久与迁移, en: Durability, means: 效果是否只在即时测验上见到}
  selective_evidence: {zh: 证据有偏, en: Selective evidence, means: 发表偏倚、开发者自评，或综述与原始研究重复计算}

methods:
  comparison_group: {zh: 对照组, en: Comparison group, means: 有同期的、合理的对照}
  randomisation: {zh: 随机分配, en: Randomisation, means: 分组是随机的，方法有交代}
  baseline: {zh: 前测与基线等值, en: Baseline equivalence, means: 有前测，各组起点相当或已作校正}
  post_test: {zh: 后测, en: Post-test, means: 各组在相同条件下接受后测}
  retention: {zh: 保持测量, en: Retention, means: 干预结束一段时间后再测}
  transfer: {zh: 迁移测量, en: Transfer, means: 测了不同于练习内容的任务，如独立的标准化考试}
  task_vs_learning: {zh: 区分表现与学习, en: Task against learning, means: 称作学习的结果，是在没有辅助时测得的}
  measurement: {zh: 测量工具, en: Measures, means: 工具的信度和效度有交代，不偏向干预组}
  sample: {zh: 样本偏差, en: Sample bias, means: 样本并非只是自愿使用者，来源有交代}
  power: {zh: 样本量, en: Sample size, means: 样本量足以发现合理大小的效果}
  attrition: {zh: 流失, en: Attrition, means: 流失少，各组相当，或已妥善处理}
  teacher_effect: {zh: 教师效应, en: Teacher effect, means: 效果不与某位教师、某个班级或其他措施相混}
  fidelity: {zh: 实施保真, en: Fidelity, means: 记录了实际的使用情况和时长}
  analysis: {zh: 统计分析, en: Analysis, means: 分析顾及整群和多重比较，报告了效应量及其不确定性}
  independence: {zh: 预注册与利益, en: Registration and interests, means: 方案事先登记，或评价者独立于开发者，有其一即可}

search: {queries: 8, pages: 24, counter_evidence: 4}

# A shorter text is an abstract or a snippet. Five Chinese characters count as three words.
least_words: 500
studies_needed: 2

directness:
  direct: {zh: 直接, en: Direct, weight: 1}
  indirect: {zh: 间接, en: Indirect, weight: 0.5}

confidence:
  points: {quality: 3, consistency: 2.5, directness: 2.5, witnesses: 2}
  high: 8
  moderate: 6
  decisive_quality: 0.6
  refuting_quality: 0.3

verdicts:
  ADOPT: {zh: 可以推广, en: Adopt, duty: 可以推广，仍须分期推行并持续监测。}
  PILOT: {zh: 先小范围试点, en: Pilot, duty: 只可小范围试点，不得说效果已经证实。}
  REJECT: {zh: 不采用, en: Reject, duty: 不应采用。}
  INSUFFICIENT_EVIDENCE: {zh: 证据不足, en: Insufficient evidence, duty: 既不能说有效，也不能说无效；任何试行都只是为了取得证据。}

# An item that fails or does not run caps the confidence, which bars adoption.
gate:
  frame: {zh: 研究框架完整, en: The frame is complete, cap: moderate, remedy: 补全框架，并列出一项主要结果。}
  sources: {zh: 来源都已筛定, en: Every source is screened, cap: moderate, remedy: 重新筛选未决的来源。}
  evidence: {zh: 纳入的研究都已抽取, en: Every included study is extracted, cap: moderate, remedy: 重新抽取失败的研究。}
  deduplication: {zh: 没有疑似重复的研究, en: No study may be counted twice, cap: moderate, remedy: 查明文字重合的文件是否同一研究，是则只留一份。}
  counter_search: {zh: 经得起反证的检索和各项质询, en: No check failed after the search for counter-evidence, cap: moderate, remedy: 回应未通过的质询。}
  method_audit: {zh: 各研究都经方法学审计, en: Every study is audited, cap: moderate, remedy: 审计其余的研究。}
  claim_alignment: {zh: 主张与所引证据一致, en: Claims match their evidence, cap: moderate, remedy: 按证据改写主张。}
  outcome_mapping: {zh: 主要结果上有可靠的直接证据, en: Sound and direct evidence on a primary outcome, cap: moderate, remedy: 取得主要结果上的直接证据。}
  scope_boundary: {zh: 证据来自相同的人群和场景, en: That evidence is from a like population and setting, cap: moderate, remedy: 在目标人群和场景中验证。}
  independent_studies: {zh: 主要结果有足够的独立研究, en: Enough independent studies of a primary outcome, cap: moderate, remedy: 取得另一项独立研究。}
  confidence: {zh: 草稿的把握不高于复算值, en: The draft's confidence is not above the formula's, cap: moderate, remedy: 以复算值为准。}
  action: {zh: 草稿的判定不超出规则所许, en: The draft's verdict does not go beyond the rules', cap: moderate, remedy: 以规则的判定为准。}

labels:
  high: {zh: 高, en: High}
  moderate: {zh: 中, en: Moderate}
  low: {zh: 低, en: Low}
  insufficient: {zh: 无从评定, en: Not assessable}
  quality: {zh: 研究质量, en: Quality}
  consistency: {zh: 一致, en: Consistency}
  directness: {zh: 直接, en: Directness}
  witnesses: {zh: 独立研究, en: Independent studies}
  passed: {zh: 通过, en: Passed}
  caution: {zh: 须留意, en: Caution}
  failed: {zh: 未通过, en: Failed}
  not_run: {zh: 未运行, en: Not run}
  evidence: {zh: 有证据为据, en: From the evidence}
  reasoning: {zh: 仅属推理, en: Reasoning only}
  independent: {zh: 由另一家族的模型质询, en: Challenged by another model family}
  self-review: {zh: 自审：质询者与裁决草稿出自同一家族的模型, en: "Self-review: the skeptic is of the writer's model family"}
