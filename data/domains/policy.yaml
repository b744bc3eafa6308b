# How a decision on a policy is tried. docs/decisions.md explains each part.
# The checks, weights and thresholds are model-written conventions. They were not fitted to any data.
version: 1
name: policy

frame:
  population: {zh: 对象, en: Population, means: 政策作用于哪些人或机构}
  setting: {zh: 制度环境, en: Setting, means: 地区、行业和执行的机构}
  intervention: {zh: 措施, en: Measure, means: 打算采用的做法，包括哪些形式}
  comparison: {zh: 对照, en: Comparison, means: 现状或替代的方案}
  conditions: {zh: 条件, en: Conditions, means: 预算、期限、法规等约束}

outcomes:
  effectiveness: {zh: 效果, en: Effectiveness, means: 政策要改变的结果本身，而非产出的数量或满意度, primary: true, refutes: true, if_self_report: feasibility}
  cost: {zh: 成本, en: Cost, means: 相对于所得的花费；研究认为不值得，才算不利, primary: true, refutes: true}
  equity: {zh: 公平, en: Equity, means: 得失在不同人群间的分布, refutes: true}
  feasibility: {zh: 可行性, en: Feasibility, means: 接受程度、使用率、满意度和执行能力}
  implementation_risk: {zh: 实施风险, en: Implementation risk, means: 非预期的损害、规避和滥用, refutes: true}

designs:
  randomised: {zh: 随机对照试验, en: Randomised trial, means: 随机分到措施和对照，含整群随机, weight: 1}
  quasi_experiment: {zh: 准实验, en: Quasi-experiment, means: 双重差分、断点回归、工具变量或合成控制, weight: 0.8}
  review: {zh: 系统综述, en: Systematic review, means: 系统综述或元分析, weight: 0.7}
  observational: {zh: 观察研究, en: Observational study, means: 相关分析、前后比较或模型测算, weight: 0.4}
  survey: {zh: 问卷调查, en: Survey, means: 只问看法，不检验效果, weight: 0}
  other: {zh: 质性研究或评论, en: Qualitative or opinion, means: 不估计效果的其他文章, weight: 0}

checks:
  null_results: {zh: 零结果, en: Null results, means: 有没有未见效果的结果被略去或淡化}
  negative_results: {zh: 负结果, en: Negative results, means: 有没有变差或受损的结果}
  contradiction: {zh: 相互矛盾, en: Contradiction, means: 各研究之间的分歧能否解释}
  alternative_explanation: {zh: 替代解释, en: Other explanations, means: 效果能否归于原有的趋势、均值回归或同期的其他政策}
  confounding: {zh: 混淆因素, en: Confounding, means: 先行者是否本来就与众不同}
  scope: {zh: 范围越界, en: Overreach, means: 研究中的制度环境和规模，是否就是要采用的}
  outcome_substitution: {zh: 结果替换, en: Outcome substitution, means: 是否拿产出的数量或满意度当作效果}
  durability: {zh: 持久与转嫁, en: Durability, means: 效果是否消退，代价是否转给了别处或别人}
  selective_evidence: {zh: 证据有偏, en: Selective evidence, means: 发表偏倚、执行者自评，或综述与原始研究重复计算}

methods:
  comparison_group: {zh: 反事实, en: Counterfactual, means: 有同期的、合理的对照}
  assignment: {zh: 分配机制, en: Assignment, means: 分配是随机的，或识别假设经过检验}
  baseline: {zh: 基线与趋势, en: Baseline and trends, means: 各组事前的水平和趋势相当}
  measurement: {zh: 测量, en: Measures, means: 结果由可靠的数据测得，各组口径一致}
  follow_up: {zh: 随访, en: Follow-up, means: 观察的时间足以看到效果是否持续}
  sample: {zh: 样本偏差, en: Sample bias, means: 样本能代表政策的对象}
  power: {zh: 样本量, en: Sample size, means: 样本量足以发现合理大小的效果}
  attrition: {zh: 流失与缺失, en: Attrition, means: 流失和缺失少，或已妥善处理}
  spillover: {zh: 溢出, en: Spillover, means: 对照未受措施的影响}
  concurrent_policy: {zh: 同期政策, en: Concurrent policy, means: 排除了同期其他变化的作用}
  fidelity: {zh: 执行情况, en: Fidelity, means: 记录了实际的执行和覆盖}
  costing: {zh: 成本核算, en: Costing, means: 成本的口径完整，有交代}
  distribution: {zh: 分布效应, en: Distribution, means: 分别报告了不同人群的得失}
  analysis: {zh: 统计分析, en: Analysis, means: 分析顾及聚类和多重比较，有稳健性检验}
  independence: {zh: 预注册与利益, en: Registration and interests, means: 方案事先登记，或评价者独立于执行者，有其一即可}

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
