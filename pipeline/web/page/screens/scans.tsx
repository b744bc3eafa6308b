// A scanned page line by line: each picture beside its text, which the person may correct.

import { useState } from "preact/hooks";
import { call } from "../api";
import { Await, useCall, useLoading } from "../loading";
import { Menu } from "../parts";
import { choose, place } from "../place";
import { flush, post, typing } from "../saving";
import type { ShownLine } from "../types";

/** Pixels from one character to the next, in the picture and in the text alike. */
const STEP = 26;
const STATES = { collated: "已校", margin: "版心等，未收", uncertain: "存疑", amended: "模型已改", read: "" };

export function Scans({ project }: { project: string }) {
  return (
    <Await of={useCall("sheets", { project })}>
      {(sheets) => {
        const image = place.value.options.image ?? sheets[0]?.image;
        if (!image) return <p class="empty">没有扫描件。可以在“设置”里放入。</p>;
        const options = sheets.map((one, at): [string, string] => [one.image, `${at + 1}. ${one.file}`]);
        return (
          <>
            <Menu label="图像" value={image} set={(image) => choose({ image })} options={options} />
            <p class="hint">改了字就会保存；不改而按回车，记为已校。下次生成时生效。</p>
            <Sheet key={image} project={project} image={image} />
          </>
        );
      }}
    </Await>
  );
}

function Sheet({ project, image }: { project: string; image: string }) {
  return (
    <Await of={useLoading(() => flush().then(() => call("sheet", { project, image })), image)}>
      {({ vertical, lines }) => (
        <div class={vertical ? "sheet vertical" : "sheet"}>
          {lines.map((line) => (
            <ScanLine line={line} save={(text) => post("correct_line", { project, image, at: line.at, text })} />
          ))}
        </div>
      )}
    </Await>
  );
}

function ScanLine({ line, save }: { line: ShownLine; save: (text: string) => void }) {
  const [state, setState] = useState(line.state);
  const [text, setText] = useState(line.text);
  const [isChanged, setChanged] = useState(false);
  function mark(changed: boolean) {
    typing.value += Number(changed) - Number(isChanged);
    setChanged(changed);
  }
  function keep() {
    save(text);
    setState("collated");
    mark(false);
  }
  const length = [...line.recognised].length;
  const remarks = [
    STATES[state],
    state === "uncertain" && line.doubts.join("、"),
    state === "uncertain" && line.suggestion && `模型读作（未采用）：${line.suggestion}`,
    state === "amended" && `原识别：${line.recognised}`,
  ];
  return (
    <figure class={state}>
      <img src={line.picture} alt={line.recognised} style={{ inlineSize: `${length * STEP}px` }} />
      <input
        lang="zh-Hant"
        aria-label="这一行的文字"
        maxLength={500}
        style={{ inlineSize: `${(Math.max(length, [...text].length) + 1) * STEP}px` }}
        value={text}
        onInput={(event) => (setText(event.currentTarget.value), mark(true))}
        onBlur={() => isChanged && keep()}
        onKeyDown={(event) => event.key === "Enter" && !event.isComposing && keep()}
      />
      <figcaption>{remarks.filter(Boolean).join("　")}</figcaption>
    </figure>
  );
}
