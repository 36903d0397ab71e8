const kinds = {
  say: (text) => ({ type: "text", text }),
  think: (text) => ({ type: "thought", text }),
  status: (text, id) => ({
    type: "status",
    message: { id, direction: "notification", parts: [{ type: "text", text }] },
  }),
  replace: (text) => ({
    type: "artifact",
    artifact: { id: "same", parts: [{ type: "text", text }] },
  }),
};

/** The order is `KIND MEGABYTES [wide]`. With `wide`, each megabyte has one two-byte character. */
export function* eventsFor(order) {
  const [kind, count, wide] = order.split(" ");
  for (let n = 0; n < Number(count); n++)
    yield kinds[kind](`${n} ${wide ? "—" : ""}`.padEnd(1_000_000, "x"), `${n}`);
}

export default {
  describe: () => ({ name: "talker" }),
  async *run({ parts }) {
    yield* eventsFor(parts.at(-1).text);
    yield { type: "end", outcome: "completed" };
  },
};
