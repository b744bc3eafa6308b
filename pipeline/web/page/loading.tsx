// Asking the server, and showing that it is busy or has refused.

import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type Asks, call, isUnreachable, type Name, Refusal, trouble, troubleOf, upload } from "./api";
import type { Trouble } from "./types";

const generation = signal(0);

/** Have everything on the screen asked for again. */
export const refresh = () => void (generation.value += 1);

export interface Loading<T> {
  value?: T;
  trouble?: Trouble;
  isBusy: boolean;
}

/** The last value stays while the next is on its way. */
export function useLoading<T>(load: () => Promise<T>, key: unknown): Loading<T> {
  const wanted = JSON.stringify([key, generation.value]);
  const [state, setState] = useState<{ value?: T; trouble?: Trouble; answers?: string }>({});
  useEffect(() => {
    let isWanted = true;
    const attempt = () =>
      load().then(
        (value) => isWanted && setState({ value, answers: wanted }),
        (error) => {
          if (!isWanted) return;
          const trouble = troubleOf(error);
          setState(({ value }) => ({ value: isUnreachable(trouble) ? value : undefined, trouble, answers: wanted }));
          if (isUnreachable(trouble)) setTimeout(() => isWanted && void attempt(), 2000);
        },
      );
    void attempt();
    return () => void (isWanted = false);
  }, [wanted]);
  return { ...state, isBusy: state.answers !== wanted };
}

export const useCall = <N extends Name>(name: N, asks: Asks<N>) => useLoading(() => call(name, asks), [name, asks]);

export function Await<T>(props: {
  of: Loading<T | undefined>;
  busy?: string;
  children: (value: T) => ComponentChildren;
}) {
  const { value, trouble, isBusy } = props.of;
  return (
    <div class="stack" aria-busy={isBusy}>
      {trouble && !isBusy && <Fault trouble={trouble} />}
      {value !== undefined && !(value === null && isBusy && props.busy)
        ? props.children(value)
        : isBusy && <p class="empty">{props.busy ?? "正在读取……"}</p>}
    </div>
  );
}

export function Fault({ trouble, children }: { trouble: Trouble; children?: ComponentChildren }) {
  if (trouble.is_early) return <p class="empty">{trouble.cause + trouble.remedy}</p>;
  return (
    <div class="fault" role="alert">
      <p>
        {trouble.place && <b>{trouble.place}：</b>}
        {trouble.cause}
        {trouble.remedy}
      </p>
      {trouble.detail && (
        <details>
          <summary>原始信息</summary>
          <pre>{trouble.detail}</pre>
        </details>
      )}
      {children}
    </div>
  );
}

/** What the last action came to. It is shown where it moves nothing. */
export const outcome = signal<Trouble | string | null>(null);

export function announce(words: string) {
  outcome.value = words;
  setTimeout(() => outcome.value === words && (outcome.value = null), 4000);
}

/** Runs one action at a time, so that a double tap is one tap. */
export function useAction(): [isBusy: boolean, run: (action: () => unknown) => void] {
  const [isBusy, setBusy] = useState(false);
  const running = useRef(false);
  async function run(action: () => unknown) {
    if (running.current) return;
    setBusy((running.current = true));
    outcome.value = null;
    try {
      await action();
    } catch (error) {
      outcome.value = troubleOf(error);
    }
    setBusy((running.current = false));
  }
  return [isBusy, (action) => void run(action)];
}

interface Pressable {
  look?: "primary" | "plain";
  disabled?: boolean;
  children: ComponentChildren;
}

export function Button({ act, look, disabled, children }: Pressable & { act: () => unknown }) {
  const [isBusy, run] = useAction();
  return (
    <button type="button" class={look} disabled={disabled} aria-busy={isBusy} onClick={() => run(act)}>
      {children}
    </button>
  );
}

export function Form(props: { act: () => unknown; submit: string; class?: string; children: ComponentChildren }) {
  const [isBusy, run] = useAction();
  function submit(form: HTMLFormElement) {
    if (form.querySelector(".odd")) throw new Refusal(trouble("还没有保存：有一格标着“未生效”。", "请先改正它。"));
    return props.act();
  }
  return (
    <form
      class={props.class ?? "stack"}
      onSubmit={(event) => {
        event.preventDefault();
        const form = event.currentTarget;
        run(() => submit(form));
      }}
    >
      {props.children}
      <button class="primary" aria-busy={isBusy}>
        {props.submit}
      </button>
    </form>
  );
}

/** Files are chosen or dropped here. `take` is given each, once it is uploaded. */
export function Drop(props: {
  take: (file: string, name: string) => unknown;
  accept?: string;
  multiple?: boolean;
  children: ComponentChildren;
}) {
  const [isBusy, run] = useAction();
  const send = (files: File[]) =>
    run(async () => {
      for (const file of files) await props.take(await upload(file), file.name);
    });
  return (
    <label
      class="drop"
      aria-busy={isBusy}
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => (event.preventDefault(), send([...(event.dataTransfer?.files ?? [])]))}
    >
      <input
        type="file"
        accept={props.accept}
        multiple={props.multiple}
        onChange={({ currentTarget: box }) => (send([...(box.files ?? [])]), (box.value = ""))}
      />
      <b>{props.children}</b>
      <small>{isBusy ? "正在处理……" : "点此选择，或把文件拖到这里"}</small>
    </label>
  );
}
