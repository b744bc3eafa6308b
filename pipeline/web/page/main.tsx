// The frame: which screens there are, and the way between them.

import { type ComponentType, render } from "preact";
import { useEffect, useErrorBoundary } from "preact/hooks";
import { troubleOf } from "./api";
import { JobBar } from "./jobs";
import { Await, Fault, outcome, useCall } from "./loading";
import { address, place, to } from "./place";
import { Reader } from "./reader";
import { Hindrance, SaveState } from "./saving";
import { Books, Survey } from "./screens/books";
import { Build, Checklist, Report } from "./screens/build";
import { Check } from "./screens/check";
import { Findings, Pilot } from "./screens/decision";
import { Evidence, Timeline } from "./screens/evidence";
import { Home } from "./screens/home";
import { Literature } from "./screens/literature";
import { Models } from "./screens/models";
import { Abstracts, Claims, Outline, Proposal } from "./screens/plan";
import { Revise, Versions } from "./screens/revise";
import { Scans } from "./screens/scans";
import { Search } from "./screens/search";
import { Settings } from "./screens/settings";
import { Text } from "./screens/text";
import "./style.css";
import type { ProjectCard } from "./types";

type Screens = Record<string, [title: string, screen: ComponentType<{ project: string }>]>;

const LIBRARY: Screens = { search: ["检索", Search], books: ["藏书", Books], check: ["核查引文", Check] };
const MODELS: Screens = { models: ["模型", Models] };

function groupsOf(card: ProjectCard | null): Record<string, Screens> {
  if (!card) return { "": { "": ["课题", Home], ...MODELS }, 书库: LIBRARY };
  const project: Screens = { "": ["生成", Build], settings: ["设置", Settings], ...MODELS };
  const scans: Screens = card.has_scans ? { scans: ["扫描件", Scans] } : {};
  if (card.kind === "decision")
    return {
      "": project,
      决策: {
        literature: ["检索文献", Literature],
        report: ["报告", Report],
        findings: ["改判与共用", Findings],
        pilot: ["试点", Pilot],
        ...scans,
      },
    };
  return {
    "": project,
    书库: { survey: ["选书", Survey], ...LIBRARY, literature: ["今人论著", Literature], ...scans },
    证据: { evidence: ["史料", Evidence], timeline: ["编年", Timeline], claims: ["论点", Claims] },
    文稿: {
      proposal: ["研究计划", Proposal],
      outline: ["大纲", Outline],
      text: ["正文", Text],
      abstracts: ["题目与摘要", Abstracts],
      revise: ["修改", Revise],
      versions: ["版本", Versions],
      checklist: ["自检清单", Checklist],
    },
  };
}

function Frame({ card }: { card: ProjectCard | null }) {
  const groups = groupsOf(card);
  const { project, screen } = place.value;
  const [title, Screen] = Object.values(groups).find((group) => Object.hasOwn(group, screen))?.[screen] ?? ["", Lost];
  const [error, forget] = useErrorBoundary() as [unknown, () => void];
  useEffect(() => {
    document.title = [title, project, "考据"].filter(Boolean).join(" · ");
    document.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
    outcome.value = null;
    forget();
  }, [project, screen]);
  return (
    <div class="frame">
      <nav>
        <a class="brand" href={address("", "")} title="全部课题">
          <span class="seal">考据</span>
          <b>{project || "工作台"}</b>
        </a>
        {Object.entries(groups).map(([name, screens]) => (
          <div>
            {name && <small>{name}</small>}
            {Object.entries(screens).map(([key, [label]]) => (
              <a href={to(key)} aria-current={key === screen ? "page" : undefined}>
                {label}
              </a>
            ))}
          </div>
        ))}
      </nav>
      <main class="stack">
        <header class="row">
          <h1 class="grow">{title}</h1>
          {project && screen && <a href={to("")}>去生成 →</a>}
        </header>
        {error ? <Fault trouble={troubleOf(error)} /> : <Screen key={`${project}/${screen}`} project={project} />}
      </main>
      <Reader />
    </div>
  );
}

function Lost() {
  return <p class="empty">没有这一页。</p>;
}

function InProject({ project }: { project: string }) {
  const card = useCall("project_card", { project });
  if (card.value) return <Frame card={card.value} />;
  return (
    <main class="stack">
      <Await of={card}>{() => null}</Await>
      <a href={address("", "")}>全部课题</a>
    </main>
  );
}

function Outcome() {
  const said = outcome.value;
  if (typeof said === "string") return <p class="said">{said}</p>;
  return (
    said && (
      <Fault trouble={said}>
        <button onClick={() => (outcome.value = null)}>知道了</button>
      </Fault>
    )
  );
}

function Workbench() {
  const { project } = place.value;
  return (
    <>
      {project ? <InProject key={project} project={project} /> : <Frame card={null} />}
      <SaveState />
      <div class="floating" aria-live="polite">
        <Outcome />
        <Hindrance />
        <JobBar />
      </div>
    </>
  );
}

// A file that misses its mark would otherwise replace the page.
for (const event of ["dragover", "drop"]) addEventListener(event, (dropped) => dropped.preventDefault());
render(<Workbench />, document.body);
