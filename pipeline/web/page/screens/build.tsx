// Where a project stands, what the next build costs, and what the last one made.

import { useState } from "preact/hooks";
import { call, download, translate, trouble } from "../api";
import { isWorking, JobEnding, lastJob, start } from "../jobs";
import { announce, Await, Button, Drop, Fault, Form, refresh, useCall, useLoading } from "../loading";
import { Line, PageLink, Panel } from "../parts";
import { to } from "../place";
import { saveAll } from "../saving";
import type { BuildAsks, Estimate, Overview, ProjectCard } from "../types";
import { ATTENTION, count, EDITABLE, money, OUTPUTS, taskName } from "../words";
import { NewerText } from "./text";

const DOCX = "5_final_manuscript.docx";
const MOST_NAMED = 5;
const PAGE_ID = /(pb:[\w.-]+|doc:[^\s（）、，；。：]+)/;

interface Standing {
  project: string;
  card: ProjectCard;
  overview: Overview;
}

export function Build({ project }: { project: string }) {
  const standing = useLoading(async () => {
    await saveAll();
    const [card, overview] = await Promise.all([call("project_card", { project }), call("overview", { project })]);
    return { project, card, overview };
  }, project);
  return (
    <Await of={standing}>
      {(standing) => {
        const { overview, card } = standing;
        return (
          <>
            <p class="idea">{card.idea}</p>
            {!overview.outputs.includes(DOCX) && !overview.is_up_to_date && <Steps {...standing} />}
            <JobEnding job={lastJob("build", project) ?? lastJob("upgrade", project)} />
            {overview.has_text && !overview.held_back.length && <Orphans project={project} />}
            {overview.held_back.map((name) => (
              <HeldBack project={project} name={name} />
            ))}
            {overview.has_sources && !overview.is_up_to_date && <Next {...standing} />}
            {overview.is_relayed && !overview.is_up_to_date && <Relay project={project} />}
            {overview.outputs.some((name) => OUTPUTS[name]) && <Results {...standing} />}
            {overview.can_upgrade && <Upgrade project={project} />}
            {overview.outputs.length > 0 && <Further {...standing} />}
          </>
        );
      }}
    </Await>
  );
}

function Steps({ card, overview }: Standing) {
  const steps: [boolean, string, string, string][] = [
    [overview.has_model, "models", "连接模型", "不连也可以，但只能按字面辑录，不能写成文章。"],
    card.kind === "paper"
      ? [overview.has_sources, "survey", "选书", "普查会告诉你史料在哪些书里。自己的文本和扫描件在“设置”里放入。"]
      : [overview.has_sources, "literature", "备齐文献", "可以联网检索；手头已有的论文，在“设置”里放入。"],
  ];
  return (
    <ol class="panel steps">
      {steps.map(([isDone, screen, title, hint]) => (
        <li class={isDone ? "done" : ""}>
          <a href={to(screen)}>{title}</a> <small>{isDone ? "已完成" : hint}</small>
        </li>
      ))}
      <li>
        生成 <small>开始之前，会先在下面算出要花多少。</small>
      </li>
    </ol>
  );
}

function Orphans({ project }: { project: string }) {
  const total = useCall("evidence", { project, wanted: { state: "orphaned" }, page: 1 }).value?.pages.total;
  return total ? (
    <p class="notice">
      正文还引着 <a href={to("evidence", { state: "orphaned" })}>{total} 页已剔除的史料</a>
      。生成时会改写这些段落；你改过正文的，会先停下来请你并入。
    </p>
  ) : null;
}

function HeldBack({ project, name }: { project: string; name: string }) {
  if (name === "4_first_draft.md") return <NewerText project={project} />;
  const what = EDITABLE[name] ?? name;
  const take = () => confirm(`放弃你对${what}的改动？`) && call("take_generated", { project, name }).then(refresh);
  return (
    <p class="notice row">
      <span class="grow">现在用的是你改过的{what}。它所依据的材料后来变了，程序另拟了一份，没有采用。</span>
      <Button act={take}>改用新拟的</Button>
    </p>
  );
}

export function Cost({ of }: { of: Estimate }) {
  if (!of.requests && !of.most_requests) return <p>这一次不必请求模型，没有费用。</p>;
  return (
    <>
      <p>
        预计请求模型 <b>{count(of.requests)}</b> 次，约 <b>{count(of.tokens)}</b> 词元
        {of.cost !== null && `，${money(of.cost)}（币种同所填的价格）`}。
        {of.most_requests > of.requests && `最多 ${count(of.most_requests)} 次、${count(of.most_tokens)} 词元。`}
        {of.cost === null && (
          <small>
            在<a href={to("models")}>“模型”</a>页填了价格，就能算出金额。
          </small>
        )}
      </p>
      {of.tokens > of.budget && (
        <p class="notice">这超过了 {count(of.budget)} 词元的预算，会中途停下。可以少选一些书，或到“模型”页调高预算。</p>
      )}
    </>
  );
}

function Incomplete({ project }: { project: string }) {
  const books = useCall("incomplete_books", { project }).value ?? [];
  return books.length ? (
    <p class="notice">
      {books.slice(0, MOST_NAMED).join("；")}
      {books.length > MOST_NAMED && `；不全的共 ${books.length} 种`}。这里查不到的，原书未必没有。
    </p>
  ) : null;
}

function Next({ project, card, overview }: Standing) {
  const estimate = useLoading(async () => (isWorking() ? null : call("estimate", { project })), isWorking());
  const reasons = useLoading(() => Promise.all(overview.stale.map((one) => translate(one.reasons))), overview.stale);
  const build = (until: BuildAsks["until"]) => ({
    act: () => start("build", { project, until, retry: false }),
    disabled: estimate.isBusy || isWorking(),
  });
  const isPaper = card.kind === "paper";
  return (
    <Panel title={overview.outputs.length ? "有内容尚未生成" : "开始生成"}>
      {overview.outputs.length > 0 && (
        <dl>
          {overview.stale.slice(0, 6).map((one, at) => (
            <>
              <dt>{taskName(one.task)}</dt>
              <dd title={one.reasons.join("\n")}>
                {[...new Set(reasons.value?.[at]?.map((reason) => reason.cause))].join("；")}
              </dd>
            </>
          ))}
        </dl>
      )}
      {isPaper && !overview.has_text && <Incomplete project={project} />}
      <Await of={estimate} busy="正在估算费用……">
        {(estimate) =>
          estimate ? (
            <Cost of={estimate} />
          ) : (
            <p class="hint">{isWorking() ? "正在进行，可以先去看别的页。" : "正在估算费用……"}</p>
          )
        }
      </Await>
      <p class="row">
        <Button look="primary" {...build(null)}>
          {isPaper ? "生成 Word 稿" : "生成报告"}
        </Button>
        {isPaper && !overview.has_proposal && <Button {...build("proposal")}>先只写研究计划</Button>}
        {isPaper && <Button {...build("corpus")}>先只筛选史料</Button>}
        {isPaper && !overview.has_text && <Button {...build("outline")}>先只到大纲</Button>}
      </p>
    </Panel>
  );
}

function Relay({ project }: { project: string }) {
  const [faults, setFaults] = useState<string[]>([]);
  async function take(file: string) {
    const intake = await call("import_answers", { file });
    setFaults(intake.faults);
    announce(`收下了 ${intake.stored} 条答复。请再导出请求；没有请求了，就点“生成”。`);
    refresh();
  }
  return (
    <Panel
      title="中转"
      hint="导出请求，把其中每一段贴给对话助手，把回答贴在文件里它的 REPLY 一行之下，保存后导入。后面的问题取决于前面的回答，一篇论文要往返十来次。"
    >
      <p class="row">
        <Button act={() => download("export_requests", { project, for_chat: true })}>导出请求</Button>
        <Button act={() => download("export_requests", { project, for_chat: false })}>导出为批量接口的格式</Button>
      </p>
      <Drop take={take}>导入答复</Drop>
      {faults.length > 0 && (
        <Fault trouble={trouble(`有 ${faults.length} 条答复不合要求。`, "再导出时会重问它们。", faults.join("\n"))} />
      )}
    </Panel>
  );
}

function Results({ project, card, overview }: Standing) {
  const points = Object.entries(ATTENTION).filter(([name]) => overview.attention[name]);
  const hasDocx = overview.outputs.includes(DOCX);
  const save = (name: string, label?: string) =>
    download("output", { project, name }, `${project} ${label}${name.slice(name.lastIndexOf("."))}`);
  return (
    <Panel
      title={
        !overview.is_up_to_date
          ? "上一次生成的结果"
          : overview.held_back.length
            ? "已按你改过的内容生成"
            : "已生成，是最新的"
      }
    >
      <p class="row">
        {Object.entries(OUTPUTS)
          .filter(([name]) => overview.outputs.includes(name))
          .map(([name, label]) => (
            <Button
              look={name === DOCX && overview.is_up_to_date ? "primary" : undefined}
              act={() => save(name, label)}
            >
              {`下载${/^\w/.test(label ?? "") ? " " : ""}${label}`}
            </Button>
          ))}
      </p>
      {hasDocx && (
        <>
          <p>
            正文 {count(overview.attention.characters ?? 0)} 字，{overview.attention.quotations}{" "}
            条引文已与电子本逐字比对。
            {overview.attention.has_writer === 0 && "没有模型参与撰写，这是一份史料辑录。"}
          </p>
          <ul>
            {points.map(([name, words]) => (
              <li>{words.replace("#", count(overview.attention[name] ?? 0))}</li>
            ))}
          </ul>
        </>
      )}
      <p class="row">
        接下来：
        {card.kind === "decision" && <a href={to("report")}>看报告</a>}
        {overview.has_evidence && <a href={to("evidence")}>审读史料</a>}
        {hasDocx && (
          <>
            <a href={to("text")}>读正文</a>
            <a href={to("revise")}>提出修改</a>
            <a href={to("checklist")}>看自检清单</a>
          </>
        )}
      </p>
      {overview.requests > 0 && (
        <p class="hint">
          本课题累计请求 {count(overview.requests)} 次，{count(overview.tokens)} 词元。
        </p>
      )}
    </Panel>
  );
}

function Upgrade({ project }: { project: string }) {
  const [isAsked, setAsked] = useState(false);
  const plan = useLoading(async () => (isAsked ? call("plan_upgrade", { project }) : undefined), isAsked);
  return (
    <Panel title="可以升级" hint="这个课题按旧版的规则建立，不升级也照常可用。新版的卷次、说话人和年代更准。">
      {isAsked ? (
        <Await of={plan} busy="正在估算……">
          {(plan) => (
            <>
              <p>
                升级约需请求 {count(plan.requests)} 次、{count(plan.tokens)} 词元；{plan.files.length} 个文件会变，
                {plan.quotations} 条引文的脚注或文字会改正。
              </p>
              <p>
                <Button look="primary" disabled={isWorking()} act={() => start("upgrade", { project })}>
                  升级
                </Button>
              </p>
            </>
          )}
        </Await>
      ) : (
        <p>
          <button onClick={() => setAsked(true)}>看看升级要花多少</button>
        </p>
      )}
    </Panel>
  );
}

function Further({ project, overview }: Standing) {
  const [note, setNote] = useState("");
  const [faults, setFaults] = useState<string[]>([]);
  async function verify() {
    const found = await call("verify", { project });
    setFaults(found);
    if (!found.length) announce("各文件与记录相符，每条引文都与原书文件一致。");
  }
  async function startAfresh() {
    if (!confirm("下次生成时，大纲和正文将从头重写，要重新付费。现在的文稿会留在“版本”里。")) return;
    await call("start_afresh", { project });
    refresh();
  }
  return (
    <details class="panel">
      <summary>给审稿人打包、核验、重做</summary>
      <div class="stack">
        <Form submit="下载复现包" act={() => download("pack", { project, note })}>
          <Line
            label="给审稿人的附言"
            hint="包里有原书、模型的答复和你的审定与批注，没有密钥。审稿人凭它可以不花钱重做一遍。"
            value={note}
            set={setNote}
          />
        </Form>
        <p class="row">
          <Button act={verify}>重新核验全部引文</Button>
          <Button disabled={isWorking()} act={() => start("build", { project, until: null, retry: true })}>
            重问未决的问题
          </Button>
          {overview.has_text && <Button act={startAfresh}>从头重写</Button>}
        </p>
        {faults.length > 0 && (
          <Fault trouble={trouble(`有 ${faults.length} 处不符。`, "请重新生成后再核验。", faults.join("\n"))} />
        )}
      </div>
    </details>
  );
}

export function Report({ project }: { project: string }) {
  return (
    <Await of={useCall("overview", { project })}>
      {({ outputs, requests }) =>
        outputs.includes("report.html") ? (
          <iframe key={requests} title="报告" src={`report/${encodeURIComponent(project)}`} />
        ) : (
          <p class="empty">还没有报告。请先到“生成”页生成。</p>
        )
      }
    </Await>
  );
}

export function Checklist({ project }: { project: string }) {
  const sources = useCall("apparatus", { project }).value?.sources;
  const linked = (text: string) =>
    text
      .split(PAGE_ID)
      .map((part, at) => (at % 2 ? <PageLink id={part}>〔{sources?.[part]?.label ?? "看原书"}〕</PageLink> : part));
  return (
    <Await of={useCall("checklist", { project })}>
      {(blocks) => (
        <article class="panel stack checklist">
          {blocks.map(({ kind, rows }) => {
            const words = linked(rows[0]?.[0] ?? "");
            if (kind !== "table") return kind === "heading" ? <h2>{words}</h2> : <p class={kind}>{words}</p>;
            return (
              <table>
                {rows.map((row) => (
                  <tr>
                    {row.map((cell) => (
                      <td class={cell.length > 12 ? "long" : ""}>{linked(cell)}</td>
                    ))}
                  </tr>
                ))}
              </table>
            );
          })}
        </article>
      )}
    </Await>
  );
}
