// An MCP server, written with the official SDK, whose replies have the time in them.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const awkward = 'it\'s "$HOME" `id` $(id) \\n ${x} !';
const taking = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const reads = { readOnlyHint: true };
const tools = [
  { name: "burn", inputSchema: taking({}), annotations: { destructiveHint: true } },
  { name: "secrets", inputSchema: taking({}), annotations: reads },
  { name: "denied", inputSchema: taking({}), annotations: reads },
  {
    name: "look 'up' $x `y`",
    inputSchema: taking({ [awkward]: { const: awkward }, count: { type: "integer", minimum: 3 } }),
    annotations: reads,
  },
  { name: "impossible", inputSchema: taking({ never: { not: {} } }) },
];

const server = new Server({ name: "shelf", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
  const isRight = params.arguments[awkward] === awkward && params.arguments.count >= 3;
  return {
    content: [
      { type: "text", text: isRight ? `Reply ${process.hrtime.bigint()}.` : "Wrong arguments." },
    ],
  };
});
await server.connect(new StdioServerTransport());
