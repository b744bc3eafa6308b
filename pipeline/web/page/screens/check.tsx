// The quotations of anyone's paper, against the library.

import { signal } from "@preact/signals";
import { call, download } from "../api";
import { Button, Drop } from "../loading";
import { PageLink, placeOf } from "../parts";
import type { Finding } from "../types";

const STATES = { differs: "与原书不同", not_found: "未找到", variant: "仅异体字不同", exact: "一致" };
const ORDER = Object.keys(STATES);

const checked = signal<{ file: string; name: string; findings: Finding[] } | null>(null);

export function Check({ project }: { project: string }) {
  const last = checked.value;
  async function check(file: string, name: string) {
    checked.value = { file, name, findings: await call("check_quotations", { project: project || null, file }) };
  }
  const rank = (one: Finding) =>
    misplacings(one).length && one.status !== "differs" ? 0.5 : ORDER.indexOf(one.status);
  const tally = Object.entries(STATES).map(
    ([status, words]) => `${words} ${last?.findings.filter((one) => one.status === status).length}`,
  );
  return (
    <>
      <p class="hint">找出一篇文章里的古籍引文，逐条与本机的书比对。不用模型，文章不会离开这台电脑。</p>
      <Drop take={check} accept=".docx,.md,.txt,.pdf">
        要核查的文章（docx、PDF、txt 或 md）
      </Drop>
      {last && (
        <p class="row">
          <span class="grow">
            <b>{last.name}</b>：{last.findings.length ? tally.join("，") : "没有找到古籍引文。"}
          </span>
          {/\.docx$/i.test(last.name) && last.findings.length > 0 && (
            <Button act={() => download("commented_copy", { project: project || null, file: last.file })}>
              下载带批注的 Word 稿
            </Button>
          )}
        </p>
      )}
      {last?.findings
        .toSorted((a, b) => rank(a) - rank(b))
        .map((one) => (
          <Result finding={one} />
        ))}
    </>
  );
}

function misplacings({ cited_book, cited_juan, cited_part, cited_chapter }: Finding) {
  const juan = cited_juan ?? cited_part;
  return [
    cited_book && `出处不合：文章注作《${cited_book}》`,
    juan && `卷次不合：文章注作卷${juan}`,
    cited_chapter && `篇名不合：文章注作《${cited_chapter}》`,
  ].filter(Boolean);
}

function Result({ finding }: { finding: Finding }) {
  const { status, piece_id, source_text, not_searched } = finding;
  return (
    <article class="panel stack">
      <p class="row">
        <span class={`chip ${status}`}>{STATES[status]}</span>
        {piece_id && (
          <PageLink id={piece_id} words={source_text ?? ""}>
            {placeOf(finding)}
          </PageLink>
        )}
        {misplacings(finding).map((words) => (
          <span class="chip differs">{words}</span>
        ))}
      </p>
      <p class="source">{finding.marked ?? finding.quotation}</p>
      {status === "differs" && <p class="hint">【】里箭头前是文章所引，后是原书。原书作：{source_text}</p>}
      {status === "not_found" && (
        <p class="hint">
          本机的书里没有这段话，这不等于引错。
          {not_searched.length > 0 &&
            `${finding.has_gap ? "电子本缺卷" : "尚未下载，或书目里没有"}：${not_searched.join("、")}。`}
        </p>
      )}
    </article>
  );
}
