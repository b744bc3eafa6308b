// What several screens show: fields, source text, pages of a list, and changes.

import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { announce } from "./loading";
import { numberIn } from "./numbers";
import { choose, openPage, place } from "./place";
import type { Difference, Theme } from "./types";
import { count } from "./words";

export function Panel({ title, hint, children }: { title?: string; hint?: string; children: ComponentChildren }) {
  return (
    <section class="panel stack">
      {title && <h2>{title}</h2>}
      {hint && <p class="hint">{hint}</p>}
      {children}
    </section>
  );
}

interface Labelled<T> {
  label: string;
  value: T;
  set: (value: T) => void;
  hint?: string;
}

function Label({ label, hint, children }: { label: string; hint?: string; children: ComponentChildren }) {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
      {hint && <small>{hint}</small>}
    </label>
  );
}

export function Line(props: Labelled<string> & { secret?: boolean; required?: boolean; example?: string }) {
  return (
    <Label {...props}>
      <input
        aria-label={props.label}
        {...(props.secret ? ({ type: "password" } as const) : ({ type: "text" } as const))}
        autocomplete="off"
        required={props.required}
        placeholder={props.example}
        value={props.value}
        onInput={(event) => props.set(event.currentTarget.value)}
      />
    </Label>
  );
}

/** It grows with its text. */
export function Lines(props: Labelled<string> & { required?: boolean; example?: string }) {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (box.current && box.current.scrollHeight > box.current.offsetHeight) {
      box.current.style.height = `${box.current.scrollHeight + 2}px`;
    }
  }, [props.value]);
  return (
    <Label {...props}>
      <textarea
        aria-label={props.label}
        ref={box}
        required={props.required}
        placeholder={props.example}
        value={props.value}
        onInput={(event) => props.set(event.currentTarget.value)}
      />
    </Label>
  );
}

/** For text that is parsed. It is given over when the person leaves it or presses Enter. */
export function Settled(props: Labelled<string> & { example?: string }) {
  const [typed, setTyped] = useState(props.value);
  useEffect(() => setTyped(props.value), [props.value]);
  return (
    <Label {...props}>
      <input
        aria-label={props.label}
        placeholder={props.example}
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onChange={(event) => props.set(event.currentTarget.value)}
      />
    </Label>
  );
}

/** What `read` gives no value for is pointed out with the `remedy`, and not taken for a blank. */
export function Parsed<T>(
  props: Omit<Labelled<string>, "set"> & {
    read: (typed: string) => T | undefined;
    set: (value: T) => void;
    remedy: string;
    example?: string;
  },
) {
  const [isOdd, setOdd] = useState(false);
  function set(typed: string) {
    const value = props.read(typed);
    setOdd(value === undefined);
    if (value !== undefined) props.set(value);
  }
  // Withdrawn on leaving the field, the remedy would move the button that is being pressed.
  const mend = (event: Event) => props.read((event.target as HTMLInputElement).value) !== undefined && setOdd(false);
  return (
    <div class={isOdd ? "odd" : ""} onInput={mend}>
      <Settled {...props} set={set} hint={isOdd ? `未生效：${props.remedy}` : props.hint} />
    </div>
  );
}

export function Figure(props: Labelled<number | null> & { example?: string }) {
  const read = (typed: string) => (typed.trim() ? (numberIn(typed) ?? undefined) : null);
  return <Parsed {...props} value={String(props.value ?? "")} read={read} remedy="请填一个数，如 800。" />;
}

export function Menu<T extends string>(props: Labelled<T> & { options: (readonly [T, string])[] }) {
  const isListed = props.options.some(([value]) => value === props.value);
  return (
    <Label {...props}>
      <select
        aria-label={props.label}
        value={props.value}
        onChange={(event) => props.set(event.currentTarget.value as T)}
      >
        {props.options.map(([value, label]) => (
          <option value={value}>{label}</option>
        ))}
        {!isListed && <option value={props.value}>{props.value}</option>}
      </select>
    </Label>
  );
}

/** A menu whose choice is kept in the address. */
export function Filter({ name, label, options }: { name: string; label: string; options: [string, string][] }) {
  const set = (value: string) => choose({ [name]: value, page: undefined });
  return <Menu label={label} value={place.value.options[name] ?? ""} set={set} options={[["", "全部"], ...options]} />;
}

export function Tick({ label, value, set }: Labelled<boolean>) {
  return (
    <label class="tick">
      <input type="checkbox" checked={value} onChange={(event) => set(event.currentTarget.checked)} />
      {label}
    </label>
  );
}

export function SearchBox({ name, example, focus }: { name: string; example: string; focus?: boolean }) {
  const box = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => void (focus && box.current?.focus()), []);
  const asked = place.value.options[name]?.trim() ?? "";
  const [typed, setTyped] = useState(asked);
  useEffect(() => setTyped(asked), [asked]);
  return (
    <form
      class="row query"
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        box.current?.blur();
        choose({ [name]: typed, ...(name === "words" && { page: undefined }) });
      }}
    >
      <input
        ref={box}
        class="grow"
        type="search"
        aria-label={example}
        placeholder={example}
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <button class="primary">检索</button>
    </form>
  );
}

export const pageAsked = () => Math.trunc(numberIn(place.value.options.page) ?? 1);

export function Pager(props: { of: { page: number; pages: number }; turn?: (page: number) => void }) {
  const { page, pages } = props.of;
  const turn = props.turn ?? ((to: number) => choose({ page: String(to) }));
  return pages < 2 ? null : (
    <p class="row pager">
      <button disabled={page === 1} onClick={() => turn(page - 1)}>
        上一页
      </button>
      <span>
        {page} / {count(pages)}
      </span>
      <button disabled={page === pages} onClick={() => turn(page + 1)}>
        下一页
      </button>
    </p>
  );
}

type Span = [number, number];

/** With its notes in small type. Offsets count code points, as the server's do. */
export function Source(props: { text: string; notes: Span[]; marked?: Span; id?: string }) {
  const characters = [...props.text];
  const marks = props.marked ? [props.marked] : [];
  const inside = (spans: Span[], at: number) => spans.some(([start, stop]) => start <= at && at < stop);
  const cuts = [...new Set([0, ...props.notes.flat(), ...marks.flat()])].filter((at) => at >= 0).sort((a, b) => a - b);
  return (
    <p class="source" lang="zh-Hant" data-leaf={props.id}>
      {cuts.map((at, index) => {
        const text = characters.slice(at, cuts[index + 1]).join("");
        const shown = text && inside(marks, at) ? <mark>{text}</mark> : text;
        return inside(props.notes, at) ? <small>{shown}</small> : shown;
      })}
    </p>
  );
}

export const placeOf = (leaf: { title: string | null; position: string | null; pages: string | null }) =>
  `《${leaf.title}》${[leaf.position, leaf.pages].filter(Boolean).join("，")}`;

export function PageLink({ id, words, children }: { id: string; words?: string; children: ComponentChildren }) {
  return (
    <button type="button" class="plain" lang="zh-Hant" onClick={() => openPage(id, words)}>
      {children}
    </button>
  );
}

export async function copy(text: string, name = text) {
  await navigator.clipboard.writeText(text);
  announce(`已复制：${name}`);
}

/** So that a change in a long paragraph is in sight. */
function abridged(kept: string) {
  const characters = [...kept];
  return characters.length > 160
    ? `${characters.slice(0, 50).join("")}〔中略〕${characters.slice(-50).join("")}`
    : kept;
}

export function Changes({ of }: { of: Difference[] }) {
  return of.map(({ section, stretches }, index) => (
    <div class="difference">
      {section !== of[index - 1]?.section && <h4>{section}</h4>}
      <p class="prose">
        {stretches.map(([fate, text]) =>
          fate === "kept" ? abridged(text) : fate === "deleted" ? <del>{text}</del> : <ins>{text}</ins>,
        )}
      </p>
    </div>
  ));
}

export const replaced = <T,>(items: T[], at: number, ...by: T[]) => items.toSpliced(at, 1, ...by);

export function Themes({ themes, set }: { themes: Theme[]; set: (themes: Theme[]) => void }) {
  return (
    <>
      {themes.map((one, at) => (
        <div class="row theme">
          <Line label="主题" value={one.theme} set={(theme) => set(replaced(themes, at, { ...one, theme }))} />
          <Lines
            label="什么样的史料算相关"
            value={one.description}
            set={(description) => set(replaced(themes, at, { ...one, description }))}
          />
          <button class="plain" onClick={() => set(replaced(themes, at))}>
            删去
          </button>
        </div>
      ))}
      <p>
        <button onClick={() => set([...themes, { theme: `主题${themes.length + 1}`, description: "" }])}>
          添一个主题
        </button>
      </p>
    </>
  );
}

/** The `value` and `set` of one field of an object. */
export function fieldsOf<T>(whole: T, set: (whole: T) => void) {
  return <K extends keyof T>(name: K) => ({
    value: whole[name],
    set: (value: T[K]) => set({ ...whole, [name]: value }),
  });
}
