// Judging the evidence. A decision shows at once, and nothing on a card moves when it does.

import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { call, download } from "../api";
import { announce, Await, Button, useCall, useLoading } from "../loading";
import { Filter, pageAsked, PageLink, Pager, placeOf, SearchBox, Source, Tick } from "../parts";
import { choose, openPage, place, to } from "../place";
import { flush, post, typing } from "../saving";
import type { Judged, Judging, UnderTheme, Wanted } from "../types";
import { count } from "../words";

type Decisions = Record<string, UnderTheme["decision"]>;

const STATES: [string, string][] = [
  ["kept", "在总库中"],
  ["undecided", "我还没审"],
  ["accept", "我收入的"],
  ["reject", "我剔除的"],
  ["unresolved", "模型未决"],
  ["dismissed", "模型否决"],
  ["quoted", "正文已引"],
  ["orphaned", "已剔除而正文还引着"],
  ["unquoted", "收入而未引"],
];
const OUTCOMES = {
  consensus: "初筛一致",
  arbitrated: "仲裁通过",
  dismissed: "仲裁否决",
  unresolved: "未决",
  unselected: "模型未选",
};
const LEVELS = { HIGH: "，相关度高", MEDIUM: "，相关度中", LOW: "，相关度低" };
const KEYS = "J／K 下一条、上一条　A 收入　R 剔除　U 改回未审　Z 撤销　N 批注　O 看原书";
const IDLE = 1500;

const isKept = (one: UnderTheme) => one.decision === "accept" || (one.is_found && !one.decision);

/** Accepting holds for the themes that it is found under, and the other two for the whole page. */
function ofWholePage(themes: UnderTheme[], decision: UnderTheme["decision"]): Decisions {
  const chosen = place.value.options.theme;
  const found = themes.filter((one) => (chosen ? one.theme === chosen : one.is_found || isKept(one)));
  const meant = decision !== "accept" ? themes : found.length ? found : themes.slice(0, 1);
  return Object.fromEntries(meant.map((one) => [one.theme, decision]));
}

export function Evidence({ project }: { project: string }) {
  const { words, theme, book, state, missed } = place.value.options;
  const wanted = { words, theme, book, state } as Wanted;
  const decided = useMemo(() => new Set<string>(), [JSON.stringify(wanted)]);
  const page = pageAsked();
  const judging = useLoading(async () => {
    await flush();
    return missed
      ? call("missed", { project, theme: theme ?? "" })
      : call("evidence", { project, wanted: { ...wanted, also: [...decided] }, page });
  }, [wanted, page, missed]);
  const { themes = [], books = [] } = judging.value ?? {};
  return (
    <>
      {!missed && <SearchBox name="words" example="在已筛出的史料里找，不分繁简异体" />}
      <div class="grid">
        <Filter name="theme" label="主题" options={themes.map((name) => [name, name])} />
        {!missed && <Filter name="book" label="书" options={books} />}
        {!missed && <Filter name="state" label="状态" options={STATES} />}
      </div>
      <Await of={judging}>
        {(judging) => (
          <>
            <p class="row">
              <span class="grow hint">
                {missed
                  ? "最可能漏掉的页。审定几条后再查，会照你的取舍重排。"
                  : `${count(judging.pages.total)} 页。文稿只用“总库”里的史料。模型已筛过一遍，你可以确认或推翻，不必条条都审。`}
              </span>
              {missed && <button onClick={() => choose({ missed: undefined })}>回到史料</button>}
              <button onClick={() => choose({ missed: String(Number(missed ?? 0) + 1) })}>
                {missed ? "再查" : "查漏"}
              </button>
              {!missed && (
                <Button act={() => flush().then(() => download("export_evidence", { project, wanted }))}>
                  导出 Excel
                </Button>
              )}
            </p>
            {!judging.pages.total && (
              <p class="empty">
                没有符合条件的史料。
                {words && <a href={to("search", { words })}>到全部藏书里找“{words.slice(0, 20)}”</a>}
              </p>
            )}
            <Cards project={project} judging={judging} decided={decided} />
            <Pager of={judging.pages} />
          </>
        )}
      </Await>
    </>
  );
}

function Cards({ project, judging, decided }: { project: string; judging: Judging; decided: Set<string> }) {
  const { items, page, pages } = judging.pages;
  const made = useMemo(() => new Map<string, Decisions>(), [judging]);
  const [history, setHistory] = useState<[id: string, was: Decisions][]>([]);
  const [current, setCurrent] = useState(0);
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => setCurrent(0), [items[0]?.leaf.id]);

  const themesOf = ({ leaf, themes }: Judged) =>
    themes.map((one) => {
      const decision = made.get(leaf.id)?.[one.theme];
      return decision === undefined ? one : { ...one, decision };
    });

  function record(id: string, decisions: Decisions) {
    made.set(id, { ...made.get(id), ...decisions });
    decided.add(id);
    post("decide", { project, piece_id: id, decisions });
  }

  /** To decide the same again changes nothing, so a double tap is harmless. */
  function decide(item: Judged, decisions: Decisions) {
    const changed = themesOf(item).filter((one) => one.theme in decisions && decisions[one.theme] !== one.decision);
    if (!changed.length) return;
    record(item.leaf.id, decisions);
    if (item.is_quoted && !themesOf(item).some(isKept)) announce("正文引用了这一页。下次生成时，引用它的段落要改写。");
    setHistory((old) => [...old, [item.leaf.id, Object.fromEntries(changed.map((one) => [one.theme, one.decision]))]]);
  }

  function undo() {
    const [id, was] = history.at(-1) ?? [];
    if (!id || !was) return;
    record(id, was);
    setHistory(history.slice(0, -1));
    const at = items.findIndex((item) => item.leaf.id === id);
    if (at >= 0) moveTo(at);
    announce("已撤销上一次审定。");
  }

  function moveTo(at: number) {
    if (at >= items.length && page < pages) choose({ page: String(page + 1) });
    const card = list.current?.children[at];
    if (!card) return;
    setCurrent(at);
    card.scrollIntoView({ block: "center" });
  }

  const onKey = useRef<(event: KeyboardEvent) => void>(() => {});
  onKey.current = (event) => {
    const item = items[current];
    const isTyping = (event.target as Element).matches("input:not([type=checkbox]), textarea, select");
    if (!item || isTyping || event.altKey || ((event.ctrlKey || event.metaKey) && event.code !== "KeyZ")) return;
    const rule = (decision: UnderTheme["decision"]) => () => {
      if (event.repeat) return;
      decide(item, ofWholePage(themesOf(item), decision));
      if (decision) moveTo(current + 1);
    };
    // By the key's place, since an input method changes what it types.
    const action = {
      KeyJ: () => moveTo(current + 1),
      KeyK: () => moveTo(current - 1),
      KeyA: rule("accept"),
      KeyR: rule("reject"),
      KeyU: rule(null),
      KeyZ: undo,
      KeyN: () => list.current?.children[current]?.querySelector<HTMLElement>(".note")?.focus(),
      KeyO: () => openPage(item.leaf.id),
    }[event.code];
    if (!action) return;
    event.preventDefault();
    action();
  };
  useEffect(() => {
    const listen = (event: KeyboardEvent) => onKey.current(event);
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, []);

  return (
    <>
      <p class="row pinned keys">
        <small class="grow">{KEYS}</small>
        <button disabled={!history.length} onClick={undo}>
          撤销
        </button>
      </p>
      <div class="stack" ref={list}>
        {items.map((item, at) => (
          <article
            key={item.leaf.id}
            class={`panel stack card ${at === current ? "current" : ""}`}
            data-piece={item.leaf.id}
            onPointerDown={() => setCurrent(at)}
          >
            <Card project={project} item={item} themes={themesOf(item)} decide={(some) => decide(item, some)} />
          </article>
        ))}
      </div>
    </>
  );
}

function Card(props: { project: string; item: Judged; themes: UnderTheme[]; decide: (decisions: Decisions) => void }) {
  const { item, themes, decide } = props;
  const isIn = themes.some(isKept);
  const ruling = themes.some((one) => one.decision === "accept")
    ? "accept"
    : !isIn && themes.some((one) => one.decision) && "reject";
  const press = (decision: "accept" | "reject", label: string) => (
    <button class={decision} aria-pressed={ruling === decision} onClick={() => decide(ofWholePage(themes, decision))}>
      {label}
    </button>
  );
  return (
    <>
      <header class="row">
        <h3 class="grow">
          <PageLink id={item.leaf.id}>{placeOf(item.leaf)}</PageLink> <small>{item.leaf.dynasty}</small>
        </h3>
        {item.is_quoted && <span class="chip">正文已引</span>}
        {item.leaf.sheet && <a href={to("scans", { image: item.leaf.sheet })}>对照图像</a>}
        <span class={`chip standing ${isIn ? "exact" : ""}`}>{isIn ? "在总库中" : "不在总库"}</span>
      </header>
      <Source {...item.leaf} />
      {themes.map((one) => (
        <p class="opinion">
          <Tick label={one.theme} value={isKept(one)} set={(is) => decide({ [one.theme]: is ? "accept" : "reject" })} />
          <small>
            {OUTCOMES[one.outcome]}
            {one.level && LEVELS[one.level]}。{one.reasons[0]}
          </small>
        </p>
      ))}
      <p class="row controls">
        {press("accept", "收入")}
        {press("reject", "剔除")}
        <button disabled={!themes.some((one) => one.decision)} onClick={() => decide(ofWholePage(themes, null))}>
          改回未审
        </button>
        <Note project={props.project} id={item.leaf.id} theme={themes[0]?.theme ?? ""} saved={item.note} />
      </p>
    </>
  );
}

function Note({ project, id, theme, saved }: { project: string; id: string; theme: string; saved: string }) {
  const box = useRef<HTMLInputElement>(null);
  const state = useRef({ sent: saved, atFocus: saved, timer: 0 }).current;

  function show(text: string) {
    if (box.current && !state.timer && box.current.value === state.sent) box.current.value = state.sent = text;
  }

  function send(now: string) {
    if (state.timer) typing.value -= 1;
    clearTimeout(state.timer);
    state.timer = 0;
    if (now === state.sent) return;
    // What comes back holds another tab's note too, if there was one.
    post("annotate", { project, piece_id: id, theme, was: state.sent, now }, (whole) => {
      if (state.sent === now && whole !== now.trim()) show(whole);
    });
    state.sent = now;
  }

  useEffect(() => show(saved), [saved]);
  useEffect(() => {
    const input = box.current as HTMLInputElement;
    const leave = () => send(input.value);
    addEventListener("pagehide", leave);
    return () => (removeEventListener("pagehide", leave), leave());
  }, []);

  return (
    <input
      ref={box}
      class="note grow"
      aria-label="批注"
      placeholder="批注：不印在文稿里，拟大纲的模型看得到"
      maxLength={2000}
      defaultValue={saved}
      onFocus={(event) => (state.atFocus = event.currentTarget.value)}
      onBlur={(event) => send(event.currentTarget.value)}
      onInput={({ currentTarget: input, isComposing }) => {
        if (!state.timer) typing.value += 1;
        clearTimeout(state.timer);
        state.timer = setTimeout(() => send(input.value), isComposing ? 10 * IDLE : IDLE);
      }}
      onKeyDown={({ key, isComposing, currentTarget: input }) => {
        if (isComposing || !["Enter", "Escape"].includes(key)) return;
        if (key === "Escape") input.value = state.atFocus;
        input.blur();
      }}
    />
  );
}

export function Timeline({ project }: { project: string }) {
  return (
    <Await of={useCall("timeline", { project, page: pageAsked() })}>
      {(entries) => (
        <>
          <p class="hint">年代取自书中的系年，由程序换算。有错的，打开原书，选中那段话改正。</p>
          {!entries.total && <p class="empty">总库里还没有史料。</p>}
          {entries.items.map((entry) => (
            <article class="dated">
              <b>{entry.when || "年代未详"}</b>
              <div class="stack">
                <p>
                  <PageLink id={entry.piece_ids[0] ?? ""} words={entry.text}>
                    {placeOf(entry)}
                  </PageLink>
                  <small>{[entry.date, entry.voice, entry.kind].filter(Boolean).join(" · ")}</small>
                </p>
                <Source {...entry} />
              </div>
            </article>
          ))}
          <Pager of={entries} />
        </>
      )}
    </Await>
  );
}
