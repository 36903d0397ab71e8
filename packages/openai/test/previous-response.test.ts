import { describe, expect, test } from "vitest";
import { clientOf, formats } from "../../models/test/support/clients.js";
import { start } from "../../models/test/support/gateway.js";

const both = [
  { name: "add", arguments: { a: 1 } },
  { name: "mul", arguments: { b: 2 } },
];

describe.each(formats)("previous_response_id, on %s", (to) => {
  test.each([false, true])(
    "continues a conversation, for its own caller alone (streamed: %s)",
    async (stream) => {
      const keys = { a: { key: "key-a" }, b: { key: "key-b" } };
      const { url, upstream } = await start("responses", to, { config: { auth: { keys } } });
      const [a, b] = ["key-a", "key-b"].map((apiKey) => clientOf("responses", url, { apiKey }));
      upstream.script.push({ reasoning: "Hm.", calls: both });
      const first = await a.ask({ store: true, stream, instructions: "Only now." });
      const history = a.results(a.read(first).calls);
      const { id } = await a.ask({ store: true, stream, previous_response_id: first.id, history });
      await a.ask({ previous_response_id: id });
      const sent = JSON.stringify(upstream.last);
      expect(sent.match(/"hi"|from add|"ok"|Only now/g).length).toBe(to === "responses" ? 1 : 4);
      await expect(b.ask({ previous_response_id: id })).rejects.toMatchObject({
        status: 404,
        code: "previous_response_not_found",
      });
      expect(upstream.requests.length).toBe(3);
      await expect(a.ask({ previous_response_id: (await a.ask()).id })).rejects.toThrow(
        /not (known|found)/,
      );
    },
  );
});
