import { type Part, renderPart, type TextPart } from "./message.js";
import type { AgentEvent, Artifact, Ending } from "./ports/agent.js";
import type { TaskEventBody } from "./tasks.js";

/** A run's result: its stream, collected. */
export type Output = { text: string; artifacts: Artifact[]; ending?: Ending };

export function collectOutput(events: Iterable<AgentEvent | TaskEventBody>): Output {
  let text = "";
  let ending: Ending | undefined;
  const artifacts = new Map<string, Artifact>();
  for (const event of events) {
    if (event.type === "text") text += event.text;
    else if (event.type === "end") ending = event;
    else if (event.type === "artifact") {
      const { artifact } = event;
      const earlier = event.append ? artifacts.get(artifact.id) : undefined;
      if (earlier) for (const part of artifact.parts) earlier.parts.push(part);
      else artifacts.set(artifact.id, { ...artifact, parts: [...artifact.parts] });
    } else if (event.type === "restart") {
      text = "";
      artifacts.clear();
    }
  }
  return { text, artifacts: [...artifacts.values()], ending };
}

/** A whole result as one list of parts: the reply, the artifacts, then the closing words. */
export function outputParts({ text, artifacts, ending }: Output): Part[] {
  return [
    ...(text ? [{ type: "text", text } satisfies TextPart] : []),
    ...artifacts.flatMap((artifact) => joinText(artifact.parts)),
    ...(ending?.message?.parts ?? []),
  ];
}

/** What an event adds to a reply that is streamed as text alone. */
export function renderEvent(event: AgentEvent | TaskEventBody): string {
  if (event.type === "text") return event.text;
  if (event.type === "artifact") return event.artifact.parts.map(renderPart).join("");
  if (event.type === "end") return event.message?.parts.map(renderPart).join("\n") ?? "";
  return "";
}

/** Why a run did not complete, in a sentence. */
export function describeEnding({ outcome, error }: Ending): string {
  if (outcome === "failed") return error?.message ?? "The agent failed.";
  if (outcome === "rejected") return error?.message ?? "The agent refused the task.";
  return `The task was ${outcome}.`;
}

/** Joins neighbouring text parts, which is what the chunks of a stream are. */
function joinText(parts: readonly Part[]): Part[] {
  const joined: Part[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    if (part.type === "text" && last?.type === "text") {
      joined[joined.length - 1] = { ...last, text: last.text + part.text };
    } else joined.push(part);
  }
  return joined;
}

/** Adds a piece of a model's reply to its block. A piece with state, such as a signature, ends one. */
export function appendPiece(parts: Part[], piece: Part): void {
  const last = parts.at(-1);
  const isMore =
    (last?.type === "text" && piece.type === "text" && continuesText(last, piece)) ||
    (last?.type === "reasoning" && piece.type === "reasoning" && !last.state);
  if (isMore) parts[parts.length - 1] = { ...last, ...piece, text: last.text + piece.text };
  else parts.push(piece);
}

/** Whether a piece of a model's text belongs to the block of text before it. */
export function continuesText(block: TextPart, piece: TextPart): boolean {
  return piece.phase === block.phase || piece.text === "";
}
