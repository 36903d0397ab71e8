// An agent that asks for permission to run each command of its message, as in `ls; pwd`.
export default {
  describe: () => ({ name: "runner", description: "Runs commands." }),
  async *run({ parts: [{ text }] }, { ask }) {
    for (const command of text.split("; ")) {
      const answer = await ask({
        kind: "permission",
        text: `Run ${command}?`,
        action: { id: "1", kind: "execute", input: { command } },
        options: [
          { id: "yes", label: "Approve", effect: "allow_once" },
          { id: "no", label: "Refuse", effect: "reject_once" },
        ],
      });
      yield { type: "text", text: `Got ${answer.optionId}.` };
    }
    yield { type: "end", outcome: "completed" };
  },
};
