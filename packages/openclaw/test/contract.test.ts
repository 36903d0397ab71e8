import { adapterContract, faultContract } from "@proto/testing";
import { test } from "vitest";
import { connectOpenClaw, connectOpenClawTools, openclaw } from "../src/index.js";
import { serveAgent, serveTools } from "./stand-in.js";

const link = (serve, connect) => async (options, via) => {
  const { url, directory, close } = await serve(options);
  return { connection: connect({ url: await via(url), token: "secret" }, { directory }), close };
};

const links = {
  agent: link(serveAgent, connectOpenClaw),
  toolset: link(serveTools, connectOpenClawTools),
};

/** What the Gateway protocol has no way to say. openclaw.test.ts has the part of each that it can. */
const inexpressible = [
  // The only question is an exec approval, whose options are fixed.
  /question stays one/,
  /left at a question/,
  // A reply's images stay in OpenClaw.
  /agents: a file crosses/,
  // A tool is listed without its parameters.
  /with their schemas/,
];

const agents = {
  ...openclaw,
  capabilities: openclaw.capabilities.filter((flag) => flag !== "tools"),
};
// `tools.invoke` is one request and one reply, with no progress, question or cancel between.
const tools = { ...openclaw, capabilities: ["tools", "files"] };

const cases = [agents, tools].flatMap((adapter) => [
  ...adapterContract(adapter, links),
  ...faultContract(adapter, links, { over: "websocket" }),
]);
for (const { name, run } of cases)
  if (!inexpressible.some((pattern) => pattern.test(name))) test(name, run);
