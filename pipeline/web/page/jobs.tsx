// Long work, of which the server runs one piece at a time: building, fetching, surveying, revising and upgrading.

import { signal } from "@preact/signals";
import { request } from "./api";
import { Button, Fault, refresh } from "./loading";
import { saveAll } from "./saving";
import type { Api, JobState } from "./types";
import { count, money, ROLES, taskName } from "./words";

type Jobs = Api["jobs"];
type Job<N extends keyof Jobs> = Omit<JobState, "asked" | "result"> & {
  asked: Jobs[N]["asks"];
  result: Jobs[N]["gives"] | null;
};

const DOING = {
  build: "正在生成",
  fetch: "正在下载",
  search_literature: "正在检索文献",
  revise: "正在拟定修改",
  survey: "正在普查",
  upgrade: "正在升级",
};

const current = signal<JobState | null>(null);
let timer: number | undefined;

export const isWorking = () => current.value?.state === "running";

function follow(state: JobState | null) {
  const wasWorking = isWorking();
  current.value = state;
  clearTimeout(timer);
  if (isWorking()) timer = setTimeout(look, 300);
  else if (wasWorking) refresh();
}

function look() {
  request<JobState | null>("job").then(follow, () => follow(null));
}
look();
addEventListener("focus", look);

export async function start<N extends keyof Jobs>(name: N, asks: Jobs[N]["asks"]) {
  await saveAll();
  follow(await request(`job/${name}`, asks));
}

/** Whether the work that is running comes to its end. */
export function succeeds() {
  return new Promise<boolean>((resolve) => {
    const stop = current.subscribe((job) => {
      if (job?.state !== "running") queueMicrotask(() => (stop(), resolve(job?.state === "done")));
    });
  });
}

/** The last piece of work, if it is of this kind and this project. */
export function lastJob<N extends keyof Jobs>(name: N, project?: string) {
  const job = current.value;
  return job?.name === name && job.asked.project === project ? (job as unknown as Job<N>) : null;
}

const outdated = signal(0);

/** Once its cause is dealt with, how the last work ended is no longer shown. */
export const forgetEnding = () => void (outdated.value = current.value?.number ?? 0);

export function JobEnding({ job }: { job: Pick<JobState, "number" | "state" | "trouble" | "warnings"> | null }) {
  if (!job || job.state === "running" || job.number === outdated.value) return null;
  const warnings = [...new Map(job.warnings.map((one) => [one.detail, one])).values()];
  return (
    <>
      {job.trouble && <Fault trouble={job.trouble} />}
      {job.state === "cancelled" && <p class="notice">已停止。做完的部分都还在，再开始时会接着做，不重复付费。</p>}
      {warnings.length > 0 && (
        <details class="notice" open={warnings.length < 4}>
          <summary>{warnings.length} 条提示</summary>
          {warnings.map((one) => (
            <details>
              <summary>{one.cause + one.remedy}</summary>
              <pre>{one.detail}</pre>
            </details>
          ))}
        </details>
      )}
    </>
  );
}

export function JobBar() {
  const job = current.value;
  if (job?.state !== "running") return null;
  const counted = job.working.filter((one) => one.total).sort((a, b) => a.role.localeCompare(b.role));
  return (
    <div class="job" role="status">
      <p class="row">
        <b>{DOING[job.name as keyof Jobs]}</b>
        <span class="grow">
          {job.working[0] && job.working[0].task !== job.name && taskName(job.working[0].task)}
          {job.done.length > 0 && <small>　已完成 {job.done.length} 步</small>}
        </span>
        <Button act={async () => follow(await request("cancel", {}))}>停止</Button>
      </p>
      {counted.map((one) => (
        <p class="row">
          <progress class="grow" value={one.done} max={one.total} />
          <small>
            {ROLES[one.role] ?? ""} {count(one.done)} / {count(one.total)}
            {one.tokens > 0 && `，${count(one.tokens)} 词元`}
            {one.cost ? `，${money(one.cost)}` : ""}
          </small>
        </p>
      ))}
      {!counted.length && <progress />}
    </div>
  );
}
