import {
  detect,
  type HttpRequest,
  type HttpResponse,
  type Limits,
  ProtoError,
  parseJson,
  type Registry,
  type Sample,
  type ServeOptions,
} from "@proto/core";
import { shiftPath } from "@proto/wire/internal";
import type { Service } from "./mounts.js";

interface Parts extends Pick<ServeOptions, "authenticate"> {
  registry: Registry;
  limits: Limits;
}

const isAuto = (path: string) => path.startsWith("/auto/");

/** Adds `/auto/NAME`, which hands each request to the adapter whose protocol it is in. */
export function withAuto(adapters: Service, parts: Parts): Service {
  return {
    owns: (path) => isAuto(path) || adapters.owns(path),
    handle: (request) =>
      isAuto(request.path) ? dispatch(request, adapters, parts) : adapters.handle(request),
    close: () => adapters.close(),
  };
}

async function dispatch(
  request: HttpRequest,
  adapters: Service,
  parts: Parts,
): Promise<HttpResponse> {
  const { registry, limits, authenticate } = parts;
  const [name, { path }] = shiftPath(shiftPath(request)[1]);
  // Some requests need no key, such as one for a card. Nobody's body is read without one.
  const hasBody =
    request.method === "POST" || request.method === "PUT" || request.method === "PATCH";
  if (hasBody) await authenticate?.(request);
  const text = hasBody ? await request.text(limits.messageBytes) : "";
  const headers = new Proxy({}, { get: (_, header) => request.header(String(header)) });
  const sample: Sample = { bytes: Buffer.from(text), path, headers };

  const served = (await registry.find()).filter(({ serve }) => serve?.http);
  const found = detect(sample, served, limits);
  if (found.kind === "ambiguous") {
    const message = `This request could be ${found.candidates.join(" or ")}. Send it to the endpoint of its protocol.`;
    throw new ProtoError("invalid_request", message);
  }
  // What is not JSON, or breaks a limit, is better named as that than as unknown.
  const json = /^\s*[{[]/.test(text) ? parseJson(text, limits) : undefined;
  const adapter = served.find((one) => found.kind === "match" && one.name === found.protocol);
  if (!adapter) {
    const message = `This request is in none of the protocols served here: ${served.map((one) => one.name).join(", ")}.`;
    throw new ProtoError("invalid_request", message);
  }
  const target = adapter.serve?.auto?.(name, { ...sample, json }) ?? {
    path: `/${adapter.name}/${encodeURIComponent(name)}${path}`,
  };
  const { body } = target;
  return adapters.handle({
    ...request,
    path: target.path,
    text: body === undefined ? request.text : async () => body,
  });
}
