// The official clients, behind one face. A handler that is given is declared as a capability.
import * as v2 from "@modelcontextprotocol/client";
import * as v2stdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as types from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished } from "vitest";
import { legacy, modern } from "./support.js";

export const textOf = ({ content }) => content.map(({ text }) => text).join("");

const schemas = {
  "elicitation/create": types.ElicitRequestSchema,
  "sampling/createMessage": types.CreateMessageRequestSchema,
  "roots/list": types.ListRootsRequestSchema,
};

const host =
  (create) =>
  async (config, { elicit, sample, roots, capabilities, name = "host", ...options } = {}) => {
    const declared = {
      elicitation: elicit && { form: {} },
      sampling: sample && {},
      roots: roots && { listChanged: true },
      ...capabilities,
    };
    const { client, Http, Stdio, keyOf, callTool } = create(
      { name, version: "1" },
      { capabilities: declared, ...options },
    );
    const handlers = {
      "elicitation/create": elicit,
      "sampling/createMessage": sample,
      "roots/list": roots,
    };
    for (const [method, handler] of Object.entries(handlers)) {
      if (handler)
        client.setRequestHandler(keyOf(method), ({ params }, extra) => handler(params, extra));
    }
    const heard = [];
    client.fallbackNotificationHandler = async (notification) => void heard.push(notification);
    const { url, headers, command: [command, ...args] = [] } = config;
    const transport = url
      ? new Http(new URL(url), { requestInit: { headers } })
      : new Stdio({ command, args });
    await client.connect(transport);
    onTestFinished(() => client.close());
    const call = (name, args, options) => callTool({ name, arguments: args }, options);
    return {
      client,
      transport,
      call,
      say: async (...given) => textOf(await call(...given)),
      /** The params of the notifications of one kind so far. */
      heard: (kind) =>
        heard.flatMap(({ method, params = {} }) =>
          method === `notifications/${kind}` ? [params] : [],
        ),
    };
  };

export const sdk1 = host((info, options) => {
  const client = new Client(info, options);
  return {
    client,
    Http: StreamableHTTPClientTransport,
    Stdio: StdioClientTransport,
    keyOf: (method) => schemas[method],
    callTool: (params, options) => client.callTool(params, undefined, options),
  };
});

const sdk2 = (revision) =>
  host((info, options) => {
    const mode = revision === modern ? { pin: modern } : "legacy";
    const client = new v2.Client(info, { ...options, versionNegotiation: { mode } });
    return {
      client,
      Http: v2.StreamableHTTPClientTransport,
      Stdio: v2stdio.StdioClientTransport,
      keyOf: (method) => method,
      callTool(params, options) {
        expect(client.getNegotiatedProtocolVersion()).toBe(revision);
        return client.callTool(params, options);
      },
    };
  });

export const sdk2Modern = sdk2(modern);

export const hosts = {
  "1.x": sdk1,
  [`2.x on ${legacy}`]: sdk2(legacy),
  [`2.x on ${modern}`]: sdk2Modern,
};
