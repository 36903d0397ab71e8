import type { Limits } from "@proto/core";
import { HttpClient } from "@proto/wire";
import type { A2aConfig } from "../config.js";
import type { Http } from "./remote.js";

/** HTTP for a backend, with its credentials kept to the origin that they were configured for. */
export function openHttp({ url, headers }: A2aConfig, name: string, limits: Limits) {
  const { origin, username, password } = new URL(url);
  const home = new HttpClient({ name, limits, headers });
  const abroad = new HttpClient({ name, limits });
  const request: Http["request"] = (target, { forwarded, ...call }) => {
    if (target.origin !== origin) return abroad.request(target, call);
    // An address from the card lacks the credentials that the configured one holds.
    const lacksThem = (username || password) && !target.username && !target.password;
    return home.request(
      lacksThem ? Object.assign(new URL(target), { username, password }) : target,
      {
        ...call,
        headers: { ...call.headers, ...forwarded },
      },
    );
  };
  return { name, limits, request, close: () => Promise.all([home.close(), abroad.close()]) };
}
