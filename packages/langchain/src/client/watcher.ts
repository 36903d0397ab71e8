import type { CallbackHandlerMethods } from "@langchain/core/callbacks/base";
import type { BaseMessage } from "@langchain/core/messages";
import type { ChatGeneration } from "@langchain/core/outputs";
import { type Context, type OutputEvent, type Part, ProtoError, parseJson } from "@proto/core";
import type { Room } from "../call.js";
import { partsOf, toJson } from "../from-wire.js";
import type { Kit } from "../library.js";
import { resultOf } from "./toolset.js";

/** Turns what a run says into events. Two messages are set apart by an empty line. */
export class Speaker {
  /** The ids and the texts of the messages that have been streamed. */
  readonly streamed = new Set<string | undefined>();
  readonly emit: (event: OutputEvent) => void;
  readonly warn: Context["warn"];
  #source?: unknown;

  constructor(emit: Speaker["emit"], warn: Speaker["warn"], hasSpoken = false) {
    this.emit = emit;
    this.warn = warn;
    if (hasSpoken) this.#source = {};
  }

  get hasSpoken(): boolean {
    return this.#source !== undefined;
  }

  say(source: unknown, parts: Part[]): void {
    for (const part of parts) {
      if (part.type === "reasoning") {
        if (part.text) this.emit({ type: "thought", text: part.text });
      } else if (part.type !== "text") {
        const artifact = { id: crypto.randomUUID(), parts: [part] };
        this.emit({ type: "artifact", artifact, last: true });
      } else if (part.text) {
        const gap = this.hasSpoken && this.#source !== source ? "\n\n" : "";
        this.#source = source;
        this.emit({ type: "text", text: gap + part.text });
      }
    }
  }

  /** Any value that a runnable gave. */
  give(kit: Kit, value: unknown): void {
    if (typeof value === "string") this.say(this, [{ type: "text", text: value }]);
    else if (kit.messages.BaseMessage.isInstance(value)) this.say(this, partsOf(value, this.warn));
    else if (value != null) this.say(this, [{ type: "data", data: toJson(value) }]);
  }
}

/**
 * Callbacks that report a run's tools, and its models' tokens as the `reply`, as `thoughts` or not at
 * all. A model inside a tool, or one tagged `nostream`, is never heard. LangChain awaits them, so a
 * run is held at its next token, tool or step while there is no `room`.
 */
export function watch(kit: Kit, speaker: Speaker, room: Room, tokens?: "reply" | "thoughts") {
  const muted = new Set<string | undefined>();
  const heard = new Set<string>();
  const calls = new Map<string, string>();
  const enter = (id: string, parent?: string, tags: string[] = []) => {
    if (!tokens || muted.has(parent) || tags.some((tag) => /^(langsmith:)?nostream$/.test(tag)))
      muted.add(id);
  };
  const hear = (id: string, message: BaseMessage) => {
    const parts = partsOf(message, speaker.warn).flatMap((part): Part[] => {
      if (part.type !== "text" && part.type !== "reasoning") return [];
      return [tokens === "reply" ? part : { ...part, type: "reasoning" }];
    });
    speaker.say(id, parts);
  };
  const update = (run: string, status: "pending" | "completed" | "failed", output?: Part[]) =>
    speaker.emit({ type: "tool", activity: { id: calls.get(run) ?? run, status, output } });

  const methods: CallbackHandlerMethods = {
    handleChainStart(_chain, _input, id, parent, tags) {
      enter(id, parent, tags as string[]);
      return room();
    },
    handleRetrieverStart: (_retriever, _query, id) => muted.add(id),
    handleChatModelStart: (_model, _input, id, parent, _extra, tags) => enter(id, parent, tags),
    handleLLMNewToken(_token, _index, id, _parent, _tags, fields) {
      if (muted.has(id) || !fields?.chunk || !("message" in fields.chunk)) return undefined;
      heard.add(id);
      hear(id, fields.chunk.message);
      return room();
    },
    handleLLMEnd({ generations }, id) {
      const { message } = (generations[0]?.[0] ?? {}) as Partial<ChatGeneration>;
      if (muted.has(id) || !message) return;
      if (!heard.has(id)) hear(id, message);
      speaker.streamed.add(message.id ?? id).add(message.text);
    },
    handleToolStart(_tool, input, run, _parent, _tags, _metadata, title, id = run) {
      muted.add(run);
      calls.set(run, id);
      speaker.emit({
        type: "tool",
        activity: { id, title, status: "running", input: inputOf(input) },
      });
    },
    handleToolEnd(output, run) {
      const { parts, isError } = resultOf(kit, output, speaker.warn);
      update(run, isError ? "failed" : "completed", parts);
      return room();
    },
    handleToolError(error, run) {
      if (error?.is_bubble_up) update(run, "pending");
      else update(run, "failed", [{ type: "text", text: ProtoError.from(error).message }]);
    },
  };
  // Otherwise callbacks go in a queue, behind the run's end, and `invoke` would not stream.
  return { ...methods, name: "proto", awaitHandlers: true, lc_prefer_streaming: true };
}

function inputOf(input: unknown) {
  try {
    return typeof input === "string" ? parseJson(input) : toJson(input);
  } catch {
    return `${input}`;
  }
}
