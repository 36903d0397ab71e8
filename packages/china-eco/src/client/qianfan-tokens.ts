import { type ConnectOptions, ProtoError } from "@proto/core";
import { numberOf, stringOf } from "@proto/core/internal";
import { readObject, urlBelow } from "@proto/models/internal";
import { HttpClient, replyError } from "@proto/wire";
import { tokenPath } from "../wire.js";

export interface Credentials {
  url: string;
  apiKey: string;
  secretKey?: string;
  headers?: Record<string, string>;
}

const timeoutMs = 30_000;

/** The access token for a pair of keys. Calls at the same time share one request for it. */
export class Tokens {
  readonly #url: string;
  readonly #name: string;
  readonly #http: HttpClient;
  #token?: { value: string; renewAt: number };
  #pending?: Promise<string>;

  constructor({ url, apiKey, secretKey = "", headers }: Credentials, options: ConnectOptions) {
    const query = { grant_type: "client_credentials", client_id: apiKey, client_secret: secretKey };
    this.#url = urlBelow(url, tokenPath, query);
    this.#name = options.name ?? "Qianfan";
    this.#http = new HttpClient({ ...options, name: this.#name, headers });
  }

  async get(): Promise<string> {
    if (this.#token && performance.now() < this.#token.renewAt) return this.#token.value;
    this.#pending ??= this.#fetch().finally(() => (this.#pending = undefined));
    return this.#pending;
  }

  /** A late refusal of an old token leaves its successor alone. */
  drop(value: string | undefined): void {
    if (this.#token?.value === value) this.#token = undefined;
  }

  close(): Promise<void> {
    return this.#http.close();
  }

  /** Nothing of the reply goes into an error, since it may quote the address, which holds the keys. */
  async #fetch(): Promise<string> {
    const signal = AbortSignal.timeout(timeoutMs);
    const reply = await this.#http.request(this.#url, { method: "POST", signal });
    if (reply.status === 429 || reply.status >= 500) throw replyError(reply, this.#name);
    const body = readObject(await reply.text()) ?? {};
    const value = stringOf(body.access_token);
    if (!value) {
      const message = `"${this.#name}" gave no token for "apiKey" and "secretKey" (HTTP ${reply.status}).`;
      throw new ProtoError("backend_failed", message);
    }
    const lifeMs = (numberOf(body.expires_in) ?? 3600) * 1000;
    this.#token = { value, renewAt: performance.now() + lifeMs * 0.9 };
    return value;
  }
}
