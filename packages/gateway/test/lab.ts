import {
  abortable,
  createContext,
  createMessage,
  defineAgent,
  defineToolset,
  Registry,
  textOf,
} from "@proto/core";
import { errorResponse, jsonResponse } from "@proto/wire";
import { z } from "zod";
import { open } from "./harness.js";

export const store = "memory";
export const never = (signal) => abortable(new Promise(() => {}), signal);

/**
 * A gateway whose `lab` backends do as `act(settings, context)` says. `call(name, key)` reaches one
 * over HTTP, as an adapter's caller does, and gives the reply's text or the error's status.
 */
export async function lab(config, act = ({ says }) => says ?? "ok", options = {}) {
  const life = [];
  const connect =
    (kind) =>
    (settings, { name }) => {
      life.push(`open ${name}`);
      const work = (_, context) => act(settings, context);
      const port =
        kind === "agent" ? defineAgent({ name }, work) : defineToolset({ work: { call: work } });
      return { port, state: "idle", close: async () => life.push(`close ${name}`) };
    };
  const http = ({ backends, tasks, authenticate }) => {
    const respond = async (request) => {
      const caller = await authenticate(request);
      const backend = backends.get(request.path.slice(1), caller);
      const trace = request.header("traceparent") && { traceparent: request.header("traceparent") };
      if (backend.kind === "toolset")
        return textOf(
          (await backend.port.callTool({ name: "work" }, createContext({ caller, trace }))).parts,
        );
      const message = createMessage("go", { id: request.header("message-id") });
      const { id } = await tasks.start({ agent: backend, message, caller, attended: true });
      const events = await Array.fromAsync(tasks.follow(id, caller));
      return events.map((event) => event.text ?? event.error?.message ?? "").join("");
    };
    return {
      handle: (request) => respond(request).then((text) => jsonResponse(200, text), errorResponse),
      close: async () => {},
    };
  };
  const adapter = {
    name: "lab",
    version: "1",
    capabilities: [],
    config: z.looseObject({}),
    serve: { http },
  };
  const registry = new Registry([
    { ...adapter, connect: { agent: connect("agent"), toolset: connect("toolset") } },
  ]);
  const logs = [];
  const log = (fields, message) => logs.push({ ...fields, message });
  const logger = { debug() {}, info: log, warn: log, error: log };
  const gateway = await open(typeof config === "string" ? config : { store, ...config }, {
    registry,
    logger,
    ...options,
  });
  const get = (path, key?, headers?) =>
    gateway.fetch(
      new Request(`http://localhost${path}`, {
        headers: { ...headers, ...(key && { authorization: `Bearer ${key}` }) },
      }),
    );
  const call = async (name, key?, headers?) => {
    const response = await get(`/lab/${name}`, key, headers);
    return response.ok ? response.text() : response.status;
  };
  return { gateway, registry, get, call, life, logs };
}

export const on = (settings = {}) => ({ protocol: "lab", ...settings });
