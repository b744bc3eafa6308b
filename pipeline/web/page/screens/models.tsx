// Connecting a model. A key goes to the server, and never comes back.

import { useState } from "preact/hooks";
import { type Asks, call, Refusal, translate, trouble } from "../api";
import { announce, Await, Button, Fault, Form, refresh, useAction, useCall } from "../loading";
import { numberIn } from "../numbers";
import { copy, Figure, Line, Menu, Panel } from "../parts";
import { to } from "../place";
import type { Models as Cast, Trouble } from "../types";
import { PROVIDERS, ROLES } from "../words";

type Role = Asks<"connect">["roles"][number];

const inUse = (cast: Cast) => [...new Set(cast.players.flatMap((one) => one.model ?? []))].join("、");

export function Models({ project }: { project: string }) {
  const [faults, setFaults] = useState<Trouble[] | null>(null);
  const [, run] = useAction();

  async function test() {
    setFaults(null);
    const failed = (await call("try_models", {})).filter((finding) => !finding.ok);
    setFaults(await translate([...new Set(failed.map((finding) => finding.detail))]));
  }

  async function setBudget(tokens: number) {
    await call("set_budget", { tokens });
    announce("预算已保存。");
  }

  return (
    <Await of={useCall("models", {})}>
      {(cast) => (
        <>
          <Panel title="连接模型" hint="模型负责筛选和撰写，引文和脚注由程序核对。不连模型也能检索，并按字面辑出史料。">
            {inUse(cast) && <p class="notice">现在用的是 {inUse(cast)}。要换模型或密钥，才需要再填。</p>}
            <Connect cast={cast} test={test} />
            {faults?.map((trouble) => (
              <Fault trouble={trouble} />
            ))}
            {faults?.length === 0 && (
              <p class="notice good">
                {cast.players.some((one) => one.is_relayed) ? "已设为中转，无从测试。" : "连接正常。"}
                <a href={to("")}>{project ? "回到课题" : "去建立或打开课题"} →</a>
              </p>
            )}
          </Panel>
          {cast.players.some((one) => one.model) && (
            <Panel
              title="现在的分工"
              hint="两位“初筛”各自通读，意见不一时由“仲裁”定夺；“质询”专找反证。都用同一个模型也可以。"
            >
              <dl>
                {cast.players.map((one) => (
                  <>
                    <dt>{ROLES[one.role]}</dt>
                    <dd>
                      {one.model ?? "不用模型"}
                      {one.is_relayed && "（中转）"}
                    </dd>
                  </>
                ))}
              </dl>
              <Figure
                label="单次生成的预算（词元）"
                hint="词元（token）是模型计费的单位，一个汉字约合一个。用到这个数就停下。"
                value={cast.budget}
                set={(tokens) => run(() => setBudget(tokens ?? 0))}
              />
              <p>
                <Button act={test}>再测试一次</Button>
              </p>
            </Panel>
          )}
          <Assistant />
        </>
      )}
    </Await>
  );
}

function Assistant() {
  return (
    <Panel
      title="在 AI 助手里使用"
      hint="把下面的设置粘贴到 Claude 桌面版、Cursor 等助手的 MCP 设置里，它就能检索这里的藏书、核对引文；没有密钥，也可以由它充当模型。"
    >
      <Await of={useCall("assistant_settings", {})}>
        {(settings) => <Button act={() => copy(settings, "助手的设置")}>复制设置</Button>}
      </Await>
    </Panel>
  );
}

function Connect({ cast, test }: { cast: Cast; test: () => Promise<void> }) {
  const { provider = "deepseek", model = "", price } = cast.default ?? {};
  const prices = { input: String(price?.input ?? ""), output: String(price?.output ?? "") };
  const [form, setForm] = useState({ provider, model, ...prices, address: "", key: "", role: "" });
  const field = (name: keyof typeof form) => ({
    value: form[name],
    set: (value: string) => setForm((old) => ({ ...old, [name]: value })),
  });
  const setProvider = (provider: string) => setForm({ ...form, provider, input: "", output: "" });
  const isRelay = form.provider === "relay";

  async function connect() {
    const [input, output] = [numberIn(form.input), numberIn(form.output)];
    if ((form.input + form.output).trim() && (input === null || output === null))
      throw new Refusal(trouble("价格没有读懂。", "两格都请填一个数，或者都留空。"));
    await call("connect", {
      server: form.provider || form.address,
      model: form.model,
      key: isRelay ? "" : form.key,
      roles: form.role ? [form.role as Role] : [],
      price: input !== null && output !== null ? { input, output } : null,
    });
    setForm({ ...form, key: "" });
    refresh();
    await test();
  }

  return (
    <Form submit="保存并测试" act={connect}>
      <Menu
        label="服务商"
        value={form.provider}
        set={setProvider}
        options={[
          ...cast.providers.map((name) => [name, PROVIDERS[name] ?? name] as const),
          ["", "其他：自己填地址"],
          ["relay", "没有密钥：把请求导出，交给对话助手回答（中转）"],
        ]}
      />
      {!form.provider && (
        <Line
          label="地址"
          required={!!provider}
          {...field("address")}
          example={provider ? "https://…/v1" : "已存过，不换可以留空"}
        />
      )}
      <Line label="模型名称" required {...field("model")} hint="照服务商网页上列出的名称填写。" />
      {!isRelay && <Line label="密钥" secret {...field("key")} hint="即 API Key，只存在本机。已存过的可以留空。" />}
      <details open={!!price}>
        <summary>价格与分工（可不填）</summary>
        <div class="grid">
          <Line label="每百万输入词元的价格" {...field("input")} />
          <Line label="每百万输出词元的价格" {...field("output")} />
          <Menu
            label="用于"
            {...field("role")}
            options={[["", "所有环节"], ...cast.players.map(({ role }) => [role, ROLES[role] ?? role] as const)]}
          />
        </div>
      </details>
    </Form>
  );
}
