// Where the person is: #/PROJECT/SCREEN?filters. All of it is in the address, so that Back and a reload keep it.

import { signal } from "@preact/signals";

export type Options = Record<string, string | undefined>;

function parsed() {
  const [path = "", query] = location.hash.slice(2).split("?");
  const [project = "", screen = ""] = path.split("/").map(decoded);
  return { project, screen, options: Object.fromEntries(new URLSearchParams(query)) as Options };
}

function decoded(part: string) {
  try {
    return decodeURIComponent(part);
  } catch {
    return "";
  }
}

export const place = signal(parsed());

export function address(project: string, screen: string, options: Options = {}) {
  const query = new URLSearchParams(Object.entries(options).filter((pair): pair is [string, string] => !!pair[1]));
  return `#/${encodeURIComponent(project)}/${screen}${query.size ? `?${query}` : ""}`;
}

const lastOptions = new Map<string, Options>();

/** A screen of this project, with the filters that it was left with. */
export function to(screen: string, options?: Options) {
  const { project } = place.value;
  return address(project, screen, options ?? lastOptions.get(`${project}/${screen}`));
}

/** Change some options of this screen. */
export function choose(changes: Options) {
  const { project, screen, options } = place.value;
  location.hash = address(project, screen, { ...options, ...changes });
}

/** Open a page of a book beside the screen, with these words marked. */
export const openPage = (id: string, words = "") => choose({ read: id, mark: words });

const WITHOUT_READER = { read: undefined, mark: undefined, find: undefined };
export const closeReader = () => choose(WITHOUT_READER);

const screenNow = () => address(place.value.project, place.value.screen, { ...place.value.options, ...WITHOUT_READER });

// A list arrives after its address does, so the browser cannot restore the scroll position by itself.
history.scrollRestoration = "manual";
let awaited: number | null = null;

function arrive(isSameScreen: boolean) {
  const isReturning = history.state !== null;
  history.replaceState(true, "");
  if (isSameScreen) return;
  awaited = isReturning ? Number(sessionStorage.getItem(screenNow())) : null;
  scrollTo(0, awaited ?? 0);
}

new ResizeObserver(() => awaited !== null && scrollTo(0, awaited)).observe(document.body);
for (const event of ["wheel", "keydown", "pointerdown"]) addEventListener(event, () => (awaited = null), true);
addEventListener("scroll", () => awaited === null && sessionStorage.setItem(screenNow(), String(scrollY)));

addEventListener("hashchange", () => {
  const left = screenNow();
  const { project, screen, options } = (place.value = parsed());
  lastOptions.set(`${project}/${screen}`, { ...options, ...WITHOUT_READER });
  arrive(left === screenNow());
});
arrive(false);
