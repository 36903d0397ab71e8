import { Pool } from "undici";
import { sendText } from "./a2a.js";
import { chat, claudeAt, startUpstream } from "./chat.js";
import { openSession } from "./mcp-session.js";
import { here, startProto, startServer } from "./server.js";

/** Runs `work` on one gateway with a backend of each sort. Each of its `paths` echoes a text. */
export async function withEveryPath(work, settings = {}) {
  const started = [];
  const keep = async (starting) => {
    started.unshift(await starting);
    return started[0];
  };
  let pool;
  try {
    const upstream = await keep(startUpstream());
    const agent = await keep(startServer(here("peers/bare-a2a-agent.js"), (port) => [port]));
    const node = (file) => [process.execPath, here(`peers/${file}`)];
    const server = await keep(
      startProto({
        ...settings,
        tools: { tool: { protocol: "mcp", command: node("echo-server.js") } },
        models: { echo: claudeAt(upstream.origin) },
        agents: {
          local: { module: here("peers/echo-agent.js") },
          a2a: { protocol: "a2a", url: agent.origin },
          acp: { protocol: "acp", command: node("echo-acp-agent.js") },
        },
      }),
    );
    pool = new Pool(server.origin);
    const { request } = await openSession(pool, "/mcp");
    const paths = {
      "MCP to stdio": (text) => request("tools/call", { name: "tool__echo", arguments: { text } }),
      "Chat to Messages": (text) => chat(pool, text),
      "A2A to an agent in process": (text) => sendText(pool, "local", text),
      "MCP to A2A": (message) => request("tools/call", { name: "a2a", arguments: { message } }),
      "A2A to ACP": (text) => sendText(pool, "acp", text),
    };
    await work({ server, pool, paths });
  } finally {
    await pool?.destroy();
    for (const { stop } of started) await stop();
  }
}
