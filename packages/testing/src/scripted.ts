import {
  type Agent,
  type AgentEvent,
  type Answer,
  abortable,
  type Context,
  defineAgent,
  defineToolset,
  type JsonObject,
  type Model,
  type ModelEvent,
  type ModelRequest,
  type Part,
  ProtoError,
  type Question,
  renderAnswer,
  type Toolset,
  textOf,
} from "@proto/core";

/** The questions that the scripted ports ask. */
export const scriptedQuestions = {
  text: { kind: "text", text: "What is your name?" },
  choice: {
    kind: "choice",
    text: "Which size?",
    options: [
      { id: "s", label: "Small" },
      { id: "l", label: "Large" },
    ],
  },
  form: {
    kind: "form",
    text: "Where to?",
    schema: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
  },
  permission: {
    kind: "permission",
    text: "Write notes.txt?",
    options: [
      { id: "go", label: "Go ahead", effect: "allow_once" },
      { id: "halt", label: "Stop everything", effect: "reject_once" },
      { id: "skip", label: "Skip this file", effect: "reject_once" },
    ],
  },
} satisfies Record<string, Question>;

/** A one-pixel PNG, in base64. */
export const scriptedImage =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** Data with an integer that a `number` would round. */
export const scriptedData = { order: 1234567890123456789n, tags: ["a", "b"] };

/** More text than any buffer on the way holds, with each piece numbered. */
export function scriptedFlood(): string[] {
  return Array.from({ length: 256 }, (_, index) => `${index} `.padEnd(16 * 1024, "."));
}

/**
 * Ports whose behaviour a test picks by the first word of the message, or by the tool's name:
 *
 * - `echo`: gives back its input.
 * - `stream`: gives "one ", waits for `release()`, then gives "two".
 * - `ask`: asks the question of `scriptedQuestions` that the next word (or `kind`) names, and gives
 *   back `answer: ` and the answer.
 * - `hang`: gives "waiting", and when aborted claims to have completed.
 * - `fail`: throws "It broke."
 * - `file`, `data`: give `scriptedImage` and `scriptedData`.
 * - `count` (agent only): gives the number of this turn in its conversation.
 * - `flood` (not the tool): gives `scriptedFlood`, in pieces.
 * - `extend` (agent only): appends "ha" twice to an artifact, and then replaces that with "haha".
 * - `rewrite` (agent only): gives the artifact "draft", waits for `release()`, and makes it "final".
 * - `restart` (agent only): gives "Hel", waits for `release()`, begins again, and gives "Hello". If
 *   its engine stops during the wait, the next one does the rest.
 * - `call` (model only): calls its first tool with `scriptedData`.
 */
export class Script {
  /** The messages, tool arguments and requests that reached the ports. */
  readonly received: unknown[] = [];
  /** Is called as each of those arrives, before any reply to it. */
  onReceived?: () => void;
  /** Resolves, with the abort's reason, when a `hang` is aborted. */
  readonly aborted: Promise<ProtoError>;
  #onAborted: (reason: ProtoError) => void = () => {};
  #onReleased = () => {};
  readonly #released = new Promise<void>((resolve) => (this.#onReleased = resolve));

  constructor() {
    this.aborted = new Promise((resolve) => (this.#onAborted = resolve));
  }

  /** Lets `stream` go on to its second piece. */
  release(): void {
    this.#onReleased();
  }

  readonly agent: Agent = {
    ...defineAgent(
      { name: "scripted", description: "Follows a test's script." },
      (message, context) => {
        this.#receive(message);
        return this.#respond(message.text, context);
      },
    ),
    async *resume() {
      yield* secondAttempt;
      yield { type: "end", outcome: "completed" };
    },
  };

  readonly toolset: Toolset = defineToolset({
    echo: {
      description: "Gives back its text.",
      inputSchema: { type: "object", properties: { text: { type: "string" } } },
      call: (args) => {
        this.#receive(args);
        return String(args.text);
      },
    },
    stream: {
      call: async (_args, context) => {
        context.progress({ message: "one ", done: 1, total: 2 });
        await abortable(this.#released, context.signal);
        return "two";
      },
    },
    ask: { call: ({ kind }: JsonObject, context) => ask(String(kind), context) },
    hang: {
      call: async (args, context) => {
        this.#receive(args);
        context.progress({ message: "waiting" });
        await this.#hang(context);
        return "completed";
      },
    },
    fail: { call: () => Promise.reject(new Error("It broke.")) },
    file: {
      call: () => ({ parts: [{ type: "file", mediaType: "image/png", bytes: scriptedImage }] }),
    },
    data: { call: () => ({ parts: [], structured: scriptedData }) },
  });

  readonly model: Model = { generate: (request, context) => this.#generate(request, context) };

  async *#generate(request: ModelRequest, context: Context): AsyncGenerator<ModelEvent> {
    this.#receive(request);
    const said = textOf(request.turns.at(-1)?.parts ?? []);
    const name = said === "call" ? request.tools?.[0]?.name : undefined;
    if (name) yield { type: "tool-call", id: "call.1", name, arguments: scriptedData };
    for await (const text of this.#respond(said, context))
      if (typeof text === "string") yield { type: "text", text };
    yield { type: "usage", inputTokens: 3, outputTokens: 5 };
    yield { type: "end", reason: name ? "tool-calls" : "stop" };
  }

  async *#respond(text: string, context: Context): AsyncGenerator<string | AgentEvent> {
    const [command, ...words] = text.split(" ");
    switch (command) {
      case "stream":
        yield "one ";
        await abortable(this.#released, context.signal);
        return yield "two";
      case "ask":
        return yield await ask(words.join(" "), context);
      case "hang":
        yield "waiting";
        return await this.#hang(context);
      case "fail":
        throw new Error("It broke.");
      case "file":
        return yield artifact({
          type: "file",
          name: "dot.png",
          mediaType: "image/png",
          bytes: scriptedImage,
        });
      case "data":
        return yield artifact({ type: "data", data: scriptedData });
      case "flood":
        return yield* scriptedFlood();
      case "extend":
        yield draft("ha");
        yield draft("ha", true);
        return yield draft("haha");
      case "rewrite":
        yield draft("draft");
        await abortable(this.#released, context.signal);
        return yield draft("final");
      case "restart":
        yield { type: "handle", handle: "restart" };
        yield "Hel";
        await abortable(this.#released, context.signal);
        return yield* secondAttempt;
      case "count": {
        const turn = Number(context.conversation?.state ?? 0) + 1;
        yield { type: "conversation", state: turn };
        return yield `turn ${turn}`;
      }
      default:
        yield words.join(" ");
    }
  }

  #receive(input: unknown): void {
    this.received.push(input);
    this.onReceived?.();
  }

  async #hang({ signal }: Context): Promise<void> {
    await abortable(new Promise(() => {}), signal).catch(() => {});
    this.#onAborted(ProtoError.from(signal.reason));
  }
}

const secondAttempt: AgentEvent[] = [{ type: "restart" }, { type: "text", text: "Hello" }];

function draft(text: string, append?: true): AgentEvent {
  return { type: "artifact", artifact: { id: "draft", parts: [{ type: "text", text }] }, append };
}

function artifact(part: Part): AgentEvent {
  return { type: "artifact", artifact: { id: "result", parts: [part] }, last: true };
}

async function ask(kind: string, context: Context): Promise<string> {
  const answer: Answer = await context.ask(
    scriptedQuestions[kind as keyof typeof scriptedQuestions],
  );
  return `answer: ${renderAnswer(answer)}`;
}
