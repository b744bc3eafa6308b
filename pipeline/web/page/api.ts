// The server's routes. Addresses are relative, and so carry the token that is in the page's own.

import type { Api, Trouble } from "./types";

export type Name = keyof Api["calls"];
export type Asks<N extends Name> = Api["calls"][N]["asks"];
export type Gives<N extends Name> = Api["calls"][N]["gives"];

export const trouble = (cause: string, remedy: string, detail = ""): Trouble => ({
  cause,
  remedy,
  detail,
  place: "",
  is_early: false,
});

const UNREACHABLE = trouble(
  "连不上 Kaoju，它的窗口可能被关掉了。",
  "请重新双击启动。还没保存的内容留在这个浏览器里，连上后会自动保存。",
);

export class Refusal extends Error {
  constructor(readonly trouble: Trouble) {
    super(trouble.cause);
  }
}

export function troubleOf(error: unknown): Trouble {
  if (error instanceof Refusal) return error.trouble;
  return trouble("页面出了故障。", "请刷新本页。", String(error));
}

export const isUnreachable = (trouble: Trouble) => trouble === UNREACHABLE;

async function send(path: string, body?: BodyInit): Promise<Response> {
  const response = await fetch(path, body === undefined ? {} : { method: "POST", body }).catch(() => null);
  if (!response || response.status === 403) throw new Refusal(UNREACHABLE);
  if (!response.ok) throw new Refusal((await response.json()) as Trouble);
  return response;
}

/** With no body, it is a GET. */
export async function request<T>(path: string, body?: unknown): Promise<T> {
  return (await (await send(path, body === undefined ? body : JSON.stringify(body))).json()) as T;
}

export const call = <N extends Name>(name: N, asks: Asks<N>) => request<Gives<N>>(`call/${name}`, asks);

export const translate = (english: string[]) => request<Trouble[]>("translate", english);

/** Gives the name by which a call can use the file. */
export async function upload(file: File): Promise<string> {
  return (await (await send(`upload?name=${encodeURIComponent(file.name)}`, file)).json()) as string;
}

export async function download<N extends keyof Api["files"]>(name: N, asks: Api["files"][N]["asks"], as?: string) {
  const response = await send(`call/${name}`, JSON.stringify(asks));
  const link = document.createElement("a");
  link.download = as ?? decodeURIComponent(response.headers.get("Content-Disposition")?.split("''")[1] ?? name);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
