// An agent for the gateway's own process, which gives back its text.
import { piecesOf } from "./words.js";

export default {
  describe: () => ({ name: "echo" }),
  async *run({ parts }) {
    for (const text of piecesOf(parts[0].text)) yield { type: "text", text };
    yield { type: "end", outcome: "completed" };
  },
};
