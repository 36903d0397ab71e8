// An agent that fails, waits or replies, by the first word of its message.
export default {
  describe: () => ({ name: "worker" }),
  async *run({ parts: [{ text }] }, { ask }) {
    const [, verb, rest] = /^(\S*) ?(.*)/s.exec(text);
    if (verb === "Fetch") {
      const error = { code: "backend_failed", message: `Could not reach ${rest}` };
      return yield { type: "end", outcome: "failed", error };
    }
    if (verb === "Use") {
      const calls = [{ type: "tool-call", id: "1", name: "browser", arguments: {} }];
      await ask({ kind: "text", text: "Run your tool.", calls });
    }
    yield { type: "end", outcome: "completed" };
  },
};
