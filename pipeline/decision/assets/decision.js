// The report of a decision project. Every number is read from result.json, which is `data.result`.

const { result } = data;
const final = result.final_verdict;
const detailsOf = new Map(result.extractions.map(({ study, details }) => [study, details]));

const site = {
  views: { verdict, findings, studies, scrutiny, plan, graph },
  home: "verdict",
  theme: data.theme,
  title: result.frame.question,
  subtitle: () => say("decisionReport"),
};

const reasonOf = (...parts) => parts.filter(Boolean).map(said).join(" ");
const listOf = (items) => (items.length ? h("ul", items.map((item) => h("li", item))) : say("none"));
const rows = (pairs) => h("dl.opinions.spaced", pairs.filter(Boolean).map(([name, ...rest]) => [h("dt", name), h("dd", rest)]));

/** Links to findings, and to knowledge gaps. */
function grounds(ids) {
  const { gaps } = result.applicability;
  return h("span.links", ids.map((id) => Object.hasOwn(gaps, id)
    ? h("a", { href: `#plan/${id}`, title: said(gaps[id]) }, id)
    : h("a", { href: `#findings/${encodeURIComponent(id)}` }, id)));
}

function verdict() {
  const { counts, applicability, raw_verdict: { draft } } = result;
  const tallies = [["files", counts.files], ["counted", counts.studies], ["findings", counts.findings], ["supporting", counts.supporting], ["contrary", counts.contrary]];
  return [
    final.simulated && h("p.notice.simulated", say("simulated", final.simulated.join(", "))),
    final.review === "self-review" && h("p.notice", ruled("labels", "self-review")),
    h("section.panel.ruling",
      h(`h2.${final.verdict}`, ruled("verdicts", final.verdict)),
      h("p", say("confidence"), english ? ": " : "：", gradeOf(final.confidence, counts.supporting > 0)),
      h("p.muted", breakdownOf(final.confidence)),
      h("p.aside", say("pointsNote", final.confidence.out_of)),
      draft?.verdict && draft.verdict !== final.verdict && h("p.notice", say("overruled", ruled("verdicts", draft.verdict))),
      coverage(),
      rows([
        final.refuted_by.length > 0 && [say("refutedBy"), listOf(final.findings.filter(({ id }) => final.refuted_by.includes(id))
          .map(({ id, summary }) => [said(summary), grounds([id])]))],
        draft?.verdict === final.verdict && [say("rationale"), said(draft.rationale)],
        [say("mayClaim"), listOf(final.may_claim.map((claim) => [said(claim.text), grounds(claim.findings)]))],
        [say("mayNotClaim"), listOf(final.may_not_claim.map(said))],
        [say("wouldChange"), listOf(final.would_change.map(said))],
      ]),
      h("p.aside", say("boundTo"), h("code", (final.revision ?? final.evidence_sha256).slice(0, 12)))),
    result.hinges && panel(say("hinges"), hinges()),
    h("section.panel", h("ol.funnel", tallies.map(([name, count]) => h("li", h("strong", number(count)), h("span", say(name)))))),
    h("div.halves",
      panel(say("appliesTo"), rows(["for_whom", "setting", "outcomes", "conditions", "not_for"].map((name) => [say(name), said(applicability[name])]))),
      panel(say("gate"), gateList(), h("p.aside", say("gateNote")))),
  ];
}

function coverage() {
  const { sought, not_retrieved: wanting, searches } = final.missing ?? {};
  if (!final.missing) return h("p.aside", say("onlyFolder"));
  return (wanting > 0 || searches > 0) && h("p.notice", say("missing", sought, wanting), searches > 0 && say("unsearched", searches));
}

function traitOf(trait, value) {
  if (trait === "in_scope") return say(value ? "inScope" : "outOfScope");
  return trait === "direction" ? say(value) : ruled(trait === "directness" ? trait : "outcomes", value);
}

function hinges() {
  const { findings: all, is_independent: isIndependent } = result.hinges;
  if (!all.length) return h("p.muted", say("noHinge"));
  const classing = (one) => ["direction", "category", "directness"].map((trait) => traitOf(trait, one[trait])).join(" · ");
  return [h("p.aside", say("hingesNote")), all.map(({ finding: id, turns, second, verdict_by_second: other }) => {
    const finding = final.findings.find((one) => one.id === id);
    const holds = other === final.verdict;
    return h("div.hinge",
      h("p", said(finding.summary), grounds([id])),
      h("p.muted", classing({ ...finding, category: finding.counts_as }), " → ",
        turns.map(({ trait, to, verdict: then }) => say("turn", traitOf(trait, to), ruled("verdicts", then))).join(english ? "; " : "；")),
      finding.corrected ? h("p.muted", say("corrected", finding.corrected))
        : !other ? h("p.unresolved", say("noSecond"))
          : h(holds ? "p.muted" : "p.unresolved", say(isIndependent ? "second" : "secondOfKin", classing(second)),
            holds ? say("stands") : say("turns", ruled("verdicts", other)), said(second.why)));
  })];
}

function gateList() {
  const { items, causes } = result.gate_report;
  const named = (cause) => (Object.hasOwn(data.domain.checks, cause) ? ruled("checks", cause) : cause === "literature" ? say(cause) : cause);
  return h("dl.opinions.gate", Object.entries(items).map(([item, state]) => [
    h("dt", h(`span.chip.${state}`, ruled("labels", state))),
    h("dd", ruled("gate", item), causes[item] && h("small", causes[item].map(named).join(" · "))),
  ]));
}

function findings() {
  const byCategory = groupBy(final.findings, (finding) => finding.counts_as);
  return [
    panel(say("forest"), charts("forest", forest), notPooled()),
    panel(say("tally"), charts("tally", tally)),
    Object.keys(data.domain.outcomes).map((category) =>
      panel(ruled("outcomes", category), byCategory.get(category)?.map(findingEntry) ?? h("p.muted", say("none")))),
  ];
}

function notPooled() {
  const byCause = groupBy(Object.entries(result.synthesis?.not_pooled ?? {}), ([, why]) => why);
  return byCause.size > 0 && h("details", { open: printing }, h("summary", say("notPooled")),
    listOf([...byCause].map(([why, some]) => [say(why), grounds(some.map(([id]) => id))])));
}

const effectText = ({ value, low, high }) => (low === null ? value : `${value} [${low}, ${high}]`);

/** A heading that was converted from a table of contents may end in a row of dots. */
function whereIs({ heading, page, pagination }) {
  return [heading?.replace(/\.{4,}$/, ""), page && say(pagination, page)].filter(Boolean).join(english ? ", " : "，");
}

function findingEntry(finding) {
  const { effect, location } = finding;
  const again = [...new Set(finding.repeated_at.map(whereIs))].filter(Boolean).join(english ? "; " : "；");
  const reported = finding.reported_as ?? (finding.category !== finding.counts_as && finding.category);
  const traits = [
    ruled("designs", detailsOf.get(finding.study).design),
    ruled("directness", finding.directness),
    !finding.compared && say("notCompared"),
    !finding.in_scope && say("outOfScope"),
    finding.sample_size && `n = ${finding.sample_size}`,
    effect && `${effect.measure} ${effectText(effect)}`,
    say("qualityOf", finding.quality),
  ];
  return h("div.finding", { id: `findings-${finding.id}` },
    h("p.links",
      h(`span.chip.${finding.direction}`, say(finding.direction)),
      result.skeptic.counter_evidence.some(({ id }) => id === finding.id) && h("span.chip.negative", say("counter")),
      h("b", said(finding.outcome)), h("span.muted", traits.filter(Boolean).join(" · "))),
    h("p", said(finding.summary)),
    h("blockquote.exhibit", h("p.words", finding.span),
      h("p.muted", [finding.id, whereIs(location), again && say("repeatedAt", again)].filter(Boolean).join(" · "))),
    reported && h("p.unresolved", say("recategorised", ruled("outcomes", reported))),
    finding.corrected && h("p.unresolved", say("corrected", finding.corrected)),
    !finding.quality && !finding.corrected && h("p.unresolved", say("notCounted")));
}

function studies() {
  const { fields, essence, outcomes, include, exclude } = result.frame;
  const order = ["unresolved", "included", "excluded"];
  return [
    panel(say("flow"), charts("flow", flow)),
    result.flow?.wanting.length > 0 && panel(say("wanting"), listOf(result.flow.wanting.map(({ title, doi }) => [title, doi && h("small.muted", ` DOI ${doi}`)]))),
    [...result.sources].sort((a, b) => order.indexOf(a.status) - order.indexOf(b.status)).map(studyCard),
    panel(say("frame"), rows([
      ...Object.entries(fields).map(([name, text]) => [data.domain.frame[name] ? ruled("frame", name) : name, said(text)]),
      essence && [say("essence"), said(essence)],
      [say("outcomes"), listOf(outcomes.map(({ category, outcome }) => [said(outcome), h("small", ruled("outcomes", category))]))],
      [say("include"), listOf(include.map(said))],
      [say("exclude"), listOf(exclude.map(said))],
    ])),
  ];
}

function studyCard(study) {
  const details = detailsOf.get(study.id) ?? {};
  const original = result.extractions.find((one) => one.study === study.id)?.duplicate_of;
  const facts = [
    details.title && study.id, details.year, details.design && ruled("designs", details.design),
    details.sample_size && `n = ${details.sample_size}`, details.doi && `DOI ${details.doi}`,
  ];
  const opinions = Object.entries(study.opinions);
  return h(study.status === "included" ? "article.card" : "article.card.outside", { "data-study": study.id },
    h("header", h("h3", details.title ?? study.id), h("p.chips", h(`span.chip.${study.status}`, say(study.status)))),
    facts.some(Boolean) && h("p.byline", facts.filter(Boolean).join(" · ")),
    h("p", details.population ? said(details.population) : reasonOf((study.opinions.llm3 ?? study.opinions.llm1)?.subject, study.reason)),
    study.origin && h("p.muted", said(study.reason)),
    original && h("p.unresolved", say("sameAs", original)),
    details.cause && h("p.unresolved", say("unextracted", details.detail)),
    opinions.length > 0 && h("details", { open: printing }, h("summary", say("opinions")),
      rows(opinions.map(([role, opinion]) => [say(role), opinion.cause ? say(opinion.cause) : reasonOf(opinion.subject, opinion.reason)]))));
}

function scrutiny() {
  const { checks, queries, passages_read: read, counter_evidence: added } = result.skeptic;
  return [
    panel(say("challenge"), !checks.length ? ruled("labels", final.gate.counter_search) : [
      h("p.aside", say("skepticNote", read.length, added.length)),
      h("p.links", queries.map(({ terms, pages }) => h("span.chip", `${terms.join(" + ")} · ${number(pages)}`))),
      rows(checks.map(({ check, outcome, basis, note, findings: ids }) => [
        ruled("checks", check),
        h(`b.${outcome}`, ruled("labels", outcome)), said(note), basis === "reasoning" && h("small", ruled("labels", basis)), grounds(ids),
      ])),
    ]),
    panel(say("methods"), methods()),
  ];
}

function methods() {
  const audited = Object.entries(result.methodology.studies).filter(([, audit]) => audit && !audit.cause);
  if (!audited.length) return ruled("labels", final.gate.method_audit);
  const names = Object.keys(data.domain.methods);
  const perTable = 5; // as many as a printed page holds
  return [
    [...groupBy(audited, (one) => Math.floor(audited.indexOf(one) / perTable)).values()].map((some) =>
      h("div.scrolling", h("table.methods",
        h("thead", h("tr", h("th"), some.map(([study]) => h("th", study)))),
        h("tbody", names.map((name) => h("tr", h("th", { scope: "row" }, ruled("methods", name)),
          some.map(([, audit]) => h(`td.${audit[name].status}`, say(audit[name].status))))))))),
    audited.map(([study, audit]) => h("details", { open: printing }, h("summary", study),
      rows(names.map((name) => audit[name].note && [ruled("methods", name), said(audit[name].note)])))),
  ];
}

function plan() {
  const { applicability: { gaps }, intervention: { pilot }, evaluation } = result;
  const rule = ({ text, basis }) => [said(text), grounds(basis)];
  const known = panel(say("gaps"), Object.entries(gaps).map(([id, gap]) =>
    h("div.footnote", { id: `plan-${id}` }, h("span.count", id), said(gap))));
  if (!pilot) return [h("p.notice", say("noPilot")), known];
  const measure = (name, { instrument, week, success, stop }) =>
    [[name, h("small", say("week", week))], said(instrument), h("p.muted", say("success"), said(success)), h("p.muted", say("stop"), said(stop))];
  return [
    h("p.notice", say("planNote")),
    known,
    panel(say("phases"), rows(pilot.phases.map((phase) => [[said(phase.name), h("small", say("weeks", phase.weeks))], rule(phase)]))),
    h("div.halves", ["guardrails", "stop_conditions"].map((name) => panel(say(name), listOf(pilot[name].map(rule))))),
    panel(say("evaluation"), h("p", said(evaluation.plan.design)), rows([
      ...Object.entries(evaluation.plan.measures).map(([moment, one]) => measure(say(moment), one)),
      ...evaluation.plan.indicators.map((one) => measure(ruled("outcomes", one.category), one)),
    ])),
  ];
}
