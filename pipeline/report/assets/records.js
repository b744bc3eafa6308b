// Rules and cases, each with the words that it was taken from.

Object.assign(WORDS, {
  records: ["规则与命例", "Rules and cases"],
  recordsNote: ["这些条目只记录书中的说法，不是对任何人的推断。条件和结论是模型的释读，须对照原文。", "These record what a text claims, and tell no fortunes. Conditions and conclusions are a model's reading: check them against the words."],
  recordsNotRun: ["没有配置模型，规则和具名的命例都未抽取；程序只找出了四柱。", "With no model, rules and named cases were not extracted. Code found only the charts."],
  recordsFailed: ["{} 处没有得到可用的回答，不等于那里没有条目：{}", "{} readings got no usable reply, which does not mean that there is nothing there: {}"],
  rulesTitle: ["规则（{}）", "Rules ({})"],
  casesTitle: ["命例（{}）", "Cases ({})"],
  chartsTitle: ["不全的命例（{}）", "Incomplete cases ({})"],
  active: ["采用", "Active"],
  contested: ["有异说", "Contested"],
  hypothesis: ["待验", "Hypothesis"],
  deprecated: ["废止", "Deprecated"],
  birth: ["缺生辰", "No birth date"],
  gender: ["缺性别", "No gender"],
  byCode: ["程序检得", "Found by code"],
  related: ["相关：", "Related: "],
});
Object.assign(STEPS, { extract_records: "抽取规则与命例", file_records: "编号归档" });

function records() {
  const { files, charts, not_run: notRun, failed } = data.records;
  const listed = (title, items, entry) => panel(say(title, items.length), items.map(entry));
  return [
    h("p.notice", say("recordsNote")),
    notRun.length > 0 && h("p.notice", say("recordsNotRun")),
    failed.length > 0 && h("p.notice", say("recordsFailed", failed.length, failed.join("、"))),
    listed("rulesTitle", files.filter((file) => file.rule), ruleEntry),
    listed("casesTitle", files.filter((file) => file.case), caseEntry),
    listed("chartsTitle", charts, chartEntry),
  ];
}

function ruleEntry(file) {
  const { rule } = file;
  return h("div.finding", { id: `records-${rule.id}`, lang: "zh-Hant" },
    h("p.links", h("code", rule.id), h("b", rule.name),
      h(rule.status === "contested" ? "span.chip.unresolved" : "span.chip", say(rule.status)),
      h("span.chip", rule.category), file.edited && h("span.chip", say("edited"))),
    h("p", rule.conditions.map(({ value }) => value).join("；"), " → ", h("b", rule.conclusion)),
    rule.related_rules.length > 0 && h("p.links", say("related"), rule.related_rules.map((id) => h("a", { href: `#records/${id}` }, id))),
    sourcesOf(file, rule));
}

function caseEntry(file) {
  const { id, birth, gender, bazi, known_facts: facts } = file.case;
  return h("div.finding", { id: `records-${id}`, lang: "zh-Hant" },
    h("p.links", h("code", id), h("b", `${birth.year}-${birth.month}-${birth.day} ${gender}`), h("span", pillarsOf(bazi)),
      file.edited && h("span.chip", say("edited"))),
    h("p", facts.map((fact) => fact.description).join("；")),
    sourcesOf(file, file.case));
}

function chartEntry(chart) {
  return h("div.finding", { lang: "zh-Hant" },
    h("p.links", h("b", pillarsOf(chart.bazi)), h("span", chart.person), h("span", chart.gender),
      chart.lacks.map((lack) => h("span.chip", say(lack))), chart.found_by === "code" && h("span.chip", say("byCode"))),
    passageOf(chart.passage));
}

const pillarsOf = (bazi) => Object.values(bazi ?? {}).map((pillar) => pillar ?? "□□").join(" ");

/** A record of the person's own has only what they wrote of its source. */
function sourcesOf({ passages }, { source, notes }) {
  return passages.length ? passages.map(passageOf) : h("p.muted", [source?.book, source?.page, notes].filter(Boolean).join("，"));
}

function passageOf({ words, piece_ids: ids, remarks }) {
  return h("blockquote.exhibit", h("p.words", words), h("p.links", ids.map(passageLink), h("span.muted", remarks.join("，"))));
}
