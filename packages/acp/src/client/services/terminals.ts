import { type Json, type JsonObject, ProtoError } from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { RpcError, validate } from "@proto/wire";
import { resolveCommand } from "@proto/wire/internal";
import { terminalReference, terminalRequest } from "../../wire.js";
import { Program } from "../program.js";
import { confine } from "./confine.js";

const maxTerminals = 64;
const maxOutputBytes = 1024 * 1024;

class Terminal extends Program {
  readonly id = crypto.randomUUID();
}

/** The commands that one session runs here. They start in its directory, or below. */
export class Terminals {
  readonly #root: string;
  readonly #env?: Record<string, string>;
  readonly #open = new Map<string, Terminal>();
  /** The content of each unfinished tool call that shows one of these. */
  readonly #showing = new Map<Json | undefined, (Json | Terminal)[]>();
  /** Those that were started since the latest turn began. */
  #ofTurn = new WeakSet<Terminal>();
  #cancels = 0;
  #isClosed = false;

  constructor(root: string, env: Record<string, string> | undefined) {
    this.#root = root;
    this.#env = env;
  }

  has(terminalId: Json | undefined): boolean {
    return this.#open.has(`${terminalId}`);
  }

  async request(method: string, params: JsonObject): Promise<JsonObject> {
    if (method === "terminal/create") return this.#create(params);
    const { terminalId } = validate(terminalReference, params, "params");
    const program = this.#open.get(terminalId);
    if (!program) throw new ProtoError("not_found", `There is no terminal "${terminalId}".`);
    if (method === "terminal/output")
      return { ...program.output(), exitStatus: program.exitStatus };
    if (method === "terminal/wait_for_exit") return program.exited;
    if (method === "terminal/release") this.#open.delete(terminalId);
    else if (method !== "terminal/kill") throw RpcError.methodNotFound(method);
    await program.kill();
    return {};
  }

  /** No caller knows these terminals, so a tool call that shows one gets its output as text. */
  withOutput<Update extends JsonObject>(update: Update): Update {
    const { toolCallId, status, content } = update;
    if (toolCallId === undefined || this.#open.size + this.#showing.size === 0) return update;
    const earlier = this.#showing.get(toolCallId);
    const isOver = status === "completed" || status === "failed";
    const items = Array.isArray(content)
      ? content.map((item) => this.#find(objectOf(item).terminalId, earlier) ?? item)
      : isOver && earlier;
    if (!items) return update;
    if (isOver || !items.some((item) => item instanceof Terminal)) this.#showing.delete(toolCallId);
    else this.#showing.set(toolCallId, items);
    return {
      ...update,
      content: items.map((item) => (item instanceof Terminal ? asText(item) : item)),
    };
  }

  beginTurn(): void {
    this.#ofTurn = new WeakSet();
  }

  /** Stops the commands that the turn has started. */
  async cancelTurn(): Promise<void> {
    this.#cancels++;
    const started = [...this.#open.values()].filter((program) => this.#ofTurn.has(program));
    await Promise.all(started.map((program) => program.kill()));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#open.values()].map((program) => program.kill()));
  }

  /** A terminal that was released stays in the tool call that showed it. */
  #find(terminalId: Json | undefined, earlier: (Json | Terminal)[] = []): Terminal | undefined {
    const shown = earlier.filter((item) => item instanceof Terminal);
    return this.#open.get(`${terminalId}`) ?? shown.find(({ id }) => id === terminalId);
  }

  async #create(params: JsonObject): Promise<JsonObject> {
    const request = validate(terminalRequest, params, "params");
    const { command, args, outputByteLimit = maxOutputBytes } = request;
    const cancels = this.#cancels;
    const cwd = await confine(this.#root, request.cwd ?? this.#root);
    if (this.#cancels > cancels) throw new ProtoError("cancelled", "The turn was cancelled.");
    if (this.#isClosed) throw new ProtoError("not_found", "The session has closed.");
    if (this.#open.size >= maxTerminals)
      throw new ProtoError(
        "rate_limited",
        `A session may have ${maxTerminals} terminals. Release one first.`,
      );
    const program = new Terminal({
      ...resolveCommand({
        command: [command, ...args],
        cwd,
        env: { ...this.#env, ...request.env },
      }),
      // Agents put a whole line in `command`, as editors hand that to a shell.
      shell: args.length === 0,
      outputBytes: Math.min(outputByteLimit, maxOutputBytes),
    });
    const terminalId = program.id;
    this.#open.set(terminalId, program);
    this.#ofTurn.add(program);
    await program.started.catch((error) => {
      this.#open.delete(terminalId);
      throw error;
    });
    return { terminalId };
  }
}

function asText(program: Program): JsonObject {
  return { type: "content", content: { type: "text", text: program.output().output } };
}
