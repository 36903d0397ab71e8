// An agent that remembers its conversations in its process alone, and for "wait" never ends.
const turns = new Map();
let calls = 0;

export default {
  describe: () => ({ name: "counter" }),
  async *run({ parts: [{ text }] }, { conversation, signal }) {
    turns.set(conversation.id, (turns.get(conversation.id) ?? 0) + 1);
    yield { type: "text", text: `Reply ${++calls}, turn ${turns.get(conversation.id)}.` };
    if (text === "wait") await new Promise((resolve) => signal.addEventListener("abort", resolve));
    yield { type: "end", outcome: "completed" };
  },
};
