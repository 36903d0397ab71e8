import { expect, onTestFinished, test } from "vitest";
import { a2aClient, request } from "../../../apps/cli/test/clients/a2a.js";
import { copyCli, directory, listening, start } from "../../../apps/cli/test/processes.js";
import { query, startPostgres } from "./postgres.js";

const agent = `export default {
  describe: () => ({ name: "quiet" }),
  async *run() { yield { type: "end", outcome: "completed" }; },
};`;

test("the bundled CLI keeps tasks in PostgreSQL, with no package beside it", async () => {
  const server = await startPostgres();
  onTestFinished(() => server.close());
  const url = await server.createDatabase();
  const config = { store: `\${DATABASE_URL}`, agents: { quiet: { module: "./agent.js" } } };
  const cwd = directory({
    "package.json": { type: "module" },
    "proto.json": config,
    "agent.js": agent,
  });

  const command = [process.execPath, copyCli(cwd), "serve", "--listen", "127.0.0.1:0"];
  const env = { DATABASE_URL: url.replace("postgres:", "postgresql:") };
  const gateway = await listening(start(command, { cwd, env }));
  const client = await a2aClient(`${gateway.url}/a2a/quiet/`);
  const { id } = await client.sendMessage(request({ text: "Hello" }));
  expect(await gateway.stop()).toMatchObject({ code: 0 });
  expect(await query(url, "SELECT id, state FROM proto.tasks")).toEqual([
    { id, state: "completed" },
  ]);
  expect(await query(url, "SELECT node FROM proto.leases WHERE expires_at > now()")).toEqual([]);
}, 600_000);
