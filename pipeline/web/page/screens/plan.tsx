// What the text is made from, and what stands before it: the proposal, the outline, the claims and the abstracts.

import { useState } from "preact/hooks";
import { call } from "../api";
import { announce, Await, Button, Form, refresh, useCall, useLoading } from "../loading";
import { fieldsOf, Line, Lines, Menu, PageLink, Panel, replaced, Settled, Themes } from "../parts";
import { Edit } from "../saving";
import type { Chapter, Section, ShownClaim, Source, SubSection } from "../types";

interface Part<T> {
  value: T;
  set: (value: T) => void;
  sources: Record<string, Source>;
}

export function Proposal({ project }: { project: string }) {
  return (
    <Edit file="proposal" project={project}>
      {(plan, change) => (
        <>
          <Panel title="主题" hint="模型按这些主题筛选史料。改动一个主题，就要为它重新筛选；只改下面的文字则不必。">
            <Themes themes={plan.themes} set={(themes) => change({ ...plan, themes })} />
          </Panel>
          <Panel hint="计划写在读书之前，其中提到的史料和引文都未经核对，不可直接引用。">
            <Lines label="研究计划" {...fieldsOf(plan, change)("body")} />
          </Panel>
        </>
      )}
    </Edit>
  );
}

export function Abstracts({ project }: { project: string }) {
  return (
    <Edit file="abstracts" project={project}>
      {(abstracts, change) => {
        const field = fieldsOf(abstracts, change);
        const listed = (name: "keywords" | "keywords_en") => ({
          value: abstracts[name].join("；"),
          set: (typed: string) => field(name).set(typed.split(/\s*[;；、，,]\s*/).filter(Boolean)),
        });
        return (
          <Panel>
            <Line label="题目" {...field("title")} />
            <Lines label="摘要" {...field("abstract")} />
            <Settled label="关键词" {...listed("keywords")} />
            <Line label="英文题目" {...field("title_en")} />
            <Lines label="英文摘要" {...field("abstract_en")} />
            <Settled label="英文关键词" {...listed("keywords_en")} />
          </Panel>
        );
      }}
    </Edit>
  );
}

export function Outline({ project }: { project: string }) {
  const sources = useLoading(() => call("apparatus", { project }), project).value?.sources ?? {};
  return (
    <Edit file="outline" project={project}>
      {(outline, change) => {
        const field = fieldsOf(outline, change);
        return (
          <>
            <Panel hint="改动大纲后再生成，只有动过的部分会重写。">
              <Lines label="全文论点" {...field("thesis_statement")} />
            </Panel>
            <Parts {...field("chapters")} sources={sources} of={ChapterPart} look="panel" />
          </>
        );
      }}
    </Edit>
  );
}

/** Each can be moved, deleted or copied to begin a new one. */
function Parts<T>(props: Part<T[]> & { of: (part: Part<T>) => preact.ComponentChildren; look: string }) {
  const { value: all, set, of: One } = props;
  const tool = (label: string, changed: T[] | false) =>
    changed && (
      <button class="plain" onClick={() => (label !== "删去" || confirm("删去这一部分？")) && set(changed)}>
        {label}
      </button>
    );
  return all.map((one, at) => (
    <section class={`${props.look} stack`}>
      <One value={one} set={(changed) => set(replaced(all, at, changed))} sources={props.sources} />
      <p class="row tools">
        {tool("上移", at > 0 && all.toSpliced(at - 1, 2, one, all[at - 1] as T))}
        {tool("照此添一个", replaced(all, at, one, one))}
        {tool("删去", all.length > 1 && replaced(all, at))}
      </p>
    </section>
  ));
}

function ChapterPart({ value, set, sources }: Part<Chapter>) {
  const field = fieldsOf(value, set);
  const [only] = value.sections;
  return (
    <>
      <Line label="标题" {...field("chapter_title")} />
      <Lines label="这一部分要说明什么" {...field("chapter_argument")} />
      {only && value.sections.length === 1 ? (
        <Steps value={only} set={(section) => field("sections").set([section])} sources={sources} />
      ) : (
        <Parts {...field("sections")} sources={sources} of={SectionPart} look="nested" />
      )}
    </>
  );
}

function SectionPart(part: Part<Section>) {
  return (
    <>
      <Line label="节" {...fieldsOf(part.value, part.set)("section_title")} />
      <Steps {...part} />
    </>
  );
}

function Steps({ value, set, sources }: Part<Section>) {
  const field = fieldsOf(value, set);
  return (
    <>
      <Parts {...field("sub_sections")} sources={sources} of={ClaimPart} look="nested" />
      <Lines label="可能的反驳与回应" {...field("counter_arguments_rebuttals")} />
    </>
  );
}

function ClaimPart({ value, set, sources }: Part<SubSection>) {
  const field = fieldsOf(value, set);
  const anchors = field("evidence_anchors");
  const [isAdding, setAdding] = useState(false);
  const others = Object.entries(sources).filter(([id, { opening }]) => opening && !anchors.value.includes(id));
  return (
    <>
      <Line label="论点" {...field("sub_section_title")} />
      <Lines label="论证" {...field("sub_section_argument")} />
      <p class="row">
        {anchors.value.map((id, at) => (
          <span class="chip">
            <PageLink id={id}>{sources[id]?.label ?? id}</PageLink>
            {anchors.value.length > 1 && (
              <button class="plain" aria-label="不用这条史料" onClick={() => anchors.set(replaced(anchors.value, at))}>
                ×
              </button>
            )}
          </span>
        ))}
        <button class="plain" onClick={() => setAdding(!isAdding)}>
          添史料
        </button>
      </p>
      {isAdding && (
        <Menu
          label="从总库里选"
          value=""
          set={(id) => (anchors.set([...anchors.value, id]), setAdding(false))}
          options={others.map(([id, { label, opening }]) => [id, `${label}　${opening}`])}
        />
      )}
    </>
  );
}

export function Claims({ project }: { project: string }) {
  return (
    <Await of={useCall("claims", { project })}>
      {({ claims, verdicts }) =>
        claims.length ? (
          <>
            <p class="hint">
              “独立来源”不是页数：同一文书的几页、几种书转抄的同一段话，都只算一个。论点的措辞在“大纲”里改。
            </p>
            {claims.map((claim) => (
              <Claim key={claim.title} project={project} claim={claim} verdicts={verdicts} />
            ))}
          </>
        ) : (
          <p class="empty">论点还没有审理。生成文稿后，可以在这里看到。</p>
        )
      }
    </Await>
  );
}

const STANCES = { supports: "支持", contradicts: "相反", neutral: "中立" };

function Claim({ project, claim, verdicts }: { project: string; claim: ShownClaim; verdicts: string[] }) {
  const [verdict, setVerdict] = useState(claim.own?.[0] ?? verdicts[0] ?? "");
  const [reason, setReason] = useState(claim.own?.[1] ?? "");
  async function overrule(verdict: string | null) {
    await call("overrule", { project, title: claim.title, verdict, reason });
    announce("已保存，下次生成时生效。");
    refresh();
  }
  const rows = [
    ["独立来源", `支持的 ${claim.supporting} 个，相反的 ${claim.contrary} 个`],
    ["可以说", claim.may_claim],
    ["不可以说", claim.may_not_claim],
    ["欠缺", claim.lacks.join("；")],
    ["疑点", claim.doubts.join("　")],
    ["你的改判", claim.own?.join("：")],
  ];
  return (
    <article class="panel stack">
      <h2>
        {claim.number} {claim.title} <span class="chip">{claim.verdict}</span>
      </h2>
      <p class="prose">{claim.argument}</p>
      <dl>{rows.map(([name, words]) => words && [<dt>{name}</dt>, <dd>{words}</dd>])}</dl>
      <details>
        <summary>所据的 {claim.sources.length} 条史料</summary>
        {claim.sources.map((source) => (
          <p class="sample" lang="zh-Hant">
            {source.stance && <span class={`chip ${source.stance}`}>{STANCES[source.stance]}</span>} {source.words}{" "}
            <PageLink id={source.piece_id} words={source.words}>
              《{source.book}》
            </PageLink>
            {!source.counts && <small>不另算一个来源</small>}
          </p>
        ))}
      </details>
      <details>
        <summary>我不同意这个裁定</summary>
        <Form submit="改判" act={() => overrule(verdict)}>
          <Menu label="改为" value={verdict} set={setVerdict} options={verdicts.map((one) => [one, one])} />
          <Lines label="理由" required value={reason} set={setReason} />
          {claim.own && <Button act={() => overrule(null)}>撤回改判</Button>}
        </Form>
      </details>
    </article>
  );
}
