// The book itself, beside any screen. What is selected in it can be cited, quoted or given its speaker.

import { signal } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import { type Asks, call } from "./api";
import { announce, Await, Button, Form, refresh, useCall, useLoading } from "./loading";
import { copy, Line, Menu, Pager, placeOf, SearchBox, Source, Tick } from "./parts";
import { choose, closeReader, place } from "./place";
import { flush, post } from "./saving";
import { Hits } from "./screens/search";
import type { Leaf, Opening, Selection } from "./types";
import { yearName } from "./words";

/** Set while the paper's text is open: it puts a quotation where the cursor is. */
export const insertion = signal<((markdown: string, asBlock: boolean) => void) | null>(null);

type Selected = Selection & { words: string; ids: string[] };

export function Reader() {
  const { read, mark = "", find } = place.value.options;
  if (!read && !find) return null;
  return (
    <aside class="reader" aria-label="原书">
      <header class="row">
        {read && find ? (
          <button class="plain" onClick={() => choose({ read: undefined, mark: undefined })}>
            ← 检索结果
          </button>
        ) : (
          <b>原书</b>
        )}
        <span class="grow" />
        <button onClick={closeReader}>关闭</button>
      </header>
      {read ? <Book key={read + mark} id={read} words={mark} /> : <Finder key={find} words={find?.trim() ?? ""} />}
    </aside>
  );
}

function Finder({ words }: { words: string }) {
  const [page, setPage] = useState(1);
  const asked = { words, project: place.value.project };
  const found = useLoading(async () => (words ? call("find_words", { asked, page }) : null), page);
  return (
    <div class="leaves stack">
      <SearchBox name="find" focus={!words} example="输入要引用的几个字，不分繁简" />
      <Await of={found} busy="正在检索……">
        {(found) =>
          found ? (
            <>
              <Hits found={found} />
              <Pager of={found.hits} turn={setPage} />
            </>
          ) : (
            <p class="hint">先找到原文，打开它，再选中要引用的文字。也可以点正文里的任何一个注号，从那一页选起。</p>
          )
        }
      </Await>
    </div>
  );
}

function Book({ id, words }: { id: string; words: string }) {
  const project = place.value.project || null;
  const opening = useCall("read", { project, piece_id: id, words });
  return <Await of={opening}>{(first) => <Leaves project={project} id={id} first={first} />}</Await>;
}

function Leaves({ project, id, first }: { project: string | null; id: string; first: Opening }) {
  const [{ leaves, earlier, later }, setShown] = useState(first);
  const [selected, setSelected] = useState<Selected | null>(null);
  const box = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const sought = box.current?.querySelector("mark") ?? box.current?.querySelector(".opened");
    if (box.current && sought instanceof HTMLElement) box.current.scrollTop = sought.offsetTop - 160;
    // A selection is kept while the person fills in the form below it.
    const follow = () => {
      const { anchorNode } = getSelection() ?? {};
      if (box.current?.contains(anchorNode ?? null)) setSelected(selectionIn(box.current));
    };
    document.addEventListener("selectionchange", follow);
    return () => document.removeEventListener("selectionchange", follow);
  }, []);

  async function readOn(from: string) {
    const more = await call("read", { project, piece_id: from, words: "" });
    const added = more.leaves.filter((leaf) => !leaves.some((shown) => shown.id === leaf.id));
    setShown((shown) =>
      from === later
        ? { ...shown, leaves: [...leaves, ...added], later: more.later }
        : { ...shown, leaves: [...added, ...leaves], earlier: more.earlier },
    );
  }

  const leaf = leaves.find((one) => one.id === (selected?.first ?? id));
  return (
    <>
      <div class="leaves stack" ref={box}>
        {earlier && <Button act={() => readOn(earlier)}>往前读</Button>}
        {leaves.map((one) => (
          <section key={one.id} class={one.id === id ? "opened" : ""}>
            <h4 lang="zh-Hant">{placeOf(one)}</h4>
            <Source {...one} marked={first.marked[one.id]} />
          </section>
        ))}
        {later && <Button act={() => readOn(later)}>往后读</Button>}
      </div>
      {leaf && <Tools key={leaf.id} project={project} leaf={leaf} selected={selected} marked={first.marked[leaf.id]} />}
    </>
  );
}

function selectionIn(box: HTMLElement): Selected | null {
  const range = getSelection()?.getRangeAt(0);
  const parts = [...box.querySelectorAll<HTMLElement>("[data-leaf]")].flatMap((element) => {
    if (!range?.intersectsNode(element)) return [];
    const upTo = (node: Node, offset: number, otherwise: number) => {
      if (!element.contains(node)) return otherwise;
      const before = new Range();
      before.setStart(element, 0);
      before.setEnd(node, offset);
      return [...before.toString()].length;
    };
    const characters = [...element.textContent];
    const start = upTo(range.startContainer, range.startOffset, 0);
    const stop = upTo(range.endContainer, range.endOffset, characters.length);
    return start < stop ? [{ id: element.dataset.leaf ?? "", start, stop, words: characters.slice(start, stop) }] : [];
  });
  const [head, tail] = [parts[0], parts.at(-1)];
  if (!head || !tail) return null;
  const words = parts.flatMap((part) => part.words).join("");
  return { first: head.id, start: head.start, last: tail.id, stop: tail.stop, words, ids: parts.map(({ id }) => id) };
}

function Tools(props: { project: string | null; leaf: Leaf; selected: Selected | null; marked?: [number, number] }) {
  const { project, leaf, selected, marked: [start, stop] = [0, Infinity] } = props;
  const { words, ids, ...selection } = selected ?? {
    ...{ first: leaf.id, start: Math.max(0, start), last: leaf.id, stop: Math.min(stop, [...leaf.text].length) },
    ...{ words: "", ids: [leaf.id] },
  };
  const themes = useLoading(async () => {
    await flush();
    return project ? call("themes_of", { project, piece_id: leaf.id }) : {};
  }, leaf.id).value;
  const insert = insertion.value;

  async function cite() {
    const citation = await call("citation", { project, selection });
    await copy(words ? `「${words}」（${citation.replace(/[。.]$/, "")}）` : citation);
  }

  async function quote(as_block: boolean) {
    if (project) insert?.(await call("quote", { project, selection, as_block }), as_block);
    announce("已插入正文。");
    if (innerWidth < 1100) closeReader();
  }

  return (
    <footer class="stack">
      <p class="hint clipped">{words ? `已选：${words}` : "选中文字，即可引用。"}</p>
      <p class="row">
        {insert && (
          <>
            <Button look="primary" disabled={!words} act={() => quote(false)}>
              插入句中
            </Button>
            <Button disabled={!words} act={() => quote(true)}>
              插入为独立引文
            </Button>
          </>
        )}
        <Button act={cite}>{words ? "复制引文和出处" : "复制出处"}</Button>
      </p>
      {project && themes && Object.keys(themes).length > 0 && (
        <>
          <Filing key={JSON.stringify(themes)} project={project} leaf={leaf} themes={themes} />
          <Voice project={project} ids={ids} words={words} />
        </>
      )}
    </footer>
  );
}

function Filing({ project, leaf, themes }: { project: string; leaf: Leaf; themes: Record<string, boolean> }) {
  const [kept, setKept] = useState(themes);
  function file(theme: string, isKept: boolean) {
    setKept({ ...kept, [theme]: isKept });
    post("decide", { project, piece_id: leaf.id, decisions: { [theme]: isKept ? "accept" : "reject" } }, refresh);
  }
  return (
    <p class="row">
      <small>把{/\d/.test(leaf.pages) ? leaf.pages : "这一段"}收入主题：</small>
      {Object.entries(kept).map(([theme, isKept]) => (
        <Tick label={theme} value={isKept} set={(value) => file(theme, value)} />
      ))}
    </p>
  );
}

type Kind = Asks<"correct_voice">["kind"];
const KINDS: [Kind, string][] = [
  ["memorial", "奏议"],
  ["edict", "诏令"],
  ["letter", "书信"],
  ["inscription", "碑记"],
  ["regulation", "条法"],
  ["essay", "文章"],
  ["comment", "按语"],
  ["none", "不是抄录的文书，是本书的叙述"],
];

function Voice({ project, ids, words }: { project: string; ids: string[]; words: string }) {
  const [kind, setKind] = useState<Kind>("memorial");
  const [author, setAuthor] = useState("");
  const [date, setDate] = useState("");
  async function save() {
    const years = await call("correct_voice", { project, piece_ids: ids, words, kind, author, date });
    const readings = years.map((span) => [...new Set(span)].map(yearName).join("至")).join("或");
    const dated = readings ? `年代读作：${readings}。` : "这个年代换算不出，编年里不会用它；可加上公元年再存一次。";
    announce(`已保存。${date.trim() && dated}下次生成后，编年和脚注会照此改正。`);
  }
  return (
    <details>
      <summary>改正说话人和年代</summary>
      {words ? (
        <Form class="grid" submit="保存" act={save}>
          <Menu label="所选文字是" value={kind} set={setKind} options={KINDS} />
          <Line label="说话人" value={author} set={setAuthor} example="朱熹" />
          <Line label="年代" value={date} set={setDate} example="淳熙八年" />
        </Form>
      ) : (
        <p class="hint">请先在上面选中这个人说的整段话。</p>
      )}
    </details>
  );
}
