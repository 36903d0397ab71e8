import { request as forward } from "node:http";
import { fileURLToPath } from "node:url";
import { listen } from "@proto/testing";
import { onTestFinished } from "vitest";
import { directory, serve } from "../../cli/test/processes.js";

const file = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Streams a few words, and for the message "wait" never ends. `open` counts its unfinished replies. */
export async function startModel() {
  const model = { open: 0, requests: [] };
  const server = await listen(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    model.requests.push(body);
    model.open++;
    response.on("close", () => model.open--);
    response.writeHead(200, { "content-type": "text/event-stream" });
    const send = (delta, finish_reason = null) =>
      response.write(
        `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`,
      );
    send({ role: "assistant", content: "Once upon " });
    if (JSON.stringify(body.messages.at(-1)).includes("wait")) return;
    send({ content: "a time." }, "stop");
    response.end("data: [DONE]\n\n");
  });
  return Object.assign(model, server);
}

export const guide = `# Themes

A theme sets the colour of each surface.
Pick one under Settings.

Text keeps its contrast in every colour scheme.
`;

/** The built CLI, with an ACP agent and an MCP server that are written with the official SDKs. */
export async function startGateway(model, more = {}) {
  const everything = "../../cli/node_modules/@modelcontextprotocol/server-everything/dist/index.js";
  const workspace = directory({ "themes.md": guide });
  const command = [process.execPath, file("../../../examples/quickstart/agent.js")];
  const config = {
    agents: {
      editor: { protocol: "acp", command, cwd: workspace },
      actor: { module: file("actor.js") },
    },
    tools: { everything: { protocol: "mcp", command: [process.execPath, file(everything)] } },
    models: { writer: { protocol: "openai", url: `${model.url}/v1` } },
    ...more,
  };
  const served = await serve(directory({ "proto.json": config }));
  const link = await served.printed(/http:\S+\/console\S*(?=\s)/);

  /** Begins a task, by default as the anonymous caller. */
  const start = async (agent, text, key = "none") => {
    const response = await fetch(`${served.url}/console/api/tasks`, {
      method: "POST",
      headers: { "x-api-key": key },
      body: JSON.stringify({ agent, text }),
    });
    return response.json();
  };
  return { ...served, link, workspace, start };
}

/** Serves what is at `urlBehind()` under `/team`, until the test ends. */
export async function startPrefixProxy(urlBehind) {
  const proxy = await listen((request, response) => {
    const { url, method, headers } = request;
    if (!url.startsWith("/team/")) return response.writeHead(404).end();
    const passed = forward(urlBehind() + url.slice(5), { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(passed.on("error", () => response.destroy()));
  });
  onTestFinished(proxy.close);
  return proxy;
}
