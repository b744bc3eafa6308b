// The frame of the page. The address names the view: #evidence/PIECE_ID, #outline/FOOTNOTE, #claims/NUMBER.

const VIEWS = { overview, evidence, outline, claims, graph };
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let scheme = remembered("scheme");
let printing = false;

function route() {
  const [, name, detail] = location.hash.match(/^#(\w+)(?:\/(.+))?$/) ?? [];
  const view = Object.hasOwn(VIEWS, name ?? "") ? name : desk ? "evidence" : "overview";
  try {
    return [view, detail && decodeURIComponent(detail)];
  } catch {
    return [view, null];
  }
}

function draw() {
  const [current, detail] = route();
  const isDark = (scheme ?? (prefersDark.matches ? "dark" : "light")) === "dark";
  if (current === "evidence") browser.asked = detail ? { piece: detail } : { ...browser.asked, piece: null };
  document.documentElement.lang = english ? "en" : "zh-CN";
  document.documentElement.dataset.scheme = isDark && !printing ? "dark" : "light";
  const views = printing ? Object.keys(VIEWS) : [current];
  fill(document.body,
    masthead(isDark),
    h("nav", h("div", Object.keys(VIEWS).map((view) =>
      h("a", { href: `#${view}`, "aria-current": view === current && "page" }, say(view))))),
    views.map((view) => h(`main.${view}`, printing && h("h2.part", say(view)), VIEWS[view]())),
    desk?.banner);
  if (printing) showMore(browser.found.length);
  return detail && document.getElementById(`${current}-${detail}`);
}

function masthead(isDark) {
  const tool = (name, label, act) => h("button.plain", {
    name,
    onclick() {
      act();
      draw();
      document.getElementsByName(name)[0].focus();
    },
  }, label);
  return h("header.masthead",
    h("span.seal", { "aria-hidden": "true" }, "考", h("br"), "据"),
    h("div", h("h1", { lang: "zh-CN" }, data.title ?? data.idea),
      h("p", say(desk ? "reviewing" : "report"), data.title && ` · ${data.idea}`)),
    h("div.tools",
      tool("language", say("otherLanguage"), () => remembered("language", (english = !english) ? "en" : "zh")),
      tool("scheme", say(isDark ? "light" : "dark"), () => remembered("scheme", (scheme = isDark ? "light" : "dark"))),
      h("button.plain", { onclick: () => print() }, say("print"))));
}

function visit() {
  const sought = draw();
  if (!sought) return scrollTo(0, 0);
  sought.classList.add("sought");
  sought.scrollIntoView({ block: sought.matches(".claim") ? "start" : "center" });
}

addEventListener("hashchange", visit);
addEventListener("beforeprint", () => ((printing = true), draw()));
addEventListener("afterprint", () => ((printing = false), draw()));
prefersDark.addEventListener("change", draw);
visit();
setTimeout(prepareSearch, 100);
