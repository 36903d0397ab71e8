// A server whose tool `big` gives 5 MB, and whose tool `hang` never answers. Both report progress first.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import * as types from "@modelcontextprotocol/sdk/types.js";

const capabilities = { tools: {}, resources: { subscribe: true } };
const server = new Server({ name: "load", version: "1.0.0" }, { capabilities });

server.setRequestHandler(types.CallToolRequestSchema, async ({ params: { name } }, extra) => {
  const params = { progressToken: extra._meta.progressToken, progress: 1 };
  await extra.sendNotification({ method: "notifications/progress", params });
  if (name === "hang") await new Promise(() => {});
  return { content: [{ type: "text", text: name === "big" ? "x".repeat(5e6) : name }] };
});
server.setRequestHandler(types.SubscribeRequestSchema, () => ({}));

await server.connect(new StdioServerTransport(undefined, undefined, { maxBufferSize: 64e6 }));
