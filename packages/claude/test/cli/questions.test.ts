import { ProtoError } from "@proto/core";
import { expect, test, vi } from "vitest";
import { mayUse, request, standIn } from "./support.js";

/** Plays one request, and gives the questions that it raised and its response. */
async function exchange(line, ...answers) {
  const { play, heard } = standIn();
  const ask = vi.fn(async () => answers.shift());
  await play([line, "read"], { ask });
  const [{ response }] = heard("control_response");
  expect(response.request_id).toBe("r1");
  return { asked: ask.mock.calls.map(([question]) => question), ...response };
}

const option = (optionId) => ({ kind: "option", optionId });

test.for([
  [option("allow"), "allow"],
  [option("reject"), "deny"],
  [{ kind: "declined" }, "deny"],
  [{ kind: "text", text: "allow" }, "deny"],
])("a permission is granted by its allowing option alone: %j", async ([answer, behavior]) => {
  const input = { command: "rm -r build", description: "List the files" };
  const { asked, response } = await exchange(mayUse("Bash", input), answer);
  expect(asked).toMatchObject([
    { kind: "permission", text: "Bash: rm -r build", action: { id: "t1", kind: "execute", input } },
  ]);
  expect(response.behavior).toBe(behavior);
});

test("a tool that is not Claude Code's own is of no known kind", async () => {
  const { asked } = await exchange(mayUse("mcp__files__Read", { command: "x" }), option("reject"));
  expect(asked[0].action).toMatchObject({ title: "mcp__files__Read", kind: "other" });
});

test("AskUserQuestion asks each of its questions", async () => {
  const options = ["Red", "Blue"].map((label) => ({ label, description: `As in ${label}` }));
  const questions = ["One?", "Own?", "Many?", "None?"].map((question) => ({
    question,
    options,
    multiSelect: question === "Many?",
  }));
  const { asked, response } = await exchange(
    mayUse("AskUserQuestion", { questions }),
    ...[option("2"), option("other"), { kind: "text", text: "Green" }],
    ...[{ kind: "form", values: { choices: ["Red", "Blue"] } }, { kind: "declined" }],
  );
  expect(asked.map(({ kind }) => kind)).toEqual(["choice", "choice", "text", "form", "choice"]);
  expect(asked[0].text).toBe("One?\nRed: As in Red\nBlue: As in Blue");
  const answers = { "One?": "Blue", "Own?": "Green", "Many?": "Red, Blue" };
  expect(response).toEqual({ behavior: "allow", updatedInput: { questions, answers } });

  const unanswered = mayUse("AskUserQuestion", { questions: [questions[0]] });
  expect((await exchange(unanswered, { kind: "declined" })).response.behavior).toBe("deny");
});

test("an MCP server's form is asked, and an unknown request is refused", async () => {
  const form = request({ subtype: "elicitation", message: "Who?", requested_schema: { a: 1 } });
  expect(await exchange(form, { kind: "form", values: { name: "x" } })).toMatchObject({
    asked: [{ kind: "form", text: "Who?", schema: { a: 1 } }],
    response: { action: "accept", content: { name: "x" } },
  });
  expect(await exchange(request({ subtype: "new" }))).toMatchObject({
    asked: [],
    subtype: "error",
  });
});

test("a question is withdrawn when it is taken back, or its turn ends", async () => {
  const { play, heard } = standIn();
  const signals = [];
  const ask = async ({ text }, { signal }) => {
    signals.push(signal);
    if (text !== "Last")
      return new Promise((_, reject) => signal.addEventListener("abort", reject));
    return option(signals[0].aborted && !signals[1].aborted ? "allow" : "reject");
  };
  const open = [mayUse("A", {}, "r1"), mayUse("B", {}, "r2")];
  const takeBack = { type: "control_cancel_request", request_id: "r1" };
  const { ending } = await play([...open, takeBack, mayUse("Last", {}, "r3"), "read"], { ask });
  expect([ending.outcome, signals[1].aborted]).toEqual(["completed", true]);
  expect(heard("control_response")).toMatchObject([
    { response: { request_id: "r3", response: { behavior: "allow" } } },
  ]);
});

test("a question that cannot be put fails the turn", async () => {
  const ask = () => Promise.reject(new ProtoError("timeout", "Too late."));
  const { ending } = await standIn().play([mayUse("Bash", {}), "read"], { ask });
  expect(ending.error.code).toBe("timeout");
});

test("a guarded agent takes text as text, and skipPermissions asks nothing", async () => {
  const guarded = standIn({}, { guarded: true });
  const skipping = standIn({ skipPermissions: true });
  await Promise.all([guarded.play([]), skipping.play([])]);
  expect(guarded.heard("user")[0].client_composed).toBe(true);
  expect(skipping.heard("user")[0].client_composed).toBeUndefined();
  expect(skipping.starts()[0].args).toContain("--dangerously-skip-permissions");
});
