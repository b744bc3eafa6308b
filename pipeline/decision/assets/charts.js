// The charts. They print and place only the numbers of `data.charts`, which were checked against result.json.

function charts(kind, drawn) {
  return data.charts.filter((chart) => chart.kind === kind).map((chart) => {
    if (chart.left_out) return h("p.muted", say("leftOut", say(chart.left_out)));
    const texts = Object.entries(chart.rows).map(([name, row]) => [name, row.map(({ text }) => text)]);
    return h("figure.chart", drawn(new Map(texts), chart.of));
  });
}

function forest(rows, of) {
  const { outcome, category, scale, members } = result.synthesis.pools[of];
  const ends = [0, ...[...members.map(({ finding }) => finding), "pooled"].flatMap((name) => rows.get(name).slice(1, 3))];
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  const x = (value) => `${Math.min(100, Math.max(0, 4 + (92 * (value - least)) / (most - least || 1)))}%`;
  const line = (label, look, value, low, high, weight) => [
    h("p", label),
    h(`svg.${look}`, { "aria-hidden": "true" },
      h("line.none", { x1: x(0), x2: x(0), y1: 0, y2: "100%" }),
      h("line.span", { x1: x(low), x2: x(high), y1: "50%", y2: "50%" }),
      value && h("circle", { cx: x(value), cy: "50%", r: weight ? 3 + Math.sqrt(weight) / 2 : 7 })),
    h("span.count", `${value ?? ""} [${low}, ${high}]`, weight && h("small", `${weight}%`)),
  ];
  const named = ({ finding }) => h("a", { href: `#findings/${encodeURIComponent(finding)}` }, finding);
  const [k] = rows.get("spread");
  return [
    h("div.forest",
      h("h5", said(outcome), h("small", `${ruled("outcomes", category)} · ${say(scale)}`)),
      members.map((one) => line(named(one), "one", ...rows.get(one.finding))),
      line(h("b", say("pooled")), "pooled", ...rows.get("pooled")),
      line(say("prediction"), "prediction", null, ...rows.get("prediction")),
      h("span"), h("svg.axis", { "aria-hidden": "true" }, h("text", { x: x(0), y: 12 }, "0")), h("small", say("sides"))),
    h("p.aside", say("spread", ...rows.get("spread")), english ? ". " : "。", say("forestNote"), k < 5 && say("fewStudies")),
    rows.has("without 0") && h("details", { open: printing }, h("summary", say("without")),
      h("div.forest", members.map((one, at) => line(named(one), "one", ...rows.get(`without ${at}`))))),
  ];
}

function tally(rows) {
  const most = Math.max(...[...rows.values()].flat());
  const ways = ["positive", "neutral", "negative"];
  const bar = (count, at) => h("span",
    h(`svg.${ways[at]}`, { "aria-hidden": "true" }, h("rect", { width: `${(100 * count) / most}%`, height: "100%" })), count);
  return [
    h("div.tally", h("span"), ways.map((way) => h("small", say(way))),
      [...rows].map(([category, counts]) => [h("span", ruled("outcomes", category)), counts.map(bar)])),
    h("p.aside", say("tallyNote")),
  ];
}

function flow(rows) {
  const line = (name, row = name) => h("p", h("span", say(name)), h("b", rows.get(row)));
  const parts = (group) => [...rows.keys()].filter((row) => row.startsWith(`${group}.`))
    .map((row) => line(row.slice(group.length + 1), row));
  const stages = [
    [[h("h5", say("identified")), parts("identified")], [h("h5", say("removed")), line("duplicates"), line("retracted")]],
    [line("screened"), [h("h5", say("excluded")), parts("excluded")]],
    [line("sought"), line("not_retrieved")],
    [[line("assessed"), line("supplied")], [h("h5", say("excluded")), parts("excluded_in_full")]],
    [line("counted", "included")],
  ];
  return [
    h("ol.flow", stages.map(([stage, lost]) => h("li", h("div", stage), lost && h("div.lost", lost)))),
    h("p.aside", say("flowNote", result.flow.searched_on)),
  ];
}
