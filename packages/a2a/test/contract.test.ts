import { adapterContract, faultContract, listen } from "@proto/testing";
import { describe, test } from "vitest";
import { a2a, connectA2a, createA2aServer } from "../src/grpc.js";
import { cardAt, host, links } from "./support.js";

async function start(options) {
  const handler = createA2aServer({ ...options, grpc: "127.0.0.1:0" });
  const server = await listen(handler.node);
  const [grpc] = await handler.start();
  const close = () => Promise.all([server.close(), handler.close()]);
  return { url: `${server.url}/scripted`, grpc: grpc.replace("grpc://", ""), close };
}

describe.for(links)("on $binding $version", (link) => {
  async function byOwnCard(options, via) {
    const { url, close } = await start(options);
    return { connection: connectA2a({ url: await via(url), ...link }), close };
  }

  /** The proxy stands in front of gRPC alone, so the card that names it has a server of its own. */
  async function byGrpcProxy(options, via) {
    const { grpc, close } = await start(options);
    const offer = { url: await via(grpc), protocolBinding: "GRPC", protocolVersion: link.version };
    const card = JSON.stringify(cardAt("", { supportedInterfaces: [offer] }));
    const { url } = await host((_request, response) => response.end(card));
    return { connection: connectA2a({ url, ...link }), close };
  }

  // sdk-faults.test.ts has the long outage.
  const outageMs = 300;
  const cases = [
    ...adapterContract(a2a, { agent: byOwnCard }),
    ...(link.binding === "grpc"
      ? faultContract(a2a, { agent: byGrpcProxy }, { over: "socket", outageMs })
      : faultContract(a2a, { agent: byOwnCard }, { over: "http", outageMs })),
  ];
  for (const { name, run } of cases) test(name, run);
});
