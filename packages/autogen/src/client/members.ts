import {
  type AgentEvent,
  AppendOnly,
  collectOutput,
  createMessage,
  describeEnding,
  type JsonObject,
  outputParts,
  ProtoError,
  renderEvent,
} from "@proto/core";
import { budget, ResultEvents, resultTypes } from "@proto/core/internal";
import { stableId } from "@proto/wire";
import { known } from "../errors.js";
import { toParts } from "../from-wire.js";
import { toText } from "../to-wire.js";
import type { ChatMessage } from "../wire.js";
import type { Transcript } from "./transcript.js";
import type { TurnScope } from "./turn-scope.js";

/** The key, in a message's metadata, of the teams that it has come through. */
export const teamsKey = "proto/teams";

type Request = { speaker: string; agent: string; messages: ChatMessage[] };

/** Gives one of our agents its turn in the team, in a conversation of its own. */
export function memberCalls(scope: TurnScope) {
  const { name, ports, transcript, context, conversation, state, teams } = scope;
  const turnsTaken = new Map<string, number>();

  async function runAgent({ speaker, agent, messages }: Request): Promise<JsonObject> {
    const taken = turnsTaken.get(speaker) ?? 0;
    turnsTaken.set(speaker, taken + 1);
    const own = {
      id: stableId(conversation.id, name, state.lineup, speaker),
      state: Object.hasOwn(state.members, speaker) ? state.members[speaker] : undefined,
      hasMoved: conversation.hasMoved && taken === 0,
    };
    const message = createMessage(newMessages(messages), {
      source: messages.at(-1)?.source,
      metadata: { [teamsKey]: teams },
    });
    const ownId = (id: string) => `${speaker}-${taken + 1}-${id}`;
    const result = new ResultEvents<AgentEvent>();
    const stream = new AppendOnly();
    const rollBack = transcript.checkpoint();
    let show = writerFor(transcript, speaker, ownId);
    let isRetracted = false;

    const port = known(ports.agents.get(agent));
    for await (const event of port.run(message, { ...context, conversation: own })) {
      if (resultTypes.some((type) => type === event.type)) {
        result.add(event);
        budget().checkSize(result.keptBytes(), `The reply of the member "${speaker}"`);
      }
      if (event.type === "end") break;
      await transcript.ready;
      const next = stream.next(event);
      isRetracted ||= next.notice !== undefined;
      // Each retraction repeats the whole chat, so after one the member's reply waits for its end.
      if (isRetracted) context.progress({});
      else if (next.event) show(next.event);
      if (event.type === "status" || event.type === "thought") transcript.events.push(event);
      else if (event.type === "tool") {
        const activity = { ...event.activity, id: ownId(event.activity.id) };
        transcript.events.push({ type: "tool", activity });
      } else if (event.type === "conversation") {
        // The agent will remember this turn, however the team's ends.
        state.members = { ...state.members, [speaker]: event.state };
        transcript.events.push({ type: "conversation", state: { ...state } });
      }
    }

    if (isRetracted) {
      rollBack();
      show = writerFor(transcript, speaker, ownId);
      for (const event of result.events) show(event);
    }
    const output = collectOutput(result.events);
    const { ending } = output;
    if (ending?.outcome !== "completed") {
      const why = ending ? describeEnding(ending) : "It stopped before finishing its reply.";
      throw new ProtoError("backend_failed", `The member "${speaker}" failed. ${why}`);
    }
    const closing = renderEvent(ending);
    const gap = closing && (output.text || output.artifacts.length > 0) ? "\n" : "";
    show({ type: "text", text: gap + closing });
    const text = toText(outputParts(output), context.warn);
    transcript.streamed(speaker, text);
    return { text };
  }

  return { runAgent };
}

/** Shows a member's text, with that of its artifacts, as one message. Their other parts stay artifacts. */
function writerFor(transcript: Transcript, speaker: string, ownId: (id: string) => string) {
  const say = transcript.begin(speaker);
  const shown = new Set<string>();
  return (event: AgentEvent): void => {
    if (event.type === "text") say(event.text);
    if (event.type !== "artifact") return;
    for (const part of event.artifact.parts) if (part.type === "text") say(part.text);
    const parts = event.artifact.parts.filter(({ type }) => type !== "text");
    if (parts.length === 0) return;
    const artifact = { ...event.artifact, id: ownId(event.artifact.id), parts };
    const append = event.append && shown.has(artifact.id);
    shown.add(artifact.id);
    transcript.add({ type: "artifact", artifact, append, last: event.last });
  };
}

/** What was said since the member last spoke. One message goes as it is, for agents that parse it. */
function newMessages(messages: ChatMessage[]) {
  if (messages.length === 0) return "Continue.";
  return messages.flatMap(({ source, content }) =>
    toParts(content, messages.length > 1 ? source : undefined),
  );
}
