import { once } from "node:events";

const megabyte = (n) => `${n} `.padEnd(1_000_000, "x");

/** Its message is `tools MEGABYTES`, `say MEGABYTES [ask|hang]`, `size ANYTHING` or `hang`. */
export default {
  describe: () => ({ name: "bulk" }),
  async *run({ parts: [{ text }] }, { ask, signal }) {
    const [command, count, then] = text.slice(0, 20).split(" ");
    if (command === "size") yield { type: "text", text: `${text.length}` };
    for (let n = 0; command === "say" && n < Number(count); n++)
      yield { type: "text", text: megabyte(n) };
    for (let n = 0; command === "tools" && n < Number(count); n++) {
      const output = [{ type: "text", text: megabyte(n) }];
      yield { type: "tool", activity: { id: `${n}`, status: "completed", output } };
    }
    if (command === "tools") yield { type: "text", text: "Done." };
    if (command === "hang" || then === "hang") await once(signal, "abort");
    if (then === "ask") await ask({ kind: "text", text: "More?" });
    yield { type: "end", outcome: "completed" };
  },
};
