// The paper's text. A citation is shown as its note's number, and opens its page.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { search, searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, WidgetType } from "@codemirror/view";
import { useEffect, useRef } from "preact/hooks";
import { call, translate } from "../api";
import { forgetEnding } from "../jobs";
import { announce, Button, outcome, refresh, useLoading } from "../loading";
import { choose, openPage } from "../place";
import { insertion } from "../reader";
import { type Counts, Edit, saveAll } from "../saving";
import type { Apparatus } from "../types";
import { count } from "../words";

const CITATION = /(?:「([^「」]*)」[。，；！？]? ?)?(\[@(?:[^\]{\n]|\{(?:[^}\\\n]|\\.)*\})*\])/g;
const SEARCHING = { Find: "查找", Replace: "替换为", next: "下一个", previous: "上一个", all: "全选", replace: "替换" };
const PHRASES = {
  ...SEARCHING,
  "replace all": "全部替换",
  "match case": "分大小写",
  regexp: "正则",
  "by word": "整词",
};

class NoteMark extends WidgetType {
  constructor(
    readonly number: number,
    readonly label: string,
    readonly id: string | undefined,
    readonly words: string,
  ) {
    super();
  }

  eq(other: NoteMark) {
    return JSON.stringify(this) === JSON.stringify(other);
  }

  toDOM(view: EditorView) {
    const mark = Object.assign(document.createElement("button"), { className: "note-mark", title: this.label });
    mark.textContent = String(this.number);
    mark.onclick = () => {
      if (!this.id) return announce(this.label);
      openPage(this.id, this.words);
      const effects = EditorView.scrollIntoView(view.posAtDOM(mark), { yMargin: 100 });
      setTimeout(() => view.dispatch({ effects }), 100); // the text is narrower beside the book
    };
    return mark;
  }
}

/** What is dressed in the text, and those parts of it that the cursor steps over. */
function dressing(state: EditorState, apparatus?: Apparatus): { all: DecorationSet; whole: DecorationSet } {
  const [looks, whole]: [Range<Decoration>[], Range<Decoration>[]] = [[], []];
  const faulty = new Set(Object.keys(apparatus?.faulty ?? {}).flatMap((block) => block.split("\n")));
  let number = 0;
  for (let at = 1; at <= state.doc.lines; at++) {
    const { from, text } = state.doc.line(at);
    const [sign = ""] = /^(#+|>) /.exec(text) ?? [];
    const look = [
      sign[0] === "#" && "heading",
      sign[0] === ">" && "block",
      !text && "gap",
      faulty.has(text) && "faulty",
    ];
    if (look.some(Boolean)) looks.push(Decoration.line({ class: look.filter(Boolean).join(" ") }).range(from));
    if (sign) looks.push(Decoration.mark({ class: "sign" }).range(from, from + sign.length));
    for (const { 0: all, 1: quoted, 2: citation = "", index } of text.matchAll(CITATION)) {
      const [start, end] = [from + index, from + index + all.length];
      const keys = [...citation.matchAll(/@([^\s;；,，\]]+)/g)].map(([, key = ""]) => key);
      const words = quoted ?? /\{(.*?)\}/.exec(citation)?.[1] ?? (sign[0] === ">" ? text.slice(2, index) : "");
      const label = keys.map((key) => apparatus?.sources[key]?.label ?? key).join("\n");
      const page = keys.find((key) => /^(pb|doc):/.test(key));
      const widget = new NoteMark(++number, label, page, words.replace(/\\(.)/g, "$1"));
      if (quoted) looks.push(Decoration.mark({ class: "quoted" }).range(start, start + quoted.length + 2));
      whole.push(Decoration.replace({ widget }).range(end - citation.length, end));
    }
  }
  return { all: Decoration.set([...looks, ...whole], true), whole: Decoration.set(whole) };
}

const fromOutside = Annotation.define<true>();
const informed = StateEffect.define<Apparatus | undefined>();
const dressed = StateField.define<ReturnType<typeof dressing> & { apparatus?: Apparatus }>({
  create: (state) => dressing(state),
  update(old, change) {
    const apparatus = change.effects.find((effect) => effect.is(informed))?.value ?? old.apparatus;
    return change.docChanged || apparatus !== old.apparatus ? { ...dressing(change.state, apparatus), apparatus } : old;
  },
  provide: (field) => [
    EditorView.decorations.from(field, ({ all }) => all),
    EditorView.atomicRanges.of((view) => view.state.field(field).whole),
  ],
});

export function Text({ project }: { project: string }) {
  return (
    <Edit file="text" project={project}>
      {(text, change, counts) => <Editor project={project} text={text} change={change} {...counts} />}
    </Edit>
  );
}

function Editor(props: { project: string; text: string; change: (text: string) => void } & Counts) {
  const { project, text } = props;
  const apparatus = useLoading(() => call("apparatus", { project }), [props.saves, props.arrivals]).value;
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView | null>(null);

  useEffect(() => {
    const view = (editor.current = new EditorView({
      parent: parent.current as HTMLElement,
      doc: text,
      extensions: [
        dressed,
        history(),
        search({ top: true }),
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
        EditorState.phrases.of(PHRASES),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "正文" }),
        EditorView.updateListener.of(({ transactions, state }) => {
          if (transactions.some((one) => one.docChanged && !one.annotation(fromOutside)))
            props.change(state.doc.toString());
        }),
      ],
    }));
    insertion.value = (markdown, asBlock) => {
      const { head } = view.state.selection.main;
      const from = asBlock ? view.state.doc.lineAt(head).to : head;
      const insert = asBlock ? `\n\n${markdown}` : markdown;
      view.dispatch({ changes: { from, insert }, selection: { anchor: from + insert.length }, scrollIntoView: true });
      view.focus();
    };
    return () => ((insertion.value = null), view.destroy());
  }, []);

  useEffect(() => {
    const view = editor.current;
    if (!view || view.state.doc.toString() === text) return;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text }, annotations: fromOutside.of(true) });
  }, [props.arrivals]);
  useEffect(() => editor.current?.dispatch({ effects: informed.of(apparatus) }), [apparatus]);

  const faults = Object.entries(apparatus?.faulty ?? {});
  const shown = useRef(0);
  async function showNextFault() {
    const [block = "", fault = ""] = faults[shown.current++ % faults.length] ?? [];
    const anchor = text.indexOf(block);
    if (anchor >= 0) editor.current?.dispatch({ effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    outcome.value = (await translate([fault]))[0] ?? null;
  }

  return (
    <>
      <p class="row pinned">
        <button onClick={() => choose({ find: " ", read: undefined })}>插入引文</button>
        <small class="grow">
          约 {count(text.replace(CITATION, "$1").replace(/\s/g, "").length)} 字。点注号看原书。行首加 # 是标题，加 &gt;
          是独立引文。
        </small>
        {faults.length > 0 && (
          <span class="reject">
            <Button act={showNextFault}>{faults.length} 段的引文有问题，点此查看</Button>
          </span>
        )}
      </p>
      {apparatus?.has_newer && <NewerText project={project} />}
      <div class="panel manuscript" ref={parent} />
    </>
  );
}

export function NewerText({ project }: { project: string }) {
  async function take() {
    await saveAll();
    const { changes, conflicts } = await call("merge", { project, file: null });
    const next = conflicts.length
      ? "正文里标着【冲突】的地方，请各留一方。"
      : "再生成一次，就能在“版本”里看到改了什么。";
    forgetEnding();
    announce(`并入了 ${changes} 处。${next}`);
    refresh();
  }
  return (
    <p class="notice row">
      <span class="grow">
        你改过正文，所以程序没有动它：大纲、史料的改动还没进入正文和 Word 稿。并入时，你写的文字都会保留。
      </span>
      <Button look="primary" act={take}>
        并入新生成的部分
      </Button>
    </p>
  );
}
