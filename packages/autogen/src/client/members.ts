import {
  type AgentEvent,
  budget,
  collectOutput,
  createMessage,
  describeEnding,
  type JsonObject,
  outputParts,
  ProtoError,
  renderEvent,
  resultTypes,
  textOf,
  weigh,
} from "@proto/core";
import { stableId } from "@proto/wire";
import { type ChatMessage, toParts, toText } from "../to-wire.js";
import { known } from "./backends.js";
import type { Scene } from "./turn-scope.js";

/** The key, in a message's metadata, of the teams that it has come through. */
export const teamsKey = "proto/teams";

type Request = { speaker: string; agent: string; messages: ChatMessage[] };

/** Gives one of our agents its turn in the team, in a conversation of its own. */
export function memberCalls(scene: Scene) {
  const { name, ports, transcript, context, conversation, state, teams } = scene;
  const turnsTaken = new Map<string, number>();

  async function runAgent({ speaker, agent, messages }: Request): Promise<JsonObject> {
    const taken = turnsTaken.get(speaker) ?? 0;
    turnsTaken.set(speaker, taken + 1);
    const own = {
      id: stableId(conversation.id, name, state.lineup, speaker),
      state: Object.hasOwn(state.members, speaker) ? state.members[speaker] : undefined,
      hasMoved: conversation.hasMoved && taken === 0,
    };
    const message = createMessage(heard(messages), {
      source: messages.at(-1)?.source,
      metadata: { [teamsKey]: teams },
    });
    const say = transcript.begin(speaker);
    const apart = (id: string) => `${speaker}-${taken + 1}-${id}`;
    const events: AgentEvent[] = [];
    let bytes = 0;
    const shown = new Set<string>();

    const port = known(ports.agents.get(agent));
    for await (const event of port.run(message, { ...context, conversation: own })) {
      if (isResult(event)) {
        events.push(event);
        bytes += event.type === "text" ? event.text.length : weigh(event);
        budget().checkSize(bytes, `The reply of the member "${speaker}"`);
      }
      if (event.type === "end") break;
      await transcript.room;
      if (event.type === "text") say(event.text);
      else if (event.type === "status" || event.type === "thought") transcript.events.push(event);
      else if (event.type === "tool") {
        const activity = { ...event.activity, id: apart(event.activity.id) };
        transcript.events.push({ type: "tool", activity });
      } else if (event.type === "artifact") {
        const parts = event.artifact.parts.filter(({ type }) => type !== "text");
        const words = event.artifact.parts.filter(({ type }) => type === "text");
        for (const part of words) say(textOf([part]));
        const artifact = { ...event.artifact, id: apart(event.artifact.id), parts };
        const append = event.append && shown.has(artifact.id);
        if (parts.length === 0) continue;
        shown.add(artifact.id);
        transcript.events.push({ type: "artifact", artifact, append, last: event.last });
      } else if (event.type === "conversation") {
        // The agent will remember this turn, however the team's ends.
        state.members = { ...state.members, [speaker]: event.state };
        transcript.events.push({ type: "conversation", state: { ...state } });
      }
    }

    const output = collectOutput(events);
    const { ending } = output;
    if (ending?.outcome !== "completed") {
      const why = ending ? describeEnding(ending) : "It stopped before finishing its reply.";
      throw new ProtoError("backend_failed", `The member "${speaker}" failed. ${why}`);
    }
    const closing = renderEvent(ending);
    say(closing && (output.text || output.artifacts.length > 0) ? `\n${closing}` : closing);
    const text = toText(outputParts(output), context.warn);
    transcript.streamed(speaker, text);
    return { text };
  }

  return { runAgent };
}

function isResult({ type }: AgentEvent): boolean {
  return resultTypes.some((one) => one === type);
}

/** What was said since the member last spoke. One message goes as it is, for agents that parse it. */
function heard(messages: ChatMessage[]) {
  if (messages.length === 0) return "Continue.";
  return messages.flatMap(({ source, content }) =>
    toParts(content, messages.length > 1 ? source : undefined),
  );
}
