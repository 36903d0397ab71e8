import { expect } from "vitest";
import { user } from "./clients.js";

const steps = [
  {
    reasoning: ["First add.\n\nThen multiply.", ""],
    text: "Working on it.",
    calls: [
      { name: "add", arguments: { a: 1 } },
      { name: "mul", arguments: { b: '二\n"😀"' } },
    ],
  },
  {
    reasoning: ["Once more."],
    text: "",
    calls: [
      { name: "add", arguments: {} },
      { name: "add", arguments: { a: 3 } },
    ],
  },
  { reasoning: ["That is all."], text: "It is 7.", calls: [] },
  { reasoning: [], text: "You are welcome.", calls: [] },
];

/** Three turns with reasoning and parallel calls, and a further question. `keep` is `replay` or `bare`. */
export async function runSession(
  client,
  upstream,
  { stream, keep = "replay", showsReasoning = true, more = {} },
) {
  upstream.script.push(...steps);
  const history = [user("What is it?")];
  for (const step of steps) {
    const reply = await client.ask({
      history,
      tools: ["add", "mul"],
      stream,
      ...client.thinking,
      ...more,
    });
    const read = client.read(reply);
    expect(read).toMatchObject({
      reasoning: showsReasoning ? step.reasoning.join("") : "",
      text: step.text,
      calls: step.calls,
      finish: step.calls[0] ? "calls" : "stop",
    });
    history.push(
      ...client[keep](reply),
      ...(step.calls[0] ? client.results(read.calls) : [user("Thanks.")]),
    );
  }
  expect(upstream.rejections).toEqual([]);
  const sent = JSON.stringify(upstream.last);
  expect(sent.match(/from (add|mul)|Working on it|It is 7|Thanks/g)).toEqual([
    "Working on it",
    "from add",
    "from mul",
    "from add",
    "from add",
    "It is 7",
    "Thanks",
  ]);
  expect(sent).not.toContain("proto.");
}
