// Search and filter the passages. Only the first few are drawn, however many fit.

const BATCH = 20;
const OUTCOMES = ["consensus", "arbitrated", "dismissed", "unresolved", "unselected"];

const FILTERS = {
  theme: {
    options: () => data.themes.map(({ theme }) => [theme, theme]),
    fits: (passage, theme) => passage.theme === theme,
  },
  book: {
    options() {
      const present = new Set([...leaves.values()].map((leaf) => leaf.book));
      return data.books.filter((book) => present.has(book.id)).map((book) => [book.id, book.title]);
    },
    fits: (passage, book) => leaves.get(passage.piece_id).book === book,
  },
  level: {
    options: () => worded("HIGH", "MEDIUM", "LOW"),
    fits: (passage, level) => passage.level === level,
  },
  status: {
    options: () => worded("final", ...OUTCOMES),
    fits: (passage, status) => (status === "final" ? passage.final : passage.outcome === status),
  },
  use: {
    options: () => (data.quoted ? worded("quoted", "unquoted") : []),
    fits: (passage, use) => quoted.has(passage.piece_id) === (use === "quoted"),
  },
  decision: {
    options: () => (decisions.size ? worded("undecided", "accept", "reject") : []),
    fits: (passage, ruling) => (rulingOn(passage) ?? "undecided") === ruling,
  },
};

/** What is asked for, what fits it, and the elements that show that. */
const browser = { asked: {}, found: [], terms: [], list: null, tally: null, more: null, box: null };

function worded(...keys) {
  return keys.map((key) => [key, say(key)]);
}

function showEvidence(asked) {
  browser.asked = asked;
  history.pushState(null, "", "#evidence");
  visit();
}

function evidence() {
  const ask = (name, value) => {
    browser.asked = { ...browser.asked, piece: null, [name]: value };
    history.replaceState(null, "", "#evidence");
    filter();
    keepPlace();
  };
  browser.box = h("input", {
    type: "search", value: browser.asked.words ?? "", placeholder: say("search"), "aria-label": say("search"),
    // Pinyin that is still being composed is not yet a search.
    oninput: (event) => event.isComposing || ask("words", event.target.value),
    oncompositionend: (event) => ask("words", event.target.value),
  });
  const menus = Object.entries(FILTERS).filter(([, { options }]) => options().length).map(([name, { options }]) =>
    h("label", h("span", say(name)),
      h("select", { name, onchange: (event) => ask(name, event.target.value) },
        [["", say("all")], ...options()].map(([value, label]) =>
          h("option", { value, selected: value === browser.asked[name] }, label)))));
  browser.tally = h("p.tally", { role: "status" });
  browser.list = h("div.cards");
  browser.more = h("button.more", { onclick: () => showMore(BATCH) });
  filter();
  return [
    h("div.toolbar", { role: "search" }, h("div.query", browser.box), h("div.menus", menus)),
    browser.tally, browser.list, browser.more,
  ];
}

function filter() {
  const { piece, words, ...chosen } = browser.asked;
  const terms = termsOf(words ?? "");
  const tests = Object.entries(chosen).filter(([, value]) => value);
  const found = data.cases.filter((passage) =>
    (!piece || passage.piece_id === piece)
    && tests.every(([name, value]) => FILTERS[name].fits(passage, value))
    && terms.every((term) => haystack(leaves.get(passage.piece_id)).includes(term)));
  list(found, terms, say("count", found.length, data.cases.length));
}

function list(found, terms, tally) {
  Object.assign(browser, { found, terms });
  const isNarrowed = Object.values(browser.asked).some(Boolean);
  fill(browser.tally, h("span", tally),
    isNarrowed && h("button.plain", { onclick: () => showEvidence({}) }, say("clear")));
  fill(browser.list, !found.length && h("p.empty", say("nothing")));
  showMore(Math.max(BATCH, history.state?.drawn ?? 0));
}

function showMore(count) {
  const drawn = browser.list.querySelectorAll(".card").length;
  for (const passage of browser.found.slice(drawn, drawn + count)) browser.list.append(card(passage, browser.terms));
  const left = browser.found.length - drawn - count;
  browser.more.hidden = left <= 0;
  browser.more.textContent = say("more", Math.min(BATCH, Math.max(0, left)));
}
