import type { Limits } from "@proto/core";
import { HttpClient } from "@proto/wire";
import type { A2aConfig } from "../config.js";
import type { Http } from "./remote.js";

/** HTTP for a backend, with its credentials kept to the origin that they were configured for. */
export function openHttp({ url, headers }: A2aConfig, name: string, limits: Limits) {
  const { origin, username, password } = new URL(url);
  const authenticated = new HttpClient({ name, limits, headers });
  const plain = new HttpClient({ name, limits });
  const request: Http["request"] = (target, { forwarded, ...call }) => {
    if (target.origin !== origin) return plain.request(target, call);
    // An address from the card lacks the credentials that the configured one holds.
    const lacksThem = (username || password) && !target.username && !target.password;
    return authenticated.request(
      lacksThem ? Object.assign(new URL(target), { username, password }) : target,
      {
        ...call,
        headers: { ...call.headers, ...forwarded },
      },
    );
  };
  return {
    name,
    limits,
    request,
    close: () => Promise.all([authenticated.close(), plain.close()]),
  };
}
