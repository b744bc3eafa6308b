// The views of a paper's report. The address names one: #evidence/PIECE_ID, #outline/FOOTNOTE, #claims/NUMBER.

const site = {
  views: { overview, evidence, timeline, outline, claims, ...(data.annex && { [data.annex.name]: annex }), graph },
  home: "overview",
  title: data.title ?? data.idea,
  subtitle: () => [say("report"), data.title && ` · ${data.idea}`],

  enter(view, detail) {
    if (view !== "evidence") return;
    browser.asked = history.state?.asked ?? (detail ? { piece: detail } : { ...browser.asked, piece: null });
  },
  place: (view) => view === "evidence" && { asked: browser.asked, drawn: browser.list.children.length },
  print: () => showMore(browser.found.length),
};

setTimeout(prepareSearch, 100);
