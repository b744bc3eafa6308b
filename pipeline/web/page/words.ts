// The Chinese for names that the server gives in English.

type Words = Record<string, string | undefined>;

export const count = (number: number) => number.toLocaleString("en-US");

export const yearName = (year: number) => (year < 0 ? `前 ${-year} 年` : `${year} 年`);

/** In whatever currency the person gave the price. */
export const money = (amount: number) => (amount < 0.01 ? "费用不足 0.01" : `费用约 ${amount.toFixed(2)}`);

export const ROLES: Words = {
  planner: "计划与大纲",
  llm1: "初筛一",
  llm2: "初筛二",
  llm3: "仲裁",
  writer: "撰写",
  editor: "润色与摘要",
  skeptic: "质询",
  auditor: "史料审查",
  corrector: "校对扫描件",
};

const TASKS: Words = {
  index: "建立索引",
  fetch: "下载",
  fragments: "切分古籍",
  documents: "读自备文本",
  ocr: "识别扫描件",
  scans: "切分扫描件",
  library: "读参考文献",
  scholarship: "读今人论著",
  proposal: "研究计划",
  themes: "提取主题",
  plan: "定阅读范围",
  screen: "初筛",
  shunt: "分出分歧",
  arbitrate: "仲裁",
  unresolved: "未决清单",
  review: "你的审定",
  merge: "合成总库",
  attribute: "标出诏令奏议",
  corpus: "核对总库",
  chronology: "编年",
  dossier: "汇集意见",
  extract_records: "抽取规则与命例",
  file_records: "编号归档",
  list_records: "条目清单",
  outline: "大纲",
  frame: "框定论点",
  challenge: "质询",
  counter: "辑录反证",
  quotable: "可引史料",
  audit: "史料审查",
  parallels: "查同文",
  claims: "裁定论点",
  write: "撰写",
  referee: "通读",
  draft: "初稿",
  polish: "核引文、润色",
  abstracts: "摘要",
  method: "方法说明",
  manuscript: "排版",
  anonymous: "匿名稿",
  response: "修改说明",
  checklist: "自检清单",
  report: "报告",
  provenance: "来源记录",
  decide_frame: "框定问题",
  decide_retrieve: "筛选文献",
  decide_extract: "提取发现",
  decide_challenge: "质询",
  decide_audit: "审查方法",
  decide_draft: "草拟结论",
  decide_verdict: "裁定",
  decide_apply: "判断适用性",
  decide_intervene: "设计试点",
  decide_evaluate: "设计评估",
  literature: "筛选题录",
  decide_flow: "文献去向",
  decide_graph: "证据图",
  decide_pool: "合并效应",
  decide_hinges: "复核关键发现",
  decide_result: "汇总结果",
  decide_report: "报告",
};

export const taskName = (task: string) => TASKS[task.split(":")[0] ?? ""] ?? "其他步骤";

/** The outputs that a person would open. */
export const OUTPUTS: Words = {
  "5_final_manuscript.docx": "Word 稿",
  "5_anonymous_manuscript.docx": "匿名稿",
  "6_response_to_referees.docx": "修改说明",
  "2_source_cards.xlsx": "史料卡片",
  "2_chronology.xlsx": "史料编年",
  "report.html": "报告",
};

export const EDITABLE: Words = {
  "1_research_proposal.md": "研究计划",
  "2_final_corpus.yaml": "总库",
  "3_outline_matrix.yaml": "大纲",
  "5_abstracts.yaml": "题目与摘要",
};

/** What a finished paper leaves its author to look at, the gravest first. # stands for the count. */
export const ATTENTION: Record<string, string> = {
  false_quotations: "# 条引文与原书不符，请先改正",
  unverified: "# 处引号里的文字无法核对",
  is_sample: "示例文本由模型转录，不可引用",
  open_points: "通读意见有 # 条尚未解决",
  unsupported: "# 处转述未得到所引史料的支持",
  missed_length: "篇幅与要求的 # 字相差较多",
  unread: "# 页没有读",
  unresolved: "# 页模型未能判断",
  unmet_duties: "# 处行文没有遵照论点的裁定",
  unconfirmed: "# 处标着【待核】，是模型凭记忆写的",
  punctuated: "# 条引文的标点为引者所加，请审读",
  abridged: "# 条引文有省略，请审读",
  scanned: "# 条引文出自扫描识别，请对照图像",
  losses: "自备文本有 # 处未能读出",
  rare_glyphs: "# 个生僻字或缺字待校",
  failed_checks: "# 项格式检查未通过",
};

export const PROVIDERS: Words = {
  deepseek: "DeepSeek 深度求索",
  dashscope: "阿里云百炼（通义千问）",
  moonshot: "月之暗面（Kimi）",
  zhipu: "智谱",
  ark: "火山方舟（豆包）",
  siliconflow: "硅基流动",
  openrouter: "OpenRouter",
  openai: "OpenAI",
  ollama: "本机的 Ollama",
  vllm: "本机的 vLLM",
  llamacpp: "本机的 llama.cpp",
};

export const NOT_FETCHED: Words = {
  not_open: "没有公开的全文",
  dead: "链接已失效",
  web_page: "链接通向登录页",
  refused: "链接通向内部网络",
  too_large: "文件过大",
  unreadable: "文件读不出文字",
  mismatch: "链接通向别的文章",
  snippet: "只有片段",
};

/** What a merge could not carry, or carried with a doubt. */
export const ODDITIES: Words = {
  apparatus: "署名、目录、方法说明和参考文献由程序排定，改动未并入。署名和参考文献请在“设置”里改",
  block: "没有出处的独立引文已改为普通段落",
  citation: "程序所排的脚注不能改写，保持原样。要补充的，请写在它的末尾或另加脚注",
  equation: "公式未并入",
  front: "这一项不能删除",
  front_note: "题目或摘要上的脚注未并入",
  guide: "注音未并入",
  margin: "页眉页脚未并入",
  marking: "文字已并入，下划线、高亮或删除线未保留",
  object: "文本框、图形或符号未并入",
  quotation: "「」里的文字在史料中查不到，已改用“ ”，未经核对",
  trimmed: "引文有删改，仍是原书文字；请确认文意未变",
  cited: "引文原无脚注，已补上；请确认是你要引的书",
  moved_note: "独立引文上的自注已移到前一段末尾",
};
