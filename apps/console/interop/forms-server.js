// An MCP server whose tools repeat their arguments.
import { readFileSync } from "node:fs";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const deploy = JSON.parse(readFileSync(new URL("../test/deploy-schema.json", import.meta.url)));
const plain = { type: "object", properties: { version: { type: ["string", "null"] } } };
const tools = [
  { name: "deploy", description: "Deploys a service.", inputSchema: deploy },
  { name: "tag", inputSchema: plain },
  { name: "guarded", inputSchema: plain },
  { name: "hang", inputSchema: { type: "object" } },
];

const server = new Server({ name: "forms", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
  if (params.name === "hang") await new Promise(() => {});
  return { content: [{ type: "text", text: JSON.stringify(params.arguments) }] };
});
await server.connect(new StdioServerTransport());
