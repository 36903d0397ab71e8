import {
  type AgentEvent,
  type Artifact,
  collectOutput,
  outputParts,
  type Part,
  stringifyJson,
  type TaskEvent,
} from "@proto/core";

/**
 * A backend that is reattached cannot know how much of an artifact was stored, and gives it whole.
 * A follower that shows text cannot take back what it has shown, so only the rest is passed on.
 */
export async function* withoutRepeats(
  events: AsyncIterable<AgentEvent>,
  readLog: () => Promise<TaskEvent[]>,
): AsyncGenerator<AgentEvent> {
  let stored: Map<string, Artifact> | undefined;
  for await (const event of events) {
    if (event.type === "restart") stored = new Map();
    if (event.type !== "artifact") {
      yield event;
      continue;
    }
    const { artifact } = event;
    stored ??= new Map(collectOutput(await readLog()).artifacts.map((one) => [one.id, one]));
    const earlier = event.append ? undefined : stored.get(artifact.id);
    stored.delete(artifact.id);
    const parts = earlier && restOf(artifact, earlier);
    if (!parts) yield event;
    else if (parts.length > 0) yield { ...event, append: true, artifact: { ...artifact, parts } };
  }
}

/** What `whole` has after `start`, or nothing if it does not begin so. */
function restOf(whole: Artifact, start: Artifact): Part[] | undefined {
  if (whole.name !== start.name || whole.description !== start.description) return undefined;
  const given = joined(whole);
  const had = joined(start);
  const last = had.at(-1);
  const same = given[had.length - 1];
  if (last?.type === "text" && same?.type === "text" && same.text.length > last.text.length) {
    const piece = (from: number, to?: number) => ({ ...same, text: same.text.slice(from, to) });
    given.splice(had.length - 1, 1, piece(0, last.text.length), piece(last.text.length));
  }
  return stringifyJson(given.slice(0, had.length)) === stringifyJson(had)
    ? given.slice(had.length)
    : undefined;
}

const joined = (artifact: Artifact) => outputParts({ text: "", artifacts: [artifact] });
