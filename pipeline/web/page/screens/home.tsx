// The projects, and a new one from an idea.

import { useState } from "preact/hooks";
import { type Asks, call } from "../api";
import { Await, Form, useCall } from "../loading";
import { Line, Lines, Menu, Panel } from "../parts";
import { address } from "../place";

type Domain = Asks<"new_project">["domain"];
const DOMAINS: [Domain, string][] = [
  ["history", "文史论文：从古籍中找史料，写成有脚注的文章"],
  ["education", "教育决策：据现代研究判断该不该采用某项做法"],
  ["policy", "政策决策：据现代研究判断该不该推行某项政策"],
];

export function Home() {
  const [idea, setIdea] = useState("");
  const [name, setName] = useState("");
  const [domain, setDomain] = useState<Domain>("history");
  async function create() {
    location.hash = address((await call("new_project", { name, idea, domain })).name, "");
  }
  return (
    <>
      <Await of={useCall("projects", {})}>
        {(projects) =>
          projects.map((card) => (
            <a class="panel project" href={address(card.name, "")}>
              <h2>{card.name}</h2>
              <p>{card.idea}</p>
              <small>
                {card.kind === "paper" ? "论文" : "决策"} · {card.is_finished ? "已有成稿" : "尚未成稿"}
              </small>
            </a>
          ))
        }
      </Await>
      <Panel title="新课题">
        <Form submit="建立课题" act={create}>
          <Lines
            label="想研究什么"
            required
            value={idea}
            set={setIdea}
            example="例如：宋代灾荒中的劝分，是怎样从自愿变成摊派的？"
          />
          <Line label="课题名称" required value={name} set={setName} example="例如：宋代劝分" />
          <Menu label="类型" value={domain} set={setDomain} options={DOMAINS} />
        </Form>
      </Panel>
    </>
  );
}
