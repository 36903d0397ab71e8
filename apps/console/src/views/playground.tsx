import { Empty, Heading, Problem } from "../parts/ui.js";
import { href } from "../place.js";
import { kinds, useBackends } from "./backends.js";
import { PlayAgent } from "./play-agent.js";
import { PlayModel } from "./play-model.js";
import { PlayTool } from "./play-tool.js";

const players = { agent: PlayAgent, toolset: PlayTool, model: PlayModel };

export function Playground({ name }: { name?: string }) {
  const { value, error } = useBackends();
  const backends = value?.backends ?? [];
  const chosen = name ? backends.find((one) => one.name === name) : backends[0];
  const Player = chosen && players[chosen.kind];
  return (
    <>
      <Heading title="Playground" about="These are real calls, with your rights and limits.">
        <select
          aria-label="Backend"
          value={chosen?.name ?? ""}
          onChange={(event) => location.replace(href("playground", event.currentTarget.value))}
        >
          {backends.map(({ name, kind }) => (
            <option key={name} value={name}>
              {name} ({kinds[kind].toLowerCase()})
            </option>
          ))}
        </select>
      </Heading>
      <Problem error={error} />
      {value && !chosen && <Empty title="Nothing to try">You may use no such backend.</Empty>}
      {Player && <Player key={chosen.name} name={chosen.name} />}
    </>
  );
}
