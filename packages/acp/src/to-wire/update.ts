import {
  AppendOnly,
  type Context,
  type JsonObject,
  type Message,
  type Part,
  renderPart,
  type TaskEventBody,
} from "@proto/core";
import { objectOf, restartNotice } from "@proto/core/internal";
import { hasExtension, noteArtifact, noteRestart } from "../extension.js";
import { kept } from "../native.js";
import { everyContent, type PromptCapabilities } from "../wire.js";
import { toBlock } from "./content.js";
import { toToolCall } from "./tool.js";

/** The params of `session/update`, but for the session's id. */
export function toNotification({ $params, ...update }: JsonObject): JsonObject {
  return { ...objectOf($params), update };
}

export function toChunk(content: JsonObject, leftovers: JsonObject = {}): JsonObject {
  return { ...leftovers, sessionUpdate: "agent_message_chunk", content };
}

export function toNotice(title: string): JsonObject {
  return { sessionUpdate: "notice", severity: "warning", title };
}

/** An update as a client with these capabilities may be sent it, or nothing if it may not be. */
export function fitUpdate(update: JsonObject, capabilities: JsonObject): JsonObject | undefined {
  const variant = `${update.sessionUpdate}`;
  const { notices, compaction } = objectOf(capabilities.session);
  if (variant === "notice" && notices == null) return undefined;
  if (variant.startsWith("compaction_") && compaction == null) return undefined;
  if (variant.startsWith("plan_") && capabilities.plan == null) return undefined;
  if (capabilities.$v2) return update;
  return variant.startsWith("$") ? undefined : withoutV2(update);
}

/** `$v2` holds the original of what a v2 agent sent, which only a v2 client has a use for. */
export function withoutV2(fields: JsonObject): JsonObject {
  return fields.$v2 === undefined ? fields : { ...fields, $v2: undefined, $rewrites: undefined };
}

/** Turns the events of one task into updates. */
export class UpdateEncoder {
  readonly #warn: Context["warn"];
  readonly #accepts: PromptCapabilities;
  readonly #appendOnly = new AppendOnly();
  readonly #announced = new Set<string>();
  /** Where the last chunk came from, if it was text that stopped in the middle of a line. */
  #openLine?: string | object;

  constructor(clientCapabilities: JsonObject, warn: Context["warn"]) {
    this.#warn = warn;
    this.#accepts = { ...everyContent, extension: hasExtension(clientCapabilities) };
  }

  encode(given: TaskEventBody): JsonObject[] {
    // Our own client can take output back. Any other only adds each chunk to the last.
    if (this.#accepts.extension) return this.#encode(given);
    const { notice, event } = this.#appendOnly.next(given);
    if (notice) return [this.say(`${notice}\n\n`), ...(event ? this.#encode(event) : [])];
    return event ? this.#encode(event) : [];
  }

  #encode(event: TaskEventBody): JsonObject[] {
    switch (event.type) {
      case "text":
      case "thought": {
        const { content, ...rest } = kept(event);
        const block = { ...objectOf(content), type: "text", text: event.text };
        return event.type === "text"
          ? [toChunk(this.#apart(block, "reply"), rest)]
          : [thought(block, rest)];
      }
      case "artifact":
        if (!this.#accepts.extension)
          return this.#chunks(event.artifact.parts, `artifact ${event.artifact.id}`, kept(event));
        return event.artifact.parts.map((part, index) =>
          noteArtifact(toChunk(this.#block(part), kept(event)), event, index),
        );
      case "tool": {
        const { id, title } = event.activity;
        const call = toToolCall(event.activity, this.#warn);
        const usual = this.#announced.has(id) ? "tool_call_update" : "tool_call";
        const update = { sessionUpdate: usual, ...kept(event), ...call };
        this.#announced.add(id);
        return [update.sessionUpdate === "tool_call" ? { ...update, title: title ?? id } : update];
      }
      case "status": {
        if (kept(event).sessionUpdate !== undefined) return [kept(event)];
        const text = event.message?.parts.map(renderPart).join("\n");
        return text ? [thought({ type: "text", text: `${text}\n` })] : [];
      }
      case "warning":
        return [toNotice(event.warning.message)];
      case "native":
        return kept(event).sessionUpdate === undefined ? [] : [kept(event)];
      case "restart":
        return [noteRestart(this.say(`${restartNotice}\n\n`))];
      case "end": {
        const words = this.#chunks(event.message?.parts ?? []);
        const reason = event.outcome === "rejected" ? event.error?.message : undefined;
        return words.length === 0 && reason ? [this.say(reason)] : words;
      }
      default:
        return [];
    }
  }

  /** The next chunk starts a new message, which needs no break before it. */
  beginTurn(): void {
    this.#openLine = undefined;
  }

  /** Our own words, as a paragraph of the agent's message. */
  say(text: string): JsonObject {
    return toChunk(this.#apart({ type: "text", text }, {}));
  }

  /** What the user said, for a replay. */
  echo({ id: messageId, parts }: Message): JsonObject[] {
    this.beginTurn();
    const sessionUpdate = "user_message_chunk";
    return parts.map((part) => ({ sessionUpdate, messageId, content: this.#block(part) }));
  }

  /** Text parts with the same `source` are pieces of one text. */
  #chunks(parts: readonly Part[], source?: string, leftovers?: JsonObject): JsonObject[] {
    return parts.map((part) => {
      const from = part.type === "text" ? (source ?? part) : part;
      return toChunk(this.#apart(this.#block(part), from), leftovers);
    });
  }

  #block(part: Part): JsonObject {
    return toBlock(part, this.#warn, this.#accepts);
  }

  /** A client joins chunks as they come, so texts from different sources need a break between. */
  #apart(block: JsonObject, source: string | object): JsonObject {
    const text = block.type === "text" && typeof block.text === "string" ? block.text : undefined;
    const runsOn = text !== undefined && this.#openLine !== undefined && this.#openLine !== source;
    this.#openLine = text === undefined || text.endsWith("\n") ? undefined : source;
    return runsOn ? { ...block, text: `\n\n${text}` } : block;
  }
}

function thought(content: JsonObject, leftovers?: JsonObject): JsonObject {
  return { ...leftovers, sessionUpdate: "agent_thought_chunk", content };
}
