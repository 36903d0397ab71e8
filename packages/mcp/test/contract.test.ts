import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { adapterContract, faultContract, listen } from "@proto/testing";
import { lineDuplex } from "@proto/wire";
import { describe, test } from "vitest";
import { connectMcp, createMcpServer, mcp } from "../src/index.js";
import { scratch } from "./processes.js";
import { legacy, modern, overStdio, sseListener } from "./support.js";

// Each server hides the other revision's opening, so the client cannot get by on the wrong one.
const hidden = { [legacy]: "server/discover", [modern]: "initialize" };

/** Serves the script on any number of duplexes. */
function streams(options, revision) {
  const services = [];
  const serve = (duplex) => {
    const listen = (listener) =>
      duplex.listen({
        ...listener,
        frame: (text) => listener.frame(text.replace(`"${hidden[revision]}"`, '"unknown"')),
      });
    services.push(mcp.serve.stream({ ...duplex, listen }, { ...options, name: "scripted" }));
  };
  return { serve, close: () => Promise.all(services.map((service) => service.close())) };
}

const links = {
  async stdio(options, _via, revision) {
    const { serve, close } = streams(options, revision);
    const { config } = await overStdio((socket) => serve(lineDuplex(socket, socket)));
    return { connection: connectMcp(config), close };
  },
  async socket(options, via, revision) {
    const { serve, close } = streams(options, revision);
    const path = join(scratch(), "mcp.sock");
    const server = createServer((socket) => serve(lineDuplex(socket, socket))).listen(path);
    await once(server, "listening");
    return {
      connection: connectMcp({ socket: await via(path) }),
      close: () => server.close() && close(),
    };
  },
  async http(options, via, revision) {
    const handler = createMcpServer(options);
    const { url, close } = await listen((request, response) => {
      const isModern = request.headers["mcp-method"] !== undefined;
      if (isModern === (revision === modern)) handler.node(request, response);
      else response.writeHead(400).end();
    });
    const connection = connectMcp({ url: `${await via(url)}/scripted` });
    return { connection, close: () => handler.close().then(close) };
  },
  async sse(options, via, revision) {
    const services = streams(options, revision);
    const { url, close } = await listen(sseListener(services.serve));
    const connection = connectMcp({ url: await via(url), transport: "sse" });
    return { connection, close: () => services.close().then(close) };
  },
};

describe.each([
  [legacy, "stdio", "local"],
  [modern, "stdio", "local"],
  [legacy, "socket", "socket"],
  [modern, "socket", "socket"],
  [legacy, "http", "http"],
  [modern, "http", "http"],
  [legacy, "sse", "http"],
])("%s over %s", (revision, transport, over) => {
  const toolset = (options, via) => links[transport](options, via, revision);
  const cases = [
    ...adapterContract(mcp, { toolset }),
    ...faultContract(mcp, { toolset }, { over }),
  ];
  for (const { name, run } of cases) test(name, run);
});
