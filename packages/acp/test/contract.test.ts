import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:net";
import { adapterContract, faultContract } from "@proto/testing";
import { lineDuplex } from "@proto/wire";
import { describe, test } from "vitest";
import { acp, connectAcp, createAcpServer, serveAcp } from "../src/index.js";
import { pipeTo } from "./support.js";

/** The child relays its stdio to a socket, and exits when that closes. */
const overStdio = (version) => async (options, via) => {
  const server = createServer((socket) => {
    serveAcp({ ...options, version, duplex: lineDuplex(socket, socket) });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const [, port] = (await via(`127.0.0.1:${server.address().port}`)).split(":");
  return {
    connection: connectAcp({ command: pipeTo(port), version }),
    close: () => new Promise((resolve) => server.close(() => resolve())),
  };
};

const overWebSocket = (version) => async (options, via) => {
  const handler = createAcpServer({ ...options, version });
  const server = createHttpServer().on("upgrade", handler.upgrade).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = await via(`ws://127.0.0.1:${server.address().port}/scripted`);
  return {
    connection: connectAcp({ url, version }),
    async close() {
      await handler.close();
      server.close();
    },
  };
};

describe.each([
  ["v1 over stdio", overStdio(1), "socket"],
  ["v2 over stdio", overStdio(2), "socket"],
  ["v1 over a WebSocket", overWebSocket(1), "websocket"],
  ["v2 over a WebSocket", overWebSocket(2), "websocket"],
])("%s", (_name, agent, over) => {
  const cases = [...adapterContract(acp, { agent }), ...faultContract(acp, { agent }, { over })];
  for (const { name, run } of cases) test(name, run);
});
