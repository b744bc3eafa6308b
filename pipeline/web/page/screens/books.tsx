// Finding and fetching books, and choosing those that a project reads.

import { useRef, useState } from "preact/hooks";
import { call } from "../api";
import { isWorking, JobEnding, lastJob, start, succeeds } from "../jobs";
import { announce, Await, Button, Form, useCall } from "../loading";
import { rangesIn } from "../numbers";
import { Line, pageAsked, PageLink, Pager, Panel, Parsed, SearchBox, Tick } from "../parts";
import { place, to } from "../place";
import { Edit } from "../saving";
import type { Survey as Surveyed, SurveyedBook } from "../types";
import { count, money } from "../words";

const BOOKS_AT_FIRST = 8;

interface Scope {
  ids: string[];
  set: (ids: string[]) => void;
  /** To the scope as it is by then. */
  add: (id: string) => void;
}

/** A book that is fetched while a scope is being chosen joins it. */
function Fetch({ id, scope, label = "下载" }: { id: string; scope?: Scope; label?: string }) {
  async function fetch() {
    await start("fetch", { ids: [id] });
    if (await succeeds()) scope?.add(id);
  }
  return (
    <Button disabled={isWorking()} act={fetch}>
      {label}
    </Button>
  );
}

/** A whole book takes the place of its parts, and a part that of the whole. */
function InScope({ id, label, scope }: { id: string; label: string; scope: Scope }) {
  const others = scope.ids.filter((one) => one !== id && !one.startsWith(`${id}:`) && !id.startsWith(`${one}:`));
  return <Tick label={label} value={scope.ids.includes(id)} set={(is) => scope.set(is ? [...others, id] : others)} />;
}

/** All of a book, or some of its 卷. */
function Extent({ id, scope }: { id: string; scope: Scope }) {
  const parts = scope.ids.filter((one) => one.split(":")[0] === id);
  const set = (ids: string[]) => scope.set([...scope.ids.filter((one) => !parts.includes(one)), ...ids]);
  const setJuan = (ranges: string[]) => set(ranges.length ? ranges.map((range) => `${id}:${range}`) : [id]);
  const juan = parts.flatMap((one) => one.split(":").slice(1)).join("，");
  return (
    <>
      {parts.length > 0 && (
        <Parsed
          label="只读哪几卷"
          example="全书；或如 3-5，8"
          remedy="请写卷数，如 3-5，8。"
          value={juan}
          read={rangesIn}
          set={setJuan}
        />
      )}
      <Tick label="列入范围" value={parts.length > 0} set={(is) => set(is ? [id] : [])} />
    </>
  );
}

export function Books({ project }: { project: string }) {
  const [mirror, setMirror] = useState("");
  return (
    <>
      <Catalogue project={project} />
      <details>
        <summary>下载不了？</summary>
        <Form submit="保存" act={() => call("set_mirror", { address: mirror }).then(() => announce("已保存。"))}>
          <Line
            label="镜像地址"
            required
            value={mirror}
            set={setMirror}
            hint="书默认从 GitHub 上的 Kanripo 汉籍库下载。"
          />
        </Form>
      </details>
    </>
  );
}

function Catalogue({ project, scope }: { project: string; scope?: Scope }) {
  const words = place.value.options.words ?? "";
  return (
    <>
      <SearchBox name="words" example="按书名、撰人或朝代查书目" />
      <JobEnding job={lastJob("fetch")} />
      <Await of={useCall("catalogue", { project: project || null, words, page: pageAsked() })}>
        {({ is_here, books }) =>
          is_here ? (
            <>
              <p class="hint">
                {words
                  ? `书目中有 ${count(books.total)} 种。`
                  : `本机有 ${count(books.total)} 种。要下载别的书，请查书目。`}
              </p>
              <ul class="list">
                {books.items.map((book) => (
                  <li class="row">
                    <span class="grow" lang="zh-Hant">
                      《{book.title}》<small>{[book.dynasty, ...book.authors].join(" ")}</small>
                    </span>
                    {!book.on_disk ? (
                      <Fetch id={book.id} scope={scope} />
                    ) : scope ? (
                      <Extent id={book.id} scope={scope} />
                    ) : (
                      <small>已在本机</small>
                    )}
                  </li>
                ))}
              </ul>
              <Pager of={books} />
            </>
          ) : (
            <p class="empty">
              还没有书目。有了它，才能按书名找书。
              <Fetch id="KR-Catalog" label="下载书目" />
            </p>
          )
        }
      </Await>
    </>
  );
}

/** The books that a project reads, each of which can be taken out. */
export function ScopeList({ project, scope }: { project: string; scope: Omit<Scope, "add"> }) {
  const titles = useCall("titles", { project, scope: scope.ids }).value ?? {};
  const named = (id: string) => {
    const [book = "", juan] = id.split(":");
    return `${titles[book] ? `《${titles[book]}》` : book}${juan ? `卷 ${juan}` : ""}`;
  };
  return (
    <p class="row scope">
      {scope.ids.map((id) => (
        <span class="chip" lang="zh-Hant">
          {named(id)}
          <button
            class="plain"
            aria-label={`移出${named(id)}`}
            onClick={() => scope.set(scope.ids.filter((one) => one !== id))}
          >
            ×
          </button>
        </span>
      ))}
      {!scope.ids.length && <span class="hint">还没有选书。</span>}
    </p>
  );
}

export function Survey({ project }: { project: string }) {
  const job = lastJob("survey", project);
  const add = useRef<Scope["add"]>(() => {});
  const hasBooks = useCall("catalogue", { project, words: "", page: 1 }).value?.books.total !== 0;
  const key = `${location.pathname}survey/${project}`;
  if (job?.result) sessionStorage.setItem(key, JSON.stringify(job.result));
  const survey = JSON.parse(sessionStorage.getItem(key) ?? "null") as Surveyed | null;
  return (
    <Edit file="settings" project={project}>
      {(settings, change) => {
        const set = (ids: string[]) => change({ ...settings, scope: ids });
        add.current = (id) => set([...new Set([...settings.scope, id])]);
        const scope = { ids: settings.scope, set, add: (id: string) => add.current(id) };
        return (
          <>
            <div class="panel pinned row">
              <b>研究范围</b>
              <ScopeList project={project} scope={scope} />
              {scope.ids.length > 0 && <a href={to("")}>选好了 →</a>}
            </div>
            {!hasBooks && <p class="notice">本机还没有书。先在下面查书目，下载几种可能有关的。</p>}
            {hasBooks && (
              <Panel
                title="史料在哪些书里"
                hint="普查把课题换成古书的说法，查遍本机的书，按可能相关的页数排列。连了模型的，会向它问一两次措辞。"
              >
                <p>
                  <Button
                    look={survey ? undefined : "primary"}
                    disabled={isWorking()}
                    act={() => start("survey", { project })}
                  >
                    {survey ? "重新普查" : "普查全部藏书"}
                  </Button>
                </p>
                <JobEnding job={job} />
                {survey && <Findings survey={survey} scope={scope} />}
              </Panel>
            )}
            <Panel title="自己挑书">
              <Catalogue project={project} scope={scope} />
            </Panel>
          </>
        );
      }}
    </Edit>
  );
}

function Findings({ survey, scope }: { survey: Surveyed; scope: Scope }) {
  const [most, setMost] = useState(BOOKS_AT_FIRST);
  return (
    <>
      <p class="hint">
        查了 {survey.searched} 种书。
        {Object.entries(survey.wording).map(([theme, words]) => `“${theme}”所用的词：${words.join("、")}。`)}
        不合意，可在“设置”里自定主题，再普查一次。
      </p>
      {!survey.books.length && <p class="empty">本机的书里没有找到相关的页。可以下载别的书，或在“设置”里改写主题。</p>}
      {survey.books.slice(0, most).map((book) => (
        <Finding book={book} scope={scope} />
      ))}
      {survey.books.length > most && (
        <button onClick={() => setMost(Infinity)}>显示全部 {survey.books.length} 种</button>
      )}
      {survey.not_fetched.length > 0 && <h3>书目中还可能有用的书</h3>}
      <ul class="list">
        {survey.not_fetched.map((book) => (
          <li class="row">
            <span class="grow" lang="zh-Hant">
              《{book.title}》<small>{book.dynasty}</small>
            </span>
            <Fetch id={book.id} scope={scope} />
          </li>
        ))}
      </ul>
    </>
  );
}

function Finding({ book, scope }: { book: SurveyedBook; scope: Scope }) {
  return (
    <article class="entry stack">
      <h3 lang="zh-Hant">
        《{book.title}》<small>{book.dynasty}</small>
      </h3>
      <p class="hint">
        {count(book.all_pages)} 页中约 {count(book.pages)} 页相关。
        {book.tokens > 0 && `筛选全书约需 ${count(book.tokens)} 词元${book.cost ? `，${money(book.cost)}` : ""}。`}
      </p>
      {book.samples.slice(0, 2).map((sample) => (
        <p class="sample" lang="zh-Hant">
          {sample.text} <PageLink id={sample.piece_id}>{sample.position || "看原书"}</PageLink>
        </p>
      ))}
      <p class="row">
        <InScope id={book.id} label="全书" scope={scope} />
        {book.clusters.map((one) => (
          <InScope id={one.scope} label={`${one.position}（${one.pages} 页）`} scope={scope} />
        ))}
      </p>
    </article>
  );
}
