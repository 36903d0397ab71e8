import { text as readAll } from "node:stream/consumers";
import {
  type Answer,
  Backoff,
  type Failure,
  hasCode,
  isJsonObject,
  ProtoError,
  parseJson,
  stringifyJson,
  type Task,
  type TaskEvent,
} from "@proto/core";
import { defaultReconnectTimeoutMs } from "@proto/core/internal";
import { HttpClient, readSse, statusError } from "@proto/wire";
import { beforeExit } from "./lifetime.js";
import { configFile, gatewayUrl, openGateway, type SourceOptions } from "./open.js";
import { terminalLogger } from "./terminal.js";

type Call = { method: string; headers: Record<string, string>; body?: string };
type Reply = { status: number; body: AsyncIterable<Uint8Array> | null };
type Send = (path: string, call: Call) => Promise<Reply>;

const api = "/console/api/tasks";
/** A follower waits for a gateway that has gone as a gateway does for a backend. */
const outage = { maxMs: 1000, timeoutMs: defaultReconnectTimeoutMs };
/** The gateway bounded what it stored, by limits of its own. */
const unbounded = { messageBytes: 2 ** 29, jsonDepth: 10_000, bufferBytes: 2 ** 29 };

/** A gateway's task API. */
export class TaskClient {
  readonly #send: Send;

  private constructor(send: Send) {
    this.#send = send;
  }

  /** Without a URL, a gateway in this process opens the config's store, under the config's keys. */
  static async open(options: SourceOptions): Promise<TaskClient> {
    if (options.url !== undefined) {
      const base = gatewayUrl(options);
      const http = new HttpClient({ name: new URL(base).host });
      beforeExit(() => http.close());
      return new TaskClient((path, call) => http.request(base + path, call));
    }
    const file = configFile(options.config);
    const gateway = await openGateway(file, terminalLogger("error"), { recover: false });
    if (!gateway.isDurable) {
      const message = `${file} keeps its tasks in the gateway's memory. Name that gateway with --url.`;
      throw new ProtoError("invalid_config", message);
    }
    return new TaskClient((path, call) =>
      gateway.fetch(new Request(`http://localhost${path}`, call)),
    );
  }

  list(query: Record<string, string | undefined>): Promise<{ tasks: Task[]; next?: string }> {
    const given = Object.entries(query).filter((one): one is [string, string] => !!one[1]);
    return this.#json("GET", `?${new URLSearchParams(given)}`);
  }

  get(id: string): Promise<Task> {
    return this.#json("GET", pathOf(id));
  }

  async history(id: string): Promise<TaskEvent[]> {
    return (await this.#json<{ events: TaskEvent[] }>("GET", `${pathOf(id)}/events`)).events;
  }

  answer(id: string, questionId: string, answer: Answer): Promise<Task> {
    return this.#json("POST", `${pathOf(id)}/answer`, { questionId, answer });
  }

  cancel(id: string): Promise<Task> {
    return this.#json("POST", `${pathOf(id)}/cancel`, {});
  }

  /** The whole log, up to its ending. It reads on from where it was if the gateway restarts. */
  async *follow(id: string, onOutage: () => void): AsyncGenerator<TaskEvent> {
    const backoff = new Backoff(outage);
    let isAway = false;
    for (let after = 0; ; ) {
      try {
        const body = await this.#request("GET", `${pathOf(id)}/stream?after=${after}`);
        isAway = false;
        backoff.reset();
        for await (const { event: kind, data } of readSse(body, { limits: unbounded })) {
          if (kind === "error") throw refusal(data, 503);
          const event = parseJson(data, unbounded) as TaskEvent;
          yield event;
          if (event.type === "end") return;
          after = event.seq;
        }
        throw new ProtoError("unavailable", "The gateway ended the stream early.");
      } catch (error) {
        if (!hasCode(error, "unavailable", "shutdown")) throw error;
        if (!isAway) onOutage();
        isAway = true;
        if (!(await backoff.wait(ProtoError.from(error)))) throw error;
      }
    }
  }

  async #json<Value>(method: string, path: string, sent?: object): Promise<Value> {
    return parseJson(await readAll(await this.#request(method, path, sent)), unbounded) as Value;
  }

  async #request(method: string, path: string, sent?: object): Promise<AsyncIterable<Uint8Array>> {
    const key = process.env.PROTO_API_KEY;
    const { status, body } = await this.#send(api + path, {
      method,
      headers: { "content-type": "application/json", ...(key && { "x-api-key": key }) },
      body: sent && stringifyJson(sent),
    });
    if (status === 200 && body) return body;
    throw refusal(body ? await readAll(body) : "", status);
  }
}

function pathOf(id: string): string {
  // Dots would be read as steps in the path, however they are encoded.
  if (/^\.{0,2}$/.test(id)) throw new ProtoError("not_found", `There is no task "${id}".`);
  return `/${encodeURIComponent(id)}`;
}

function refusal(text: string, status: number): ProtoError {
  if (status === 401)
    return new ProtoError("unauthenticated", "The gateway needs a valid key in PROTO_API_KEY.");
  const said = text.startsWith('{"error"') && parseJson(text);
  if (!isJsonObject(said) || !isJsonObject(said.error)) {
    const { code } = statusError(status, "the gateway");
    return new ProtoError(code, `That is no gateway's answer (HTTP ${status}).`);
  }
  const { code, message } = said.error as Failure;
  return new ProtoError(code, message);
}
