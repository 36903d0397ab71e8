// An agent that asks for permission to run its message as a command.
export default {
  describe: () => ({ name: "runner", description: "Runs commands." }),
  async *run({ parts: [{ text }] }, { ask }) {
    const answer = await ask({
      kind: "permission",
      text: `Run ${text}?`,
      action: { id: "1", kind: "execute", input: { command: text } },
      options: [
        { id: "yes", label: "Approve", effect: "allow_once" },
        { id: "no", label: "Refuse", effect: "reject_once" },
      ],
    });
    yield { type: "text", text: `Got ${answer.optionId}.` };
    yield { type: "end", outcome: "completed" };
  },
};
