// An agent for the gateway's own process, which gives back its text. "COUNT words" streams so many.
export default {
  describe: () => ({ name: "echo" }),
  async *run({ parts: [{ text }] }) {
    if (!text.endsWith(" words")) yield { type: "text", text };
    else
      for (let left = Number.parseInt(text, 10); left > 0; left--)
        yield { type: "text", text: "word " };
    yield { type: "end", outcome: "completed" };
  },
};
