import {
  Channel,
  type ConnectOptions,
  type Duplex,
  type JsonObject,
  ProtoError,
  parseJson,
  silentLogger,
  stringifyJson,
} from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { type Command, spawnDuplex } from "@proto/wire";

/** One run of the command. */
export class Process {
  /** What it prints. Reading throws once it has gone. */
  readonly lines = new Channel<JsonObject>({ pause: () => this.#duplex.pause?.() });
  /** The last that it printed outside the protocol. That may hold anything, so it is not for a caller. */
  lastLogged = "";
  /** The session whose file it writes. */
  session?: string;
  readonly #duplex: Duplex;
  readonly #name: string;
  /** Who waits for a control response, by the id of its request. */
  readonly #waiting = new Map<unknown, (response: JsonObject) => void>();

  constructor(command: Command, options: ConnectOptions & { name: string }, session?: string) {
    const { name, limits, logger = silentLogger } = options;
    const note = (fields: Record<string, unknown>, text: string) => {
      this.lastLogged = `${this.lastLogged}\n${text}`.slice(-2000);
      logger.info(fields, text);
    };
    this.session = session;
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
  }

  /** Resolves when it has gone, with all that it started. */
  close(): Promise<void> {
    return this.#duplex.close();
  }
}
