import { connect } from "node:net";
import { resolve } from "node:path";
import type { ConnectOptions, Context, LoginOptions, RetryPolicy } from "@proto/core";
import { HttpClient, lineDuplex, reconnectPolicy, spawnDuplex } from "@proto/wire";
import { checkCommand } from "@proto/wire/internal";
import type { Settings } from "../../config.js";
import { createOAuth } from "../oauth/oauth.js";
import { overDuplex } from "./duplex.js";
import { HttpTransport } from "./http.js";
import { overSse } from "./sse.js";
import type { Http, OpenTransport, Transports } from "./transport.js";

/** Opens transports to one backend, as its settings say. */
export interface Dialer {
  /** Whether a connection costs a process. */
  spawns: boolean;
  /** How a task is followed through an outage. */
  reconnect?: RetryPolicy;
  /** Without a caller, the credentials are the backend's own. */
  transports(caller: string | undefined, forwarded: () => Context["headers"]): Transports;
  check(): Promise<void>;
  login?(options: LoginOptions): Promise<void>;
  secretPaths?: string[];
  close(): Promise<void>;
}

export function createDialer(
  settings: Settings,
  options: ConnectOptions & { name: string },
): Dialer {
  const { command, cwd, url = "", socket = "", transport } = settings;
  const { name, limits, dial, directory = "." } = options;
  const callers = new Map<string | undefined, { env?: object; headers?: object }>(
    Object.entries(settings.callers ?? {}),
  );
  const nothing = async () => {};

  if (dial || !(command || url)) {
    const toSocket = () => {
      const stream = connect(resolve(directory, socket));
      return lineDuplex(stream, stream, limits);
    };
    const open: OpenTransport = (inbound) => overDuplex((dial ?? toSocket)(), options, inbound);
    return { spawns: false, transports: () => ({ open }), check: nothing, close: nothing };
  }

  if (command) {
    const transports = (caller: string | undefined): Transports => {
      const child = { command, cwd, env: { ...settings.env, ...callers.get(caller)?.env } };
      return { open: (inbound) => overDuplex(spawnDuplex(child, options), options, inbound) };
    };
    const check = () => checkCommand({ command, cwd, env: settings.env }, directory);
    return { spawns: true, transports, check, close: nothing };
  }

  const client = new HttpClient({ ...options, headers: settings.headers });
  const httpFor = (caller: string | undefined) => withHeaders(client, callers.get(caller)?.headers);
  const oauth = createOAuth({ ...settings, url }, options, httpFor);
  const transports: Dialer["transports"] = (caller, forwarded) => {
    const plain = httpFor(caller);
    const loggedIn = oauth.http(caller);
    const request: Http["request"] = (address, call) => {
      const headers = forwarded();
      // A refusal of the caller's own token must not be made good with the backend's login.
      const http = headers?.authorization ? plain : loggedIn;
      return http.request(
        address,
        headers ? { ...call, headers: { ...call?.headers, ...headers } } : call,
      );
    };
    const target = { http: { request }, url, name, limits };
    const streamable: OpenTransport = (inbound) => new HttpTransport(target, inbound);
    const sse: OpenTransport = (inbound) => overSse(target, options, inbound);
    if (transport === undefined) return { open: streamable, fallback: sse };
    return { open: transport === "sse" ? sse : streamable };
  };
  const close = () => oauth.close().then(() => client.close());
  const { login, secretPaths } = oauth;
  const reconnect = reconnectPolicy(settings);
  return { spawns: false, reconnect, transports, check: nothing, login, secretPaths, close };
}

function withHeaders(http: Http, headers: object | undefined): Http {
  if (!headers) return http;
  const own = Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]),
  );
  return {
    request: (url, call) => http.request(url, { ...call, headers: { ...own, ...call?.headers } }),
  };
}
