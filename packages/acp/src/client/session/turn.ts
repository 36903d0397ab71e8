import {
  type Answer,
  abortable,
  Channel,
  type Context,
  type JsonObject,
  type OutputEvent,
  onAbort,
  ProtoError,
  type Question,
  type ToolActivity,
} from "@proto/core";
import { weigh } from "@proto/core/internal";
import { LRUCache } from "lru-cache";
import { editorOf, type SessionPeer } from "../../editor-peer.js";
import {
  fromElicitationRequest,
  fromPermissionRequest,
  mergeActivity,
} from "../../from-wire/question.js";
import { fromUpdate } from "../../from-wire/update.js";
import {
  cancelledElicitation,
  cancelledPermission,
  toElicitationResponse,
  toPermissionResponse,
} from "../../to-wire/question.js";
import { Rewrites } from "../../v2/index.js";
import type {
  ElicitationRequest,
  PermissionRequest,
  SessionNotification,
  ToolCall,
} from "../../wire.js";

/** Made once, since an abort without a reason makes a stack trace. */
const turnOver = new ProtoError("cancelled", "The turn is over.");

/** How much is kept of a turn's unfinished tool calls, for permission requests that refer to them. */
const maxOpenToolBytes = 16 * 1024 * 1024;

/** What an agent says and asks during one prompt, kept in the order in which it came. */
export class Turn {
  readonly context: Context;
  /** A function is a question, to be asked once everything before it has been read. */
  readonly #channel: Channel<OutputEvent | (() => void)>;
  readonly #rewrites?: Rewrites;
  readonly #over = new AbortController();
  /** Of each unfinished tool call, the fields that a policy goes by. */
  readonly #openTools = new Map<string, ToolActivity>();
  /** The latest of those calls in full, with their input and output. */
  #toolDetails?: LRUCache<string, ToolActivity>;
  /** Resolves when the editor has been shown all the output so far. Unset once there is more. */
  #shown?: Promise<void> = Promise.resolve();

  /** `pause` stops the agent's output while the reader is far behind. */
  constructor(context: Context, pause: () => (() => void) | undefined, mayRewrite: boolean) {
    // An editor is told of a rewrite in its own version of ACP.
    if (mayRewrite && !editorOf(context.peer)) this.#rewrites = new Rewrites(context.warn);
    this.#channel = new Channel({ pause });
    this.context = context;
  }

  async *events(): AsyncGenerator<OutputEvent> {
    for await (const item of this.#channel) {
      if (typeof item === "function") item();
      else yield item;
    }
  }

  /** Withdraws the open questions. `events` ends after what has come so far. */
  end(): void {
    this.#channel.close();
    this.#over.abort(turnOver);
  }

  update(notification: SessionNotification): void {
    for (const event of this.#rewrites?.next(notification) ?? [fromUpdate(notification)]) {
      if (event.type === "tool") this.#noteTool(event.activity);
      this.#channel.push(event);
    }
    this.#shown = undefined;
  }

  /** For a request that must not overtake the output, as a terminal's release must not its tool call. */
  async shownTo(editor: SessionPeer | undefined): Promise<void> {
    if (!editor || editor.session !== this.context.peer?.session) return;
    if (!this.#shown) {
      const barrier = crypto.randomUUID();
      this.#shown = editor.shown(barrier);
      this.#channel.push({ type: "native", native: { acp: { $mark: barrier } } });
    }
    await this.#shown;
  }

  /** A request may leave out what an update has said. */
  kindOf({ toolCallId, kind }: ToolCall): string | undefined {
    return kind ?? this.#openTools.get(toolCallId)?.kind;
  }

  async requestPermission(request: PermissionRequest, signal: AbortSignal): Promise<JsonObject> {
    const earlier = this.#openTool(request.toolCall.toolCallId);
    const question = fromPermissionRequest(request, earlier);
    const answer = await this.ask(question, signal);
    return answer ? toPermissionResponse(question, answer) : cancelledPermission;
  }

  async elicit(request: ElicitationRequest, signal: AbortSignal): Promise<JsonObject> {
    const answer = await this.ask(fromElicitationRequest(request), signal);
    return answer
      ? toElicitationResponse(request, answer, this.context.warn)
      : cancelledElicitation;
  }

  /** Gives nothing if the turn ends first, and throws if the agent takes its question back. */
  async ask(question: Question, takenBack: AbortSignal): Promise<Answer | undefined> {
    const withdrawal = new AbortController();
    const { signal } = withdrawal;
    const releases = [takenBack, this.#over.signal].map((source) =>
      onAbort(source, () => withdrawal.abort(source.reason)),
    );
    const ask = async () => {
      signal.throwIfAborted();
      return this.context.ask(question, { signal });
    };
    try {
      const answer = new Promise<Answer>((resolve) => this.#channel.push(() => resolve(ask())));
      return await abortable(answer, signal);
    } catch (error) {
      takenBack.throwIfAborted();
      // The caller could not be asked. That fails the turn, which cancels the agent's work.
      if (!signal.aborted) this.#channel.close(error);
      return undefined;
    } finally {
      for (const release of releases) release();
    }
  }

  #openTool(id: string): ToolActivity | undefined {
    return this.#toolDetails?.get(id) ?? this.#openTools.get(id);
  }

  #noteTool(update: ToolActivity): void {
    const activity = mergeActivity(this.#openTool(update.id), update);
    const { id, title, kind, status } = activity;
    this.#toolDetails ??= new LRUCache({ maxSize: maxOpenToolBytes });
    if (status === "completed" || status === "failed") {
      this.#openTools.delete(id);
      this.#toolDetails.delete(id);
    } else {
      this.#openTools.set(id, { id, title, kind, status });
      // One that is too large by itself is still kept, so that a request about it shows what it does.
      this.#toolDetails.set(id, activity, { size: Math.min(weigh(activity), maxOpenToolBytes) });
    }
  }
}
