// A plugin for a made-up protocol, which imports nothing of ours.
// GET /loft lists the pigeons of a server, and POST /loft/NAME has one of them reply.
import { z } from "zod";

function connect({ url, pigeon, token = "" }) {
  return {
    port: {
      describe: () => ({ name: pigeon }),
      async *run(message) {
        const request = { method: "POST", headers: { token }, body: message.parts[0].text };
        const reply = await fetch(`${url}/loft/${pigeon}`, request);
        yield { type: "text", text: await reply.text() };
        yield { type: "end", outcome: "completed" };
      },
    },
    state: "connected",
    stats: () => ({ calls: 0, errors: 0, active: 0, meanLatencyMs: 0 }),
    close: async () => {},
  };
}

export default {
  name: "pigeon",
  version: "1.0.0",
  capabilities: ["agents"],
  config: z.strictObject({ url: z.string(), pigeon: z.string(), token: z.string().optional() }),
  connect: { agent: connect },
  cli: {
    async probe({ url: given, name, request }) {
      const url = given.replace(/^pigeon:/, "http:").replace(/\/$/, "");
      const [greeting, first] = (await request(`${url}/loft`)).split(" ");
      if (greeting !== "coo") return undefined;
      return { kind: "agent", settings: { url, pigeon: name ?? first } };
    },
    examples: { agent: ["homer: { protocol: pigeon, pigeon: homer }"] },
  },
  importer: {
    keys: ["lofts"],
    read: ({ value }) => ({
      keys: ["lofts"],
      entries: value.lofts.map((loft, index) => ({
        title: loft.pigeon,
        path: ["lofts", index],
        toBackend: (expand) => ({ kind: "agent", settings: expand(loft) }),
      })),
    }),
  },
};
