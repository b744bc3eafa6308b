// One passage as a card: its text, its neighbours, each opinion of it, and its citation.

function card(passage, terms) {
  const leaf = leaves.get(passage.piece_id);
  const book = books.get(leaf.book);
  return h(passage.final ? "article.card" : "article.card.outside", { "data-piece": leaf.id },
    h("header",
      h("h3", { lang: "zh-Hant" }, `《${leaf.title}》`, h("span", placeOf(leaf))),
      h("p.byline", { lang: "zh-Hant" }, book.dynasty && `〔${book.dynasty}〕`, book.authors, book.authors && " · ", leaf.edition),
      chips(passage)),
    sourceText(leaf, terms),
    (leaf.before || leaf.after) && neighbours(leaf, terms),
    opinions(passage),
    h("footer",
      h("span.citation", leaf.citation),
      h("span.actions",
        h("button.plain", { onclick: (event) => copy(leaf.citation, event.target) }, say("copy")),
        leaf.url && h("a", { href: leaf.url, target: "_blank", rel: "noreferrer" }, "Kanripo ↗"),
        (footnotesOn.get(leaf.id) ?? []).map(([, n]) => h("a", { href: `#outline/${n}` }, say("inFootnotes", n)))),
      h("code", leaf.id)));
}

function chips(passage) {
  const ruling = rulingOn(passage);
  return h("p.chips",
    h("span.chip.theme", passage.theme),
    passage.level && h("span.chip", say("levelOf", say(passage.level))),
    h(`span.chip.${passage.outcome}`, say(passage.outcome)),
    ruling && h(`span.chip.${ruling}`, say(ruling)),
    !ruling && !passage.final && ["consensus", "arbitrated"].includes(passage.outcome) && h("span.chip", say("outside")),
    leaves.get(passage.piece_id).sheet && h("span.chip.unresolved", say("byOcr")),
    counterEvidence.has(passage.piece_id) && h("span.chip.contradicts", say("counter")),
    quoted.has(passage.piece_id) && h("span.chip.quoted", say("quoted")));
}

function opinions(passage) {
  const note = decisions.get(pairOf(passage))?.note;
  return h("dl.opinions",
    Object.entries(passage.opinions).map(([role, said]) =>
      [h("dt", say(role), h("small", players[role] ?? say("lexical"))), h("dd", opinion(said))]),
    note && [h("dt", say("person")), h("dd", note)]);
}

function opinion(said) {
  if (said.cause) return [h("b.unresolved", say(said.cause)), said.detail];
  return said.is_relevant
    ? [h("b", said.relevance_level ? say(said.relevance_level) : "✓"), said.reason]
    : h("span.muted", say("irrelevant"));
}

/** With its notes in small type, the words searched for marked, and what OCR is unsure of underlined. */
function sourceText(leaf, terms) {
  const matched = matchedOffsets(leaf, terms);
  const runs = [];
  [...leaf.text].forEach((character, offset) => {
    const [noted, marked] = [isNoted(leaf, offset), matched.has(offset)];
    const last = runs.at(-1);
    const doubted = leaf.uncertain?.some(([start, end]) => start <= offset && offset < end);
    if (last?.noted === noted && last.marked === marked && last.doubted === doubted) last.text += character;
    else runs.push({ noted, marked, doubted, text: character });
  });
  return h("p.text", { lang: "zh-Hant" }, runs.map(({ noted, marked, doubted, text }) => {
    const found = marked ? h("mark", text) : text;
    const words = doubted ? h("u", { title: say("uncertain") }, found) : found;
    return noted ? h("small", words) : words;
  }));
}

function neighbours(leaf, terms) {
  const sides = ["before", "after"].filter((side) => leaf[side]);
  const pages = h("div");
  const ontoggle = () => fill(pages, sides.map((side) => [h("span.side", say(side)), sourceText(leaf[side], terms)]));
  return h("details.neighbours", { ontoggle }, h("summary", say("context")), pages);
}

async function copy(text, button) {
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = say("copied");
    setTimeout(() => (button.textContent = say("copy")), 1500);
  } catch {
    // Where the clipboard is closed to a page, the person can still press Ctrl-C.
    getSelection().selectAllChildren(button.closest("footer").querySelector(".citation"));
  }
}
