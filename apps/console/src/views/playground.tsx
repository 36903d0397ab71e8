import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Status } from "../api.js";
import { useKept } from "../kept.js";
import { Empty, Heading, Problem } from "../parts/ui.js";
import { href } from "../place.js";
import { kinds, useBackends } from "./backends.js";
import { PlayAgent } from "./play-agent.js";
import { PlayModel } from "./play-model.js";
import { PlayTool } from "./play-tool.js";

type Used = Pick<Status, "name" | "kind">;

export function Playground({ name }: { name?: string }) {
  const { value, error } = useBackends();
  const backends = value?.backends ?? [];
  const [used, setUsed] = useKept<Used | undefined>("playground", undefined);
  const wanted = name || used?.name || backends[0]?.name;
  const served = backends.find((one) => one.name === wanted);
  // What is on the page stays there while its backend is away.
  const shown = served ?? (used?.name === wanted ? used : undefined);

  // With its name in the address, no edit of the config can put another backend in its place.
  useLayoutEffect(() => {
    if (!name && wanted) location.replace(href("playground", wanted));
  }, [name, wanted]);
  const [isReplaced, setIsReplaced] = useState(false);
  useEffect(() => {
    if (!served) return;
    setIsReplaced(used?.name === served.name && used.kind !== served.kind);
    setUsed({ name: served.name, kind: served.kind });
  }, [served?.name, served?.kind]);

  const obstacle = value && !served ? `${wanted} is no longer served to you.` : undefined;
  return (
    <>
      <Heading title="Playground" about="These are real calls, with your rights and limits.">
        <select
          aria-label="Backend"
          value={wanted ?? ""}
          onChange={(event) => location.assign(href("playground", event.currentTarget.value))}
        >
          {wanted && !served && <option value={wanted}>{wanted}</option>}
          {backends.map(({ name, kind }) => (
            <option key={name} value={name}>
              {name} ({kinds[kind].toLowerCase()})
            </option>
          ))}
        </select>
      </Heading>
      <Problem error={error} />
      {value && !shown && <Empty title="Nothing to try">You may use no such backend.</Empty>}
      {isReplaced && (
        <p class="note wait" role="status">
          {wanted} is now another kind of backend, so a new conversation begins here.
        </p>
      )}
      {shown && <Player key={shown.name} {...shown} obstacle={obstacle} />}
    </>
  );
}

function Player({ name, kind, obstacle }: Used & { obstacle?: string }) {
  if (kind === "agent") return <PlayAgent name={name} obstacle={obstacle} />;
  if (kind === "model") return <PlayModel name={name} obstacle={obstacle} />;
  return (
    <>
      {obstacle && <p class="note wait">{obstacle}</p>}
      <PlayTool name={name} />
    </>
  );
}
