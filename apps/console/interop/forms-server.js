// An MCP server whose tools repeat their arguments.
import { readFileSync } from "node:fs";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const deploy = JSON.parse(readFileSync(new URL("../test/deploy-schema.json", import.meta.url)));
// Each argument of the command is one more field.
const added = Object.fromEntries(process.argv.slice(2).map((name) => [name, { type: "string" }]));
const plain = { type: "object", properties: { version: { type: ["string", "null"] }, ...added } };
const requestedSchema = {
  type: "object",
  properties: {
    owner: { type: "string", format: "email", default: "" },
    size: { type: "integer", default: 3 },
  },
};
const tools = [
  { name: "deploy", description: "Deploys a service.", inputSchema: deploy },
  { name: "tag", inputSchema: plain },
  { name: "guarded", inputSchema: plain },
  { name: "ask", inputSchema: { type: "object" } },
  { name: "hang", inputSchema: { type: "object" } },
];

const server = new Server({ name: "forms", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
  if (params.name === "hang") await new Promise(() => {});
  const said =
    params.name === "ask"
      ? await server.elicitInput({ message: "Whose?", requestedSchema })
      : params.arguments;
  return { content: [{ type: "text", text: JSON.stringify(said) }] };
});
await server.connect(new StdioServerTransport());
