// A project's settings, and the files that a person brings to it.

import { type Asks, call } from "../api";
import { Await, Button, Drop, refresh, useCall } from "../loading";
import { copy, fieldsOf, Figure, Line, Lines, Menu, Panel, Themes, Tick } from "../parts";
import { to } from "../place";
import { Edit } from "../saving";
import type { Settings as Values } from "../types";
import { ScopeList } from "./books";

type Shelf = Asks<"add_file">["shelf"];

const SHELVES: [Shelf, string, string][] = [
  [
    "sources",
    "自备的史料和扫描件",
    "txt、docx、epub、PDF 或图片，文件名请用书名，图片如“某某县志_12.jpg”。生成时与所选的书一同筛选；扫描件那时才识别，随后可在“扫描件”页校改。",
  ],
  ["references", "参考文献题录", "从知网、Zotero 或 EndNote 导出的文件。文稿只引用这里有的今人论著。"],
  ["scholarship", "今人论著的全文", "PDF 或 docx，文件名用论著的题名。有全文才能按页引用。"],
  ["figures", "插图", "PNG 或 JPEG。放入后复制它的标记，贴到正文里单独成段，再改上图题。"],
];
const STUDIES: typeof SHELVES = [["sources", "研究文献", "论文的 PDF、docx 或 txt，一项研究一个文件。"]];

const LOOKS: [NonNullable<Values["report_theme"]>, string][] = [
  ["claude", "温润（浅色）"],
  ["academic", "学术（浅色）"],
  ["datalab", "数据（浅色）"],
  ["datalab-dark", "数据（深色）"],
  ["presentation", "演示（深色）"],
];

export function Settings({ project }: { project: string }) {
  const isPaper = useCall("project_card", { project }).value?.kind !== "decision";
  return (
    <>
      <Edit file="settings" project={project}>
        {(values, change) => (
          <>
            <Panel>
              <Lines label="想研究什么" value={values.idea} set={(idea) => change({ ...values, idea })} />
              {!isPaper && (
                <Menu
                  label="报告的版式"
                  value={values.report_theme ?? "claude"}
                  set={(report_theme) => change({ ...values, report_theme })}
                  options={LOOKS}
                />
              )}
            </Panel>
            {isPaper && <OfPaper project={project} values={values} change={change} />}
          </>
        )}
      </Edit>
      <Await of={useCall("files", { project })}>
        {({ by_shelf, works }) =>
          (isPaper ? SHELVES : STUDIES).map(([shelf, title, hint]) => (
            <Panel title={title} hint={hint}>
              <ul class="list">
                {by_shelf[shelf]?.map((name) => (
                  <li class="row">
                    <span class="grow">{name}</span>
                    {shelf === "figures" && (
                      <Button look="plain" act={() => copy(`![图题](figures/${name})`)}>
                        复制标记
                      </Button>
                    )}
                    <Button look="plain" act={() => call("remove_file", { project, shelf, name }).then(refresh)}>
                      移除
                    </Button>
                  </li>
                ))}
              </ul>
              {shelf === "references" && works > 0 && <p class="hint">共读到 {works} 条题录。</p>}
              <Drop multiple take={(file) => call("add_file", { project, shelf, file }).then(refresh)}>
                放入{title}
              </Drop>
            </Panel>
          ))
        }
      </Await>
    </>
  );
}

function OfPaper({ project, values, change }: { project: string; values: Values; change: (values: Values) => void }) {
  const field = fieldsOf(values, change);
  return (
    <>
      <Panel title="范围与主题" hint="不写主题，就由研究计划提出。自己写了，就照你写的筛选。">
        <ScopeList project={project} scope={{ ids: values.scope, set: field("scope").set }} />
        <a href={to("survey")}>去选书 →</a>
        <Themes themes={values.themes ?? []} set={(themes) => field("themes").set(themes.length ? themes : null)} />
        <Figure label="最多读多少页" hint="留空则全读。想先花很少的钱试一下，可以填 200。" {...field("limit")} />
      </Panel>
      <Panel title="文稿">
        <div class="grid">
          <Menu
            label="体例"
            {...field("form")}
            options={[
              ["article", "期刊论文"],
              ["chapters", "章节体"],
            ]}
          />
          <Menu
            label="行文用字"
            {...field("script")}
            options={[
              ["simplified", "简体"],
              ["traditional", "繁体"],
            ]}
          />
          <Menu
            label="脚注格式"
            {...field("style")}
            options={[
              ["lishi-yanjiu", "《历史研究》"],
              ["gb7714-2015", "GB/T 7714—2015"],
              ["gb7714-2025", "GB/T 7714—2025"],
            ]}
          />
          <Figure label="字数" example="12000" {...field("length")} />
        </div>
        <div class="grid">
          <Line label="作者" {...field("author")} />
          <Line label="单位" {...field("affiliation")} />
          <Line label="拟投刊物" value={values.journal ?? ""} set={(typed) => field("journal").set(typed || null)} />
        </div>
        <p class="row">
          <Tick label="另出一份匿名稿" {...field("anonymous")} />
          <Tick label="加目录" {...field("toc")} />
          <Tick label="撰写前先为各论点找反证" {...field("claims")} />
        </p>
      </Panel>
    </>
  );
}
