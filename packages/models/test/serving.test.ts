import { createRegistry } from "@proto/all";
import { restartNotice } from "@proto/core/internal";
import { createGateway } from "@proto/gateway";
import { listen, Script } from "@proto/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { clientOf, formats, paths, user } from "./support/clients.js";

async function serveScript() {
  const script = new Script();
  script.release();
  const gateway = await createGateway({
    registry: createRegistry(),
    config: { store: "memory" },
    agents: { m: script.agent },
  });
  const { url, close } = await listen(gateway.node);
  onTestFinished(async () => {
    await close();
    await gateway.close();
  });
  return url;
}

describe.each(formats)("on %s", (format) => {
  test.for([
    ["restart", "Hello", `Hel\n\n${restartNotice}\n\nHello`],
    [
      "rewrite",
      "final",
      "draft\n\nAn earlier piece of output was replaced. Its new version follows.\n\nfinal",
    ],
    ["extend", "haha", "haha"],
  ])(
    "after an agent's %s, a whole reply has the final text, and a stream any break",
    async ([said, whole, streamed]) => {
      const client = clientOf(format, await serveScript());
      const ask = async (stream) =>
        client.read(await client.ask({ history: [user(said)], stream })).text;
      expect([await ask(false), await ask(true)]).toEqual([whole, streamed]);
    },
  );

  test("a wrong method gets a 405 in the API's own form", async () => {
    const response = await fetch((await serveScript()) + paths[format]);
    expect([response.status, response.headers.get("allow")]).toEqual([405, "POST"]);
    expect(response.headers.get(format === "messages" ? "request-id" : "x-request-id")).toMatch(
      /^req_/,
    );
    expect((await response.json()).error).toMatchObject({
      type: "invalid_request_error",
      message: "This path takes POST, not GET.",
    });
  });
});
