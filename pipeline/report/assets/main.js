// The frame of the page. `site` has the views, and the address names one: #VIEW/DETAIL.

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let scheme = remembered("scheme");
let printing = false;

function route() {
  const [, name, detail] = location.hash.match(/^#(\w+)(?:\/(.+))?$/) ?? [];
  const view = Object.hasOwn(site.views, name ?? "") ? name : site.home;
  try {
    return [view, detail && decodeURIComponent(detail)];
  } catch {
    return [view, null];
  }
}

function draw() {
  const [current, detail] = route();
  const prefers = (scheme ?? (prefersDark.matches ? "dark" : "light")) === "dark";
  const isDark = site.theme ? ["datalab-dark", "presentation"].includes(site.theme) : prefers;
  if (site.theme) document.documentElement.dataset.theme = site.theme;
  site.enter?.(current, detail);
  document.documentElement.lang = english ? "en" : "zh-CN";
  document.documentElement.dataset.scheme = isDark && !printing ? "dark" : "light";
  const views = printing ? Object.keys(site.views) : [current];
  fill(document.body,
    masthead(isDark),
    h("nav", h("div", Object.keys(site.views).map((view) =>
      h("a", { href: `#${view}`, "aria-current": view === current && "page" }, say(view))))),
    views.map((view) => h(`main.${view}`, printing && h("h2.part", say(view)), site.views[view]())));
  if (printing) site.print?.();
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
    h("div", h("h1", { lang: "zh-CN" }, site.title),
      h("p", site.subtitle())),
    h("div.tools",
      tool("language", say("otherLanguage"), () => remembered("language", (english = !english) ? "en" : "zh")),
      !site.theme && tool("scheme", say(isDark ? "light" : "dark"), () => remembered("scheme", (scheme = isDark ? "light" : "dark"))),
      h("button.plain", { onclick: () => print() }, say("print"))));
}

/** So that Back and a reload return to the same filters and the same line. */
function keepPlace() {
  history.replaceState({ scrolled: scrollY, ...site.place?.(route()[0]) }, "");
}

function visit() {
  const sought = draw();
  if (history.state) return scrollTo(0, history.state.scrolled);
  if (!sought) return scrollTo(0, 0);
  sought.classList.add("sought");
  sought.scrollIntoView({ block: sought.matches(".claim") ? "start" : "center" });
}

history.scrollRestoration = "manual";
addEventListener("click", keepPlace, true);
addEventListener("scrollend", keepPlace);
addEventListener("popstate", visit);
addEventListener("beforeprint", () => ((printing = true), draw()));
addEventListener("afterprint", () => ((printing = false), draw()));
prefersDark.addEventListener("change", draw);
visit();
