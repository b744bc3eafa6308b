// The claims as they were tried, and the passages that stand in more than one book.

const PARALLELS_AT_FIRST = 30;

function claims() {
  if (!data.claims) return panel(say("claimsTitle"), h("p.aside", say("noClaims")));
  const all = data.claims.claims;
  const tried = all.filter((claim) => claim.gate.framed !== "not_run");
  return [
    !tried.length && h("p.notice", say("notTried")),
    all.some((claim) => claim.review === "self-review") && h("p.notice", ruled("labels", "self-review")),
    panel(say("claimsTitle"), claimsTable(all, tried), h("p.aside", say("witnessesNote"), say("pointsNote", all[0].confidence.out_of))),
    tried.map(claimRecord),
    parallels(),
  ];
}

function verdictChip(claim) {
  return h(`span.chip.${claim.verdict}`, ruled("verdicts", claim.verdict));
}

function confidenceOf({ confidence, witnesses }) {
  return gradeOf(confidence, witnesses.supporting > 0);
}

function claimsTable(all, tried) {
  const headings = ["subsection", "verdict", "confidence", "independent"].map((key) => say(key));
  return h("div.scrolling", h("table.verdicts",
    h("thead", h("tr", headings.map((text) => h("th", text)))),
    h("tbody", all.map((claim) => h("tr",
      h("th", { scope: "row", lang: "zh-CN" },
        h("a", { href: tried.includes(claim) && `#claims/${claim.number}` }, `${claim.number} ${claim.sub_section_title}`)),
      h("td", verdictChip(claim)),
      h("td", confidenceOf(claim)),
      h("td", witnessesOf(claim)))))));
}

/** What they say is known only once a model has weighed them. */
function witnessesOf({ frame, witnesses }) {
  return frame ? say("forAndAgainst", witnesses.supporting, witnesses.contrary) : say("unweighed", witnesses.independent);
}

function claimRecord(claim) {
  const { bounds, challenge, confidence } = claim;
  const unmet = Object.entries(claim.gate).filter(([item, state]) =>
    state === "failed" || (state === "not_run" && ["framed", "challenged", "audited"].includes(item)));
  const rows = [
    claim.overruled && ["overruled", say("overruledFrom", ruled("verdicts", claim.overruled.verdict)), claim.overruled.reason],
    ["mayClaim", bounds.may_claim],
    ["mayNotClaim", bounds.may_not_claim],
    ["appliesTo", bounds.applies_to],
    ["wouldChange", bounds.would_change.map((text) => h("p", text))],
    ["confidence", confidenceOf(claim), h("p.muted", breakdownOf(confidence))],
    unmet.length && ["unmet", unmet.map(([item, state]) => h("p", ruled("gate", item), state === "not_run" && h("small", ruled("labels", state))))],
    ["evidence", claim.sources.map(weighedSource)],
    ["challenge", challenge ? challengeRecord(challenge) : ruled("labels", claim.gate.challenged)],
  ];
  return h("section.panel.claim", { id: `claims-${claim.number}` },
    h("h2", { lang: "zh-CN" }, `${claim.number} ${claim.sub_section_title}`, verdictChip(claim)),
    h("p.thesis", { lang: "zh-CN" }, claim.frame?.claim ?? claim.sub_section_argument),
    h("dl.opinions", rows.filter(Boolean).map(([name, ...content]) => [h("dt", say(name)), h("dd", content)])));
}

function weighedSource(source) {
  const { audit, stance } = source;
  const traits = [
    source.directness && ruled("directness", source.directness),
    source.document ?? [source.dynasty, ruled("labels", source.layer)].filter(Boolean).join(" "),
    ruled("distances", source.distance),
    audit && ruled("modes", audit.mode),
    audit && ruled("genres", audit.genre),
  ];
  return h("div.exhibit",
    h("p.links",
      stance && h(`span.chip.${stance}`, source.origin === "skeptic" ? say("counter") : ruled("labels", stance)),
      source.piece_ids.map(passageLink),
      h("span.muted", traits.filter(Boolean).join(" · "))),
    h("p.words", { lang: "zh-Hant" }, source.span),
    h("p.muted", source.reason, audit?.remark && say("audited", audit.remark)),
    source.copy_of ? h("p.unresolved", say("copyOf"), passageLink(source.copy_of))
      : !source.quality && h("p.unresolved", say("noWitness")));
}

function challengeRecord({ finding, queries, checks }) {
  return [
    h("p", finding),
    h("p.links", queries.map(({ terms, pages }) => h("span.chip", `${terms.join(" ")} · ${number(pages)}`))),
    checks.map(({ check, outcome, basis, note }) =>
      h(outcome === "passed" ? "p.muted" : "p",
        h(`b.${outcome}`, ruled("checks", check)), note,
        h("small", [ruled("labels", outcome), outcome !== "passed" && ruled("labels", basis)].filter(Boolean).join(" · ")))),
  ];
}

function parallels() {
  const all = data.claims.parallels;
  const entry = ({ copies }) => h("div.parallel", copies.map((copy) => [
    h("p.links", passageLink(copy.piece_ids[0]), h("span.muted", copy.dynasty, " ", ruled("labels", copy.layer))),
    h("p.words", { lang: "zh-Hant" }, copy.opening, copy.length > [...copy.opening].length && "……"),
  ]));
  const first = printing ? all : all.slice(0, PARALLELS_AT_FIRST);
  const rest = all.slice(first.length);
  return panel(say("parallels"),
    h("p.aside", say("parallelsNote", all.length, data.domain.reuse)),
    first.map(entry),
    rest.length > 0 && h("button.more", { onclick: (event) => event.target.replaceWith(h("div", rest.map(entry))) }, say("more", rest.length)));
}
