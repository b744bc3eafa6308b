// Searching every book on this computer.

import { call, download } from "../api";
import { Await, Button, useLoading } from "../loading";
import { numberIn } from "../numbers";
import { Figure, Filter, pageAsked, Pager, placeOf, SearchBox, Settled, Tick } from "../parts";
import { choose, openPage, place } from "../place";
import type { Asked, Found, Hit } from "../types";
import { count, yearName } from "../words";

export function Search({ project }: { project: string }) {
  const { words = "", scope, book, dynasty, voice, from, until } = place.value.options;
  const asked: Asked = {
    ...{ words, book, dynasty, voice, project: project || null, in_scope: !!scope },
    ...{ first_year: numberIn(from), last_year: numberIn(until) },
  };
  const page = pageAsked();
  const found = useLoading(async () => (words.trim() ? call("find_words", { asked, page }) : null), [asked, page]);
  const typed = (name: string) => ({
    value: place.value.options[name] ?? "",
    set: (value: string) => choose({ [name]: value, page: undefined }),
  });
  const year = (name: string) => ({
    value: numberIn(typed(name).value),
    set: (year: number | null) => typed(name).set(String(year ?? "")),
  });
  const { by_book = [], by_dynasty = [] } = found.value ?? {};
  return (
    <>
      <SearchBox name="words" example="检索本机所有的书，不分繁简异体" />
      {words && (
        <div class="grid">
          <Filter name="book" label="书" options={by_book.map(([id, title, n]) => [id, `${title}（${n}）`])} />
          <Filter name="dynasty" label="成书时代" options={by_dynasty.map(([name, n]) => [name, `${name}（${n}）`])} />
          <Settled label="说话人" {...typed("voice")} example="正文、注或人名" />
          <Figure label="公元起" {...year("from")} example="960" />
          <Figure label="公元止" {...year("until")} example="1279" />
        </div>
      )}
      <Await of={found} busy="正在检索……第一次要先给书建索引，需要等一会儿。">
        {(found) =>
          found ? (
            <>
              <p class="row">
                <span class="grow hint">{count(found.hits.total)} 处，按年代排列</span>
                {project && (
                  <Tick label="只查研究范围" value={!!scope} set={(is) => typed("scope").set(is ? "1" : "")} />
                )}
                <Button disabled={!found.hits.total} act={() => download("export_found", { asked })}>
                  导出 Excel
                </Button>
              </p>
              <Hits found={found} />
              <Pager of={found.hits} />
            </>
          ) : (
            <dl class="panel">
              <dt>劝分 抑配</dt>
              <dd>两个词都在同一页或紧邻的页上</dd>
              <dt>祈雨|求雨</dt>
              <dd>任何一个</dd>
              <dt>祈雨 -土龙</dt>
              <dd>不含后一个</dd>
              <dt>劝分 ~20 抑配</dt>
              <dd>相距二十字以内</dd>
            </dl>
          )
        }
      </Await>
    </>
  );
}

export function Hits({ found }: { found: Found }) {
  return (
    <>
      {!found.hits.total && (
        <p class="empty">
          本机的电子本里没有找到；原书未必没有。要查几个词，请用空格隔开。
          {found.nearest.length > 0 && "下面是最相近的文字。"}
        </p>
      )}
      <ul class="list">
        {[...found.hits.items, ...found.nearest].map((hit) => (
          <li>
            <Sighting hit={hit} />
          </li>
        ))}
      </ul>
    </>
  );
}

function Sighting({ hit }: { hit: Hit }) {
  const year = hit.year !== null && yearName(hit.year);
  const open = () => getSelection()?.isCollapsed !== false && openPage(hit.piece_id, hit.match);
  return (
    <div class="hit" lang="zh-Hant" onClick={open}>
      <p class="source">
        {hit.before}
        <mark>{hit.match}</mark>
        {hit.after}
      </p>
      <p>
        <button class="plain">{placeOf(hit)}</button>
        <small>
          {[hit.dynasty && `成书于${hit.dynasty}`, hit.voice ?? (hit.in_note && "注文"), hit.era, year]
            .filter(Boolean)
            .join(" · ")}
        </small>
      </p>
    </div>
  );
}
