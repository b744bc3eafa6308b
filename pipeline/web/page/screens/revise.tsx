// Changing the paper by instruction or from Word, and comparing its versions.

import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { call, download } from "../api";
import { forgetEnding, isWorking, JobEnding, lastJob, start } from "../jobs";
import { announce, Await, Button, Drop, Form, refresh, useCall, useLoading } from "../loading";
import { Changes, Lines, Menu, Panel, Tick } from "../parts";
import { choose, place, to } from "../place";
import { saveAll } from "../saving";
import type { Estimate, Merged, Proposed, ReviseAsks } from "../types";
import { ODDITIES } from "../words";
import { Cost } from "./build";

/** The number of the last job whose proposal was accepted or put aside. */
const settled = signal(Number(sessionStorage.getItem("settled")));
const UNSENT = `${location.pathname}instruction`;
const instruction = signal(localStorage.getItem(UNSENT) ?? "");
instruction.subscribe((typed) => (typed ? localStorage.setItem(UNSENT, typed) : localStorage.removeItem(UNSENT)));

export function Revise({ project }: { project: string }) {
  const [priced, setPriced] = useState<{ asks: ReviseAsks; estimate: Estimate } | null>(null);
  const [accepted, setAccepted] = useState(0);
  const apparatus = useCall("apparatus", { project });
  const job = lastJob("revise", project);
  const key = `${location.pathname}proposed/${project}`;
  if (job?.result && job.number !== settled.value)
    sessionStorage.setItem(key, JSON.stringify({ asks: job.asked, proposed: job.result }));
  const waiting = JSON.parse(sessionStorage.getItem(key) ?? "null") as { asks: ReviseAsks; proposed: Proposed } | null;

  async function price(instruction: string | null, report: string | null) {
    await saveAll();
    const asks = { project, instruction, report };
    setAccepted(0);
    setPriced({ asks, estimate: await call("estimate_revision", asks) });
  }

  function settle(count: number) {
    sessionStorage.setItem("settled", String((settled.value = job?.number ?? 0)));
    sessionStorage.removeItem(key);
    if (count) instruction.value = "";
    setAccepted(count);
    refresh();
  }

  if (waiting) return <Proposal {...waiting} settle={settle} />;
  return (
    <Await of={apparatus}>
      {({ comments }) => (
        <>
          {accepted > 0 && (
            <p class="notice good">
              已把 {accepted} 项修改写入正文。<a href={to("")}>去生成新的 Word 稿 →</a>
            </p>
          )}
          <JobEnding job={job?.number === settled.value ? null : job} />
          <Panel title="请模型修改" hint="模型只提出修改，逐项由你取舍；没有提到的地方一字不动。">
            <Form submit="估算费用" act={() => price(instruction.value, null)}>
              <Lines
                label="修改要求"
                required
                value={instruction.value}
                set={(typed) => ((instruction.value = typed), setPriced(null))}
                example="例如：第二节补入朱熹的例子，删去与第三节重复的议论"
              />
            </Form>
            {priced && (
              <div class="notice stack">
                <Cost of={priced.estimate} />
                <p>
                  <Button
                    look="primary"
                    disabled={isWorking()}
                    act={() => start("revise", priced.asks).then(() => setPriced(null))}
                  >
                    请模型提出修改
                  </Button>
                </p>
              </div>
            )}
            <Drop take={(file) => price(null, file)} accept=".docx,.md,.txt,.pdf">
              或者上传审稿意见，逐条修改，并草拟修改说明
            </Drop>
            {comments.length > 0 && (
              <>
                <h3>Word 稿里的批注</h3>
                {comments.map((one) => (
                  <p>
                    {one.text} <small>{`${one.author}批在“${one.on}”`}</small>
                  </p>
                ))}
                <p>
                  <Button act={() => price(null, null)}>按这些批注修改</Button>
                </p>
              </>
            )}
          </Panel>
          <FromWord project={project} />
        </>
      )}
    </Await>
  );
}

function Proposal(props: { asks: ReviseAsks; proposed: Proposed; settle: (accepted: number) => void }) {
  const { changes, declined, of } = props.proposed;
  const [numbers, setNumbers] = useState(changes.filter((one) => !one.is_to_your_words).map((one) => one.number));
  async function accept() {
    await call("accept", { ...props.asks, of, numbers });
    props.settle(numbers.length);
  }
  return (
    <>
      <p class="row pinned">
        <span class="grow">模型提出 {changes.length} 项修改。</span>
        <Button look="primary" disabled={!numbers.length} act={accept}>
          采纳所选的 {numbers.length} 项
        </Button>
        <button onClick={() => props.settle(0)}>都不要</button>
      </p>
      {changes.map((change) => (
        <Panel>
          <Tick
            label={`采纳：${change.requests.join("；")}`}
            value={numbers.includes(change.number)}
            set={(is) => setNumbers([...numbers.filter((n) => n !== change.number), ...(is ? [change.number] : [])])}
          />
          <p class="hint">
            {change.responses.join("　")}
            {change.is_met.includes(false) && "（模型自认没有完全做到。）"}
            {change.new_pages.length > 0 && `会新收 ${change.new_pages.length} 页史料。`}
          </p>
          {change.is_to_your_words && <p class="notice">这一项改动了你自己写的段落。</p>}
          <Changes of={change.text} />
          {change.outline.length > 0 && (
            <details>
              <summary>大纲的相应改动</summary>
              <Changes of={change.outline} />
            </details>
          )}
        </Panel>
      ))}
      {declined.map((one) => (
        <p class="notice">
          没有修改：{one.request}　{one.response}
        </p>
      ))}
    </>
  );
}

function FromWord({ project }: { project: string }) {
  const [merged, setMerged] = useState<Merged | null>(null);
  async function merge(file: string) {
    await saveAll();
    setMerged(await call("merge", { project, file }));
    refresh();
  }
  return (
    <Panel
      title="并入在 Word 里改过的稿子"
      hint="你或导师改的都可以，隔多久都行。修订视为已接受，引文会重新核对。程序所排的脚注和参考文献不能改写，要补充的请另加自己的脚注。"
    >
      <Drop take={merge} accept=".docx">
        改过的 Word 稿
      </Drop>
      {merged && (
        <div class="notice good stack">
          <p>
            {merged.changes ? `并入了 ${merged.changes} 处改动。` : "文字没有变化。"}
            {merged.comments > 0 && `收下 ${merged.comments} 条批注，列在上面。`}
            {merged.changes > 0 && <a href={to("")}>去生成新的 Word 稿 →</a>}
          </p>
          {merged.conflicts.length > 0 && (
            <p>
              有 {merged.conflicts.length} 处两边都改了，两种写法都已保留。请到<a href={to("text")}>正文</a>
              里找【冲突】，各留一方。
            </p>
          )}
          {[...merged.to_check, ...merged.not_carried].map(([kind, words]) => (
            <p>
              {ODDITIES[kind]}
              {words && `：${words}`}
            </p>
          ))}
        </div>
      )}
    </Panel>
  );
}

export function Versions({ project }: { project: string }) {
  return (
    <Await of={useCall("versions", { project })}>
      {(versions) => {
        if (versions.length < 2)
          return <p class="empty">每生成一次不同的文稿，就留下一个版本。现在还不到两个，无从比较。</p>;
        const { old = String(versions.length - 1), now = String(versions.length) } = place.value.options;
        const options = versions.map(({ number, time }): [string, string] => [
          String(number),
          `第 ${number} 版 ${time ? new Date(time).toLocaleString("zh-CN") : ""}`,
        ]);
        return (
          <>
            <div class="grid">
              <Menu label="从" value={old} set={(old) => choose({ old })} options={options} />
              <Menu label="到" value={now} set={(now) => choose({ now })} options={options} />
            </div>
            <Comparison project={project} old={Number(old)} new={Number(now)} />
          </>
        );
      }}
    </Await>
  );
}

function Comparison(asks: { project: string; old: number; new: number }) {
  async function restore() {
    await saveAll();
    const { stale } = await call("overview", { project: asks.project });
    const isEdited = stale.some(({ reasons }) => reasons.some((reason) => reason.includes("edit")));
    const loss = "你后来的改动还没有生成，不在任何版本里，恢复后就看不到了。要留下它们，请先生成一次。";
    if (!confirm(`把文稿恢复为第 ${asks.old} 版？${isEdited ? loss : "其他版本仍然保留。"}`)) return;
    forgetEnding();
    await call("restore", { project: asks.project, version: asks.old });
    announce("正文和摘要已恢复，请重新生成。你对史料的审定不随之恢复。");
  }
  return (
    <Await of={useLoading(() => call("compare", asks), asks)}>
      {({ paragraphs }) => (
        <>
          <p class="row">
            <Button act={() => download("tracked_changes", asks)}>下载带修订标记的 Word 稿</Button>
            <Button act={restore}>恢复第 {asks.old} 版</Button>
          </p>
          <Panel>{paragraphs.length ? <Changes of={paragraphs} /> : <p class="empty">两版的文字相同。</p>}</Panel>
        </>
      )}
    </Await>
  );
}
