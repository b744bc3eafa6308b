// What a person decides or types is held by the browser until the server has written it to its file.

import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { type Asks, call, type Gives, type Name, troubleOf } from "./api";
import { announce, Button, Fault, useLoading } from "./loading";
import type { Trouble } from "./types";

const RETRY = 2000;
const PAUSE = 800;
const OUTBOX = `${location.pathname}outbox/`;

// Decisions, notes and corrections. Each is an entry of its own, so that two tabs cannot overwrite each other's.

const keys = () =>
  Object.keys(localStorage)
    .filter((key) => key.startsWith(OUTBOX))
    .sort();
const listeners = new Map<string, (result: unknown) => void>();
let posted = 0;

const waiting = signal(keys().length);
const hindrance = signal<Trouble | null>(null);

/** How many fields hold something that is not yet sent. */
export const typing = signal(0);

export function post<N extends Name>(name: N, asks: Asks<N>, onSaved?: (result: Gives<N>) => void) {
  const key = `${OUTBOX}${Date.now()}/${String(++posted).padStart(6, "0")}/${Math.random()}`;
  localStorage.setItem(key, JSON.stringify([name, asks]));
  if (onSaved) listeners.set(key, onSaved as (result: unknown) => void);
  waiting.value = keys().length;
  void flush();
}

export async function flush() {
  await navigator.locks.request(OUTBOX, async () => {
    try {
      for (let key; (key = keys()[0]); waiting.value = keys().length) {
        const result = await call(...(JSON.parse(localStorage.getItem(key) ?? "") as [Name, Asks<Name>]));
        localStorage.removeItem(key);
        listeners.get(key)?.(result);
        listeners.delete(key);
      }
      hindrance.value = null;
    } catch (error) {
      hindrance.value = troubleOf(error);
    }
    waiting.value = keys().length;
  });
}

setInterval(() => waiting.value && void flush(), RETRY);

export function SaveState() {
  const state = hindrance.value ? "unsaved" : waiting.value || typing.value ? "saving" : "saved";
  return (
    <span class={`save-state ${state}`} role="status">
      {{ unsaved: `${waiting.value} 项未保存`, saving: "尚未保存……", saved: "均已保存" }[state]}
    </span>
  );
}

export function Hindrance() {
  const giveUp = () => (localStorage.removeItem(keys()[0] ?? ""), flush().then(() => location.reload()));
  return (
    hindrance.value && (
      <Fault trouble={hindrance.value}>
        <p>
          有 {waiting.value} 项改动还没写入文件，正在不断重试。
          {hindrance.value.detail && (
            <Button look="plain" act={giveUp}>
              放弃最早的一项
            </Button>
          )}
        </p>
      </Fault>
    )
  );
}

// Whole files. Each save names the hash that it replaces.

type Readable = "proposal" | "outline" | "abstracts" | "text" | "settings";
type Held<T> = { value: T; hash: string; kept: string | null; is_merged: boolean };

/** A file that is being edited. It outlives its screen, so that a last save is not cut off. */
class Editing<T> {
  readonly value = signal<T | undefined>(undefined);
  readonly trouble = signal<Trouble | null>(null);
  readonly conflict = signal<{ mine: T; kept: string } | null>(null);
  /** Counts the saves. */
  readonly saves = signal(0);
  /** Counts the values that came from the file, and not from the person. */
  readonly arrivals = signal(0);
  private hash = "";
  private base?: T;
  private isDirty = false;
  private timer?: number;
  private turn = Promise.resolve();

  constructor(
    private readonly name: Readable,
    private readonly project: string,
  ) {}

  private get key() {
    return `${location.pathname}draft/${this.project}/${this.name}`;
  }

  /** What a closed tab left unsaved is saved first. */
  async load() {
    const left = localStorage.getItem(this.key);
    if (left && !this.isDirty) {
      const { value, hash, base } = JSON.parse(left) as { value: T; hash: string; base: T };
      [this.hash, this.base] = [hash, base];
      this.change(value);
      this.arrivals.value += 1;
    }
    await this.save();
    const asked = this.saves.peek();
    const held = (await call(this.name, { project: this.project })) as Held<T>;
    if (!this.isDirty && asked === this.saves.peek() && held.hash !== this.hash) this.take(held);
    return true;
  }

  change(value: T) {
    this.value.value = value;
    this.setDirty(true);
    localStorage.setItem(this.key, JSON.stringify({ value, hash: this.hash, base: this.base }));
    this.saveIn(PAUSE);
  }

  async discard() {
    this.setDirty(false);
    this.hash = "";
    await this.load();
  }

  save() {
    return (this.turn = this.turn.then(() => this.send()));
  }

  private async send() {
    if (!this.isDirty) return;
    const value = this.value.peek() as T;
    try {
      const base = this.name === "text" && { base: this.base };
      const asks = { project: this.project, value, replaces: this.hash, ...base } as Asks<`save_${Readable}`>;
      const held = (await call(`save_${this.name}`, asks)) as Held<T>;
      const latest = this.value.peek() as T;
      // After a merge no hash fits what is on the screen, so that more typing is merged in too.
      [this.hash, this.base] = [held.is_merged ? "" : held.hash, value];
      this.saves.value += 1;
      if (held.kept) this.conflict.value = { mine: latest, kept: held.kept };
      if (held.is_merged) announce("正文在别处也改过，两边的改动已合在一起。改到同一句的，标着【冲突】。");
      if (!held.kept && latest !== value) return this.change(latest);
      if (held.kept || held.is_merged) this.take(held);
      this.setDirty(false);
    } catch (error) {
      this.trouble.value = troubleOf(error);
      this.saveIn(RETRY);
    }
  }

  private take(held: Held<T>) {
    [this.hash, this.base] = [held.hash, held.value];
    this.value.value = held.value;
    this.arrivals.value += 1;
  }

  private saveIn(delay: number) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.save(), delay);
  }

  private setDirty(isDirty: boolean) {
    typing.value += Number(isDirty) - Number(this.isDirty);
    this.isDirty = isDirty;
    if (isDirty) return;
    this.trouble.value = null;
    localStorage.removeItem(this.key);
  }
}

const files = new Map<string, Editing<unknown>>();

/** So that a build or a revision starts from what is on the screen. */
export const saveAll = () => Promise.all([flush(), ...[...files.values()].map((file) => file.save())]);

export type Counts = { saves: number; arrivals: number };

export function Edit<N extends Readable>(props: {
  file: N;
  project: string;
  children: (value: Gives<N>["value"], change: (value: Gives<N>["value"]) => void, counts: Counts) => ComponentChildren;
}) {
  const file = useMemo(() => {
    const key = `${props.project}/${props.file}`;
    if (!files.has(key)) files.set(key, new Editing(props.file, props.project));
    return files.get(key) as Editing<Gives<N>["value"]>;
  }, [props.project, props.file]);
  const loading = useLoading(() => file.load(), [props.project, props.file]);
  useEffect(() => {
    const follow = () => void file.load().catch(() => null); // it may have been changed in another program
    addEventListener("focus", follow);
    return () => removeEventListener("focus", follow);
  }, [file]);
  const [value, trouble, conflict] = [file.value.value, file.trouble.value, file.conflict.value];
  if (value === undefined || (!loading.value && !trouble)) {
    return loading.trouble ? <Fault trouble={loading.trouble} /> : <p class="empty">正在读取……</p>;
  }
  return (
    <>
      {props.children(value, (changed) => file.change(changed), {
        saves: file.saves.value,
        arrivals: file.arrivals.value,
      })}
      <div class="floating">
        {trouble && (
          <Fault trouble={trouble}>
            <p>
              这些改动还没有保存。
              <Button look="plain" act={() => file.discard()}>
                放弃改动
              </Button>
            </p>
          </Fault>
        )}
        {conflict && (
          <div class="fault" role="alert">
            <p>这份内容刚在别处被改过，现在显示的是那一版。你写的另存在 {conflict.kept}。</p>
            <p class="row">
              <Button act={() => (file.conflict.value = null)}>就用这一版</Button>
              <Button act={() => (file.change(conflict.mine), (file.conflict.value = null))}>换成我写的</Button>
            </p>
          </div>
        )}
      </div>
    </>
  );
}
