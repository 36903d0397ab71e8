import {
  Channel,
  type ConnectOptions,
  type Context,
  type Duplex,
  type JsonObject,
  ProtoError,
  parseJson,
  silentLogger,
  stringifyJson,
} from "@proto/core";
import { objectOf } from "@proto/models";
import { type Command, ProcessPool, spawnDuplex } from "@proto/wire";

export type Options = ConnectOptions & { name: string };

/** One run of the command. */
export class Process {
  /** What it prints. Reading throws once it has gone. */
  readonly lines = new Channel<JsonObject>({ pause: () => this.#duplex.pause?.() });
  /** Its last words outside the protocol. They may hold anything, so they are not for a caller. */
  complaint = "";
  /** The session whose file it writes. */
  session?: string;
  readonly #duplex: Duplex;
  readonly #pool: ProcessPool<Process>;
  readonly #name: string;
  /** Who waits for a control response, by the id of its request. */
  readonly #waiting = new Map<unknown, (response: JsonObject) => void>();

  constructor(command: Command, options: Options, pool: ProcessPool<Process>) {
    const { name, limits, logger = silentLogger } = options;
    const note = (fields: Record<string, unknown>, text: string) => {
      this.complaint = `${this.complaint}\n${text}`.slice(-2000);
      logger.info(fields, text);
    };
    this.#pool = pool;
    this.#name = name;
    this.#duplex = spawnDuplex(command, { ...options, logger: { ...silentLogger, info: note } });
    this.#duplex.listen({
      frame: (text) => {
        if (!text.startsWith("{")) return note({ backend: name }, text);
        try {
          this.#receive(objectOf(parseJson(text, limits)));
        } catch (cause) {
          // It may have been a question, which would wait for ever.
          const message = `"${name}" printed a line that cannot be read. ${ProtoError.from(cause).message}`;
          this.lines.close(new ProtoError("backend_failed", message, { cause }));
        }
      },
      refused: (error) => this.lines.close(error),
      closed: (reason) => this.lines.close(reason),
    });
  }

  send(line: JsonObject): void {
    this.#duplex.send(stringifyJson(line));
  }

  /** Sends a control request, and gives its id. */
  control(request: JsonObject): string {
    const request_id = crypto.randomUUID();
    this.send({ type: "control_request", request_id, request });
    return request_id;
  }

  /** Sends a control request, and gives its result. If the process ends first, only `lines` tells. */
  async request(request: JsonObject): Promise<JsonObject> {
    const { subtype, response, error } = await new Promise<JsonObject>((resolve) =>
      this.#waiting.set(this.control(request), resolve),
    );
    if (subtype === "success") return objectOf(response);
    throw new ProtoError("backend_failed", `"${this.#name}" refused ${request.subtype}: ${error}`);
  }

  #receive(line: JsonObject): void {
    if (line.type === "control_response") {
      const response = objectOf(line.response);
      this.#waiting.get(response.request_id)?.(response);
      this.#waiting.delete(response.request_id);
    } else {
      this.lines.push(line);
    }
  }

  /** Has it drop its work and put its session in order. The end of its input would let the work go on. */
  interrupt(reason: unknown): void {
    this.control({ subtype: "interrupt" });
    this.lines.close(reason);
    void this.stop();
  }

  /** Resolves when it has gone, with all that it started. */
  close(): Promise<void> {
    return this.#duplex.close();
  }

  /** As `close`, and then gives its place back. */
  stop(): Promise<void> {
    return this.#pool.remove(this);
  }

  /** Puts the next start off, for its caller or with `atStart` for all. Call it before `stop`. */
  crashed(reason: ProtoError, atStart: boolean): void {
    this.#pool.crashed(this, reason, { atStart });
  }
}

/** An agent's processes: no more than `max`, and one at a time for a session. */
export class Processes {
  readonly pool: ProcessPool<Process>;
  readonly #options: Options;

  constructor(max: number, options: Options) {
    this.#options = options;
    this.pool = new ProcessPool({
      name: options.name,
      max,
      stop(child, reason) {
        if (reason) child.interrupt(reason);
        return child.close();
      },
    });
  }

  start(command: Command, session: string | undefined, context: Context): Promise<Process> {
    const spawn = () => {
      const child = new Process(command, this.#options, this.pool);
      child.session = session;
      return child;
    };
    // A cancelled turn is over for its caller before its process has gone.
    return this.pool.start(
      context,
      spawn,
      (other) => Boolean(session) && other.session === session,
    );
  }
}
