// A further view, of entries that each show the words that they were taken from.

if (data.annex) WORDS[data.annex.name] = data.annex.title;

function annex() {
  const { name, notices, listings } = data.annex;
  const worded = (words) => words[Number(english)];
  const entry = ({ id, heading, chips, text, related, excerpts, source }) =>
    h("div.finding", { id: id && `${name}-${id}`, lang: "zh-Hant" },
      h("p.links", id && h("code", id), h("b", heading),
        chips.map(({ label, warns }) => h(warns ? "span.chip.unresolved" : "span.chip", worded(label)))),
      text && h("p", text),
      related.length > 0 && h("p.links", say("related"), related.map((other) => h("a", { href: `#${name}/${other}` }, other))),
      excerpts.map(({ words, piece_ids: ids, remarks }) =>
        h("blockquote.exhibit", h("p.words", words), h("p.links", ids.map(passageLink), h("span.muted", remarks.join("，"))))),
      source && h("p.muted", source));
  return [
    notices.map((notice) => h("p.notice", worded(notice))),
    listings.map(({ title, entries }) => panel(worded(title), entries.map(entry))),
  ];
}
