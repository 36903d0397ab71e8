import { resolve } from "node:path";
import { type ConnectOptions, type LoginOptions, ProtoError } from "@proto/core";
import { HttpClient } from "@proto/wire";
import type { Settings } from "../../config.js";
import type { Http } from "../transport/transport.js";
import { type TokenSource, withBearer } from "./bearer.js";
import { clientCredentials } from "./client-credentials.js";
import { Logins } from "./logins.js";
import type { Resource } from "./resource.js";
import { defaultDirectory } from "./store.js";

/** The OAuth of one backend. `httpFor` gives HTTP with the headers that are configured for a caller. */
export function createOAuth(
  config: Settings & { url: string },
  options: ConnectOptions & { name: string },
  httpFor: (caller: string | undefined) => Http,
) {
  const { oauth: settings = {}, headers, isolation } = config;
  const { name, limits, directory = "." } = options;
  const url = new URL(config.url);
  const callers = new Map<string | undefined, { headers?: object }>(
    Object.entries(config.callers ?? {}),
  );
  const elsewhere = new HttpClient({ name, limits });
  const folder = resolve(directory, settings.directory ?? defaultDirectory());
  const logins = new Logins(url, folder);
  const resourceFor = (caller?: string): Resource => ({
    name,
    url,
    settings,
    elsewhere,
    http: httpFor(caller),
  });
  const machine: TokenSource | undefined =
    settings.grant === "client_credentials" ? clientCredentials(resourceFor()) : undefined;
  const hasOwnCredentials = (caller: string | undefined) =>
    Boolean(url.username || url.password) ||
    Object.keys({ ...headers, ...callers.get(caller)?.headers }).some((key) =>
      /^authorization$/i.test(key),
    );

  return {
    secretPaths: [folder],

    http(caller: string | undefined): Http {
      if (hasOwnCredentials(caller)) return httpFor(caller);
      return withBearer(httpFor(caller), machine ?? logins.source(resourceFor(caller), caller));
    },

    async login(options: LoginOptions): Promise<void> {
      const { caller } = options;
      const unused = (why: string) =>
        new ProtoError("invalid_config", `"${name}" would not use a login: ${why}.`);
      if (hasOwnCredentials(caller))
        throw unused("its config has an Authorization header or a password");
      if (machine) throw unused("it has client credentials");
      if (caller !== undefined && isolation === "shared" && !callers.has(caller)) {
        throw unused(`it is shared, and "${caller}" is not among its "callers"`);
      }
      await logins.login(resourceFor(caller), options);
    },

    async close(): Promise<void> {
      await logins.settled();
      await elsewhere.close();
    },
  };
}
