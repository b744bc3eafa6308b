// The data of pipeline/paper/view.py, with the indexes that the views need.

const leaves = new Map(data.leaves.map((leaf) => [leaf.id, leaf]));
const books = new Map(data.books.map((book) => [book.id, book]));
const quoted = new Set(data.quoted);
const counterEvidence = new Set((data.claims?.claims ?? [])
  .flatMap((claim) => claim.sources).filter((source) => source.origin === "skeptic").flatMap((source) => source.piece_ids));
const players = Object.assign({}, ...data.graph.map((step) => step.models));
const footnotesOn = groupBy(
  (data.footnotes ?? []).flatMap((note) => note.piece_ids.map((id) => [id, note.number])),
  ([id]) => id,
);

const pairOf = (entry) => `${entry.piece_id} ${entry.theme}`;
const decisions = new Map(data.decisions.map((entry) => [pairOf(entry), entry]));
const rulingOn = (passage) => decisions.get(pairOf(passage))?.decision ?? null;

function placeOf(leaf) {
  return [leaf.position, leaf.pages].filter(Boolean).join("，");
}

function passageLink(id) {
  const leaf = leaves.get(id);
  const label = leaf ? `《${leaf.title}》${placeOf(leaf)}` : id;
  return h("a.source", { href: `#evidence/${encodeURIComponent(id)}`, lang: "zh-Hant" }, label);
}
