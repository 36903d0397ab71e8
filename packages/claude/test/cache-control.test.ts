import { describe, expect, test } from "vitest";
import { user } from "../../models/test/support/clients.js";
import { start } from "../../models/test/support/gateway.js";

const ephemeral = { type: "ephemeral" };

describe("cache control", () => {
  const marked = (text, ttl?) => [{ type: "text", text, cache_control: { ...ephemeral, ttl } }];

  test("goes from Chat to Messages, the last four marks of it", async () => {
    const { client, upstream } = await start("chat", "messages");
    await client.ask({
      history: [{ role: "system", content: marked("s", "1h") }, user(marked("a"))],
    });
    expect(upstream.last).toMatchObject({
      system: marked("s", "1h"),
      messages: [user([{ cache_control: ephemeral }])],
    });
    await client.ask({ history: [..."abcde"].map((text) => user(marked(text))) });
    expect(upstream.last.messages[0].content.map((block) => "cache_control" in block)).toEqual([
      false,
      true,
      true,
      true,
      true,
    ]);
  });

  test("is added by the config, for a caller who has none", async () => {
    const { client, upstream } = await start("responses", "messages", { model: { cache: "1h" } });
    await client.ask();
    expect(upstream.last.cache_control).toEqual({ ...ephemeral, ttl: "1h" });
  });

  test("survives a translation from Messages to Messages", async () => {
    const { client, upstream } = await start("messages", "messages", {
      model: { translate: true },
    });
    await client.ask({ system: marked("s", "1h") });
    expect(upstream.last.system).toEqual(marked("s", "1h"));
    await client.ask({ cache_control: ephemeral });
    expect(upstream.last.messages[0].content[0].cache_control).toEqual(ephemeral);
  });
});
