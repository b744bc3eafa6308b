// A decision: classing its findings, sharing studies with another, and a pilot of one's own.

import { useState } from "preact/hooks";
import { call } from "../api";
import { announce, Await, Button, Drop, Form, refresh, useCall } from "../loading";
import { fieldsOf, Figure, Line, Menu, Panel, Tick } from "../parts";
import { to } from "../place";
import type { Analysis, Overlap, Piloting, Weighed } from "../types";

const DIRECTIONS = { positive: "有利", neutral: "未见差别", negative: "不利" };
const DIRECTNESS = { direct: "直接", indirect: "间接" };
const KINDS = { two_groups: "两组，只有后测", ancova: "前后测，以前测为协变量", did: "双重差分" };
const CAUTIONS = {
  underpowered: "样本少于设计所需，未见差别不说明没有效果。",
  few_clusters: "班级很少，区间可能偏窄。",
  attrition: "有一组缺成绩的超过五分之一。",
  baseline: "两组的起点相差较大。",
  not_randomised: "不是随机分组。",
};

const COLUMNS: Record<string, string> = { group: "组别", pre: "前测", post: "后测", cluster: "班级" };

const column = (name = "") => `“${COLUMNS[name] ?? name}”`;
const optionsOf = <K extends string>(words: Record<K, string>) => Object.entries(words) as [K, string][];

export function Findings({ project }: { project: string }) {
  return (
    <>
      <Await of={useCall("findings", { project })}>
        {({ findings, hinges, categories }) =>
          !findings.length ? (
            <p class="empty">没有可改判的发现。各项研究为何未计入，见报告。</p>
          ) : (
            findings.map((one) => (
              <Panel key={one.id}>
                <p>
                  {hinges.includes(one.id) && <span class="chip differs">判定系于此条</span>} {one.summary.zh}
                </p>
                <p class="sample">{one.span}</p>
                <small>
                  {[one.id, DIRECTIONS[one.direction], categories[one.counts_as], DIRECTNESS[one.directness]].join(
                    " · ",
                  )}
                  {one.corrected && ` · 你已改判：${one.corrected}`}
                </small>
                <Reclassing project={project} finding={one} categories={categories} />
              </Panel>
            ))
          )
        }
      </Await>
      <Sharing project={project} />
    </>
  );
}

function Reclassing(props: { project: string; finding: Weighed; categories: Record<string, string> }) {
  const { id, direction, directness, in_scope, counts_as, quality, corrected } = props.finding;
  const [classing, setClassing] = useState({
    direction,
    directness,
    in_scope,
    category: counts_as,
    counts: !corrected || quality > 0,
  });
  const [reason, setReason] = useState("");
  const field = fieldsOf(classing, setClassing);
  async function save() {
    await call("correct_finding", { project: props.project, finding: id, reason, classing });
    announce("已保存，下次生成时生效。");
    refresh();
  }
  return (
    <details>
      <summary>改判</summary>
      <Form submit="保存" act={save}>
        <div class="grid">
          <Menu label="方向" {...field("direction")} options={optionsOf(DIRECTIONS)} />
          <Menu label="结果类别" {...field("category")} options={optionsOf(props.categories)} />
          <Menu label="直接与否" {...field("directness")} options={optionsOf(DIRECTNESS)} />
        </div>
        <p class="row">
          <Tick label="人群和场景相同" {...field("in_scope")} />
          <Tick label="计入判定" {...field("counts")} />
        </p>
        <Line label="理由" required value={reason} set={setReason} />
      </Form>
    </details>
  );
}

function Sharing({ project }: { project: string }) {
  const others = useCall("projects", {}).value?.filter(
    (one) => one.kind === "decision" && one.is_finished && one.name !== project,
  );
  const [overlap, setOverlap] = useState<Overlap | null>(null);
  async function take(other: string) {
    const { studies, is_same_question } = await call("import_studies", { project, other });
    announce(
      `导入了 ${studies.length} 项研究。${is_same_question ? "" : "问题不同，所以先都算作间接证据，生成后可以改判。"}`,
    );
  }
  return others?.length ? (
    <Panel title="别的决策课题" hint="导入它的研究、发现和审计，不必再付费去读；它的结论不会带过来。">
      {others.map(({ name }) => (
        <p class="row">
          <span class="grow">{name}</span>
          <Button act={() => take(name)}>导入</Button>
          <Button act={async () => setOverlap(await call("shared_studies", { project, other: name }))}>比较</Button>
        </p>
      ))}
      {overlap && (
        <p>
          与“{overlap.projects[1]}”共有 {overlap.studies.length} 项研究。
        </p>
      )}
      {overlap?.studies.map(({ files, agreed, differences }) => (
        <div>
          {files[0]}：{agreed} 条发现归类相同，{differences.length} 条不同。
          {differences.map(([span]) => (
            <p class="sample">{span}</p>
          ))}
        </div>
      ))}
    </Panel>
  ) : null;
}

export function Pilot({ project }: { project: string }) {
  const [ticked, setTicked] = useState<boolean | null>(null);
  const [analysis, setAnalysis] = useState<Analysis | null>(null);
  return (
    <Await of={useCall("pilot", { project })}>
      {(piloting) => {
        const { design, size } = piloting.designed ?? {};
        const { group, pre, post, cluster } = design?.columns ?? {};
        const wasSimulated = piloting.analysed?.kind === "simulated";
        const simulated = ticked ?? wasSimulated;
        return (
          <>
            <Design project={project} {...piloting} />
            {design && size && (
              <Panel
                title={`每组需要 ${size.people} 人${size.clusters ? `（${size.clusters} 个班）` : ""}，另须预留流失`}
              >
                <p class="hint">
                  数据每人一行，列名用 {column(group)}（填实验组或对照组）、
                  {design.kind !== "two_groups" && `${column(pre)}、`}
                  {column(post)}
                  {design.cluster_size && `、${column(cluster)}`}
                  。任何一行数据都不会交给模型，也不会写进报告。
                </p>
                {piloting.analysed && !analysis && (
                  <p class="notice">已分析过一份{wasSimulated ? "模拟" : ""}数据，生成后见报告。再放入的会取代它。</p>
                )}
                <Tick label="这是模拟数据" value={simulated} set={setTicked} />
                <Drop take={async (file) => setAnalysis(await call("analyse", { project, file, simulated }))}>
                  试点的数据（xlsx 或 CSV）
                </Drop>
              </Panel>
            )}
            {analysis && (
              <p class="notice good">
                试点组减对照组：{analysis.estimate.toFixed(2)}，95% 置信区间{" "}
                {analysis.ci.map((end) => end.toFixed(2)).join(" 至 ")}。{analysis.cautions.map((one) => CAUTIONS[one])}
                <a href={to("")}>去生成新的判定 →</a>
              </p>
            )}
          </>
        );
      }}
    </Await>
  );
}

type Saved = Omit<NonNullable<Piloting["designed"]>["design"], Unshown>;
type Unshown = "version" | "power" | "correlation" | "category" | "treated" | "columns" | "grounded_in";

function Design({ project, gaps, designed }: Piloting & { project: string }) {
  const old = designed?.design;
  const [form, setForm] = useState<Omit<Saved, "effect"> & { effect: number | null }>({
    gap: old ? "" : (Object.keys(gaps)[0] ?? ""),
    outcome: old?.outcome ?? "",
    kind: old?.kind ?? "ancova",
    effect: old?.effect ?? 0.3,
    cluster_size: old?.cluster_size ?? null,
    icc: old?.icc ?? null,
    randomised: old?.randomised ?? false,
    higher_is_better: old?.higher_is_better ?? true,
    assisted: old?.assisted ?? false,
    self_report: old?.self_report ?? false,
  });
  const field = fieldsOf(form, setForm);
  const save = () => call("design", { project, settings: { ...form, gap: form.gap || undefined } }).then(refresh);
  const kept: [string, string][] = old ? [["", `仍是当初的 ${old.gap}`]] : [];
  return (
    <Panel title="设计">
      <Form submit="保存，并算出样本量" act={save}>
        <Menu label="要回答的知识缺口" {...field("gap")} options={[...kept, ...optionsOf(gaps)]} />
        <Line label="测什么" required {...field("outcome")} example="期末闭卷考试的成绩" />
        <div class="grid">
          <Menu label="分析方法" {...field("kind")} options={optionsOf(KINDS)} />
          <Figure label="值得发现的效应（标准差）" {...field("effect")} />
          <Figure label="整班分组时每班人数" {...field("cluster_size")} />
          <Figure label="班级内相关（ICC）" {...field("icc")} example="0.1" />
        </div>
        <p class="row">
          <Tick label="随机分组" {...field("randomised")} />
          <Tick label="分数越高越好" {...field("higher_is_better")} />
          <Tick label="测量时可用该辅助" {...field("assisted")} />
          <Tick label="出自本人报告" {...field("self_report")} />
        </p>
      </Form>
    </Panel>
  );
}
