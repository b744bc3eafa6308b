// Searching for modern studies: full texts for a decision, and works for a paper's library.

import { useState } from "preact/hooks";
import { call } from "../api";
import { isWorking, JobEnding, lastJob, start } from "../jobs";
import { announce, Await, Button, Drop, Form, refresh, useCall } from "../loading";
import { Line, Panel } from "../parts";
import { to } from "../place";
import type { Searched } from "../types";
import { NOT_FETCHED } from "../words";

export function Literature({ project }: { project: string }) {
  const [key, setKey] = useState("");
  const job = lastJob("search_literature", project);
  const saveKey = () => call("set_openalex_key", { key }).then(() => (setKey(""), refresh()));
  return (
    <Await of={useCall("literature", { project })}>
      {({ has_key, last }) => (
        <>
          <Panel hint="检索 OpenAlex 和 Crossref，另行检索相反的结果，并追查一层引文。模型按题目和摘要初筛，通常用十万到四十万词元。两处收录的中文论著很少，请从知网导出题录补上。">
            <details open={!has_key}>
              <summary>OpenAlex 的密钥{has_key ? "（已保存）" : "：到 openalex.org 免费注册即得"}</summary>
              <Form submit="保存密钥" act={saveKey}>
                <Line label="密钥" secret required value={key} set={setKey} />
              </Form>
            </details>
            <p>
              <Button
                look="primary"
                disabled={isWorking()}
                act={() => start("search_literature", { project, export: null })}
              >
                {last ? "再检索一次" : "开始检索"}
              </Button>
            </p>
            <Drop take={(file) => start("search_literature", { project, export: file })}>筛选从知网等处导出的题录</Drop>
          </Panel>
          <JobEnding job={job} />
          {last && <Found project={project} found={last} added={job?.result?.new.length} />}
        </>
      )}
    </Await>
  );
}

function Found({ project, found, added }: { project: string; found: Searched; added?: number }) {
  async function add(key: string) {
    await call("add_works", { project, keys: [key] });
    announce("已加入参考文献。");
    refresh();
  }
  return (
    <Panel
      title={`检得 ${found.records} 条，留下 ${found.sought} 条${added === undefined ? "" : `，其中新增 ${added} 条`}`}
    >
      {found.not_run.length > 0 && (
        <p class="notice">
          有 {found.not_run.length} 次检索没有得到答复，可能是当天的额度用完了。过后再检索，只会补做这些。
        </p>
      )}
      {found.retracted.map((title) => (
        <p class="differs">已撤稿，不予采用：{title}</p>
      ))}
      {found.fetched.length > 0 && <p>取得全文 {found.fetched.length} 篇。</p>}
      {found.missing.length > 0 && (
        <p>
          以下各篇没能取得全文。你能找到的，请在<a href={to("settings")}>“设置”</a>里放入。
        </p>
      )}
      <ul class="list">
        {found.missing.map((one) => (
          <li>
            {one.title} <small>{[one.doi, NOT_FETCHED[one.why]].filter(Boolean).join(" · ")}</small>
          </li>
        ))}
        {found.proposed.map((one) => (
          <li class="row">
            <span class="grow">
              {one.title}
              <small>{[...one.authors.slice(0, 3), one.year].join(" ")}</small>
            </span>
            {one.resolves && <span class="chip exact">正文里标着【待核】</span>}
            <Button act={() => add(one.key)}>加入参考文献</Button>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
