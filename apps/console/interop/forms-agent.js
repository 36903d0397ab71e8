// An agent that asks for a form, whose schema is its message.
export default {
  describe: () => ({ name: "asker" }),
  async *run({ parts: [{ text }] }, { ask }) {
    const { values } = await ask({ kind: "form", text: "How?", schema: JSON.parse(text) });
    yield { type: "text", text: `Got ${JSON.stringify(values)}` };
    yield { type: "end", outcome: "completed" };
  },
};
