import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { a2aCaller } from "../../../apps/cli/test/clients/a2a.js";
import { closedPort, directory, listening, proto, run } from "../../../apps/cli/test/processes.js";

const example = fileURLToPath(new URL("..", import.meta.url));

test("the built CLI loads it as a plugin, and a question crosses both of its halves", async () => {
  const { host } = new URL(await closedPort());
  const config = readFileSync(`${example}proto.yaml`, "utf8")
    .replaceAll("./", example)
    .replace("127.0.0.1:7700", host);
  const cwd = directory({ "proto.yaml": config });
  const { url } = await listening(proto(["serve", "--listen", host], { cwd }));

  const called = await run(["call", "remote", "Hello", "--url", url], { input: "Ada\n" });
  expect(called).toMatchObject({ code: 0, stdout: "Hello, Ada!\n" });

  const caller = await a2aCaller({ url, name: "remote" });
  const turn = await caller.turn("Hi", { onOutput() {}, onQuestion: () => "Bo" });
  expect(turn).toEqual({ outcome: "completed", text: "Hi, Bo!" });
  expect((await run(["adapters"], { cwd })).stdout).toMatch(/^plain .*1\.0\.0.*cancellation/m);
});
