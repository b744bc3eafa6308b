// The steps of the build, drawn by their dependencies and listed with their hashes.

function graph() {
  const filesOf = (step) => [...Object.keys(step.outputs), `_processed_data/receipts/${step.stage}.json`];
  const makerOf = new Map(data.graph.flatMap((step) => filesOf(step).map((file) => [file, step])));
  const needs = new Map(data.graph.map((step) =>
    [step, [...new Set(step.inputs.map((file) => makerOf.get(file)).filter(Boolean))]]));
  return h("div.build",
    panel(say("dependencies"), diagram(needs), h("p.aside", say("legend"))),
    panel(say("steps"), data.graph.map((step) => stepEntry(step, needs.get(step), makerOf))));
}

function stepName(step) {
  return (!english && STEPS[step.stage]) || step.stage.replace("decide_", "").replaceAll("_", " ");
}

function stepEntry(step, needed, makerOf) {
  const short = (file) => file.replace("_processed_data/", "");
  const own = step.inputs.filter((file) => !makerOf.has(file));
  const sources = [...needed.map(stepName), ...own];
  const models = Object.entries(step.models).map(([role, model]) => `${role}: ${model ?? "offline"}`);
  return h("div.step", { id: `step-${step.stage}` },
    h("h3", stepName(step), models.map((model) => h("span.chip", model))),
    sources.length > 0 && h("p.aside", say("from", sources.join(", "))),
    Object.entries(step.outputs).map(([file, made]) =>
      h("p.file", h("span", short(file), made.edited && h("span.chip.accept", say("edited"))), h("code", made.sha256))));
}

/** Each step stands one row below the last that it needs. An edge that others imply is left out. */
function diagram(needs) {
  const [rowHeight, boxWidth, boxHeight] = [46, 118, 26];
  const above = new Map();
  const depth = new Map();
  for (const [step, needed] of needs) {
    above.set(step, new Set(needed.flatMap((other) => [other, ...(above.get(other) ?? [])])));
    depth.set(step, Math.max(-1, ...needed.map((other) => depth.get(other) ?? 0)) + 1);
  }
  const rows = groupBy(data.graph, (step) => depth.get(step));
  const width = Math.max(3, ...[...rows.values()].map((row) => row.length)) * (boxWidth + 8);
  const centre = (step) => {
    const row = rows.get(depth.get(step));
    return [width / 2 + (row.indexOf(step) - (row.length - 1) / 2) * (boxWidth + 8), depth.get(step) * rowHeight + 16];
  };
  const edges = [...needs].flatMap(([step, needed]) => needed
    .filter((other) => !needed.some((third) => above.get(third).has(other)))
    .map((other) => {
      const [[x1, y1], [x2, y2]] = [centre(other), centre(step)];
      const swing = depth.get(step) - depth.get(other) > 1 ? (x1 < width / 2 ? -1 : 1) * boxWidth * 0.7 : 0;
      const middle = (y1 + y2) / 2;
      return h("path", { d: `M${x1},${y1} C${x1 + swing},${middle} ${x2 + swing},${middle} ${x2},${y2}` });
    }));
  const boxes = data.graph.map((step) => {
    const [x, y] = centre(step);
    const onclick = () => document.getElementById(`step-${step.stage}`).scrollIntoView({ block: "center" });
    return h(Object.keys(step.models).length ? "g.asks" : "g", { onclick },
      h("rect", { x: x - boxWidth / 2, y: y - boxHeight / 2, width: boxWidth, height: boxHeight, rx: 5 }),
      h("text", { x, y: y + 4 }, stepName(step)));
  });
  const viewBox = `0 0 ${width} ${rows.size * rowHeight - 12}`;
  return h("svg.diagram", { viewBox, role: "img", "aria-label": say("dependencies") }, edges, boxes);
}
