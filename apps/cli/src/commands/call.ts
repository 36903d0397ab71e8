import { text as readAll } from "node:stream/consumers";
import {
  type AgentBackend,
  anonymous,
  attend,
  createContext,
  createMessage,
  ProtoError,
  type Task,
  type Tasks,
} from "@proto/core";
import { beforeExit } from "../lifetime.js";
import { openGateway } from "../open.js";
import { Prompter } from "../prompter.js";
import { type ReachOptions, reach } from "../reach.js";
import { quietLogger, terminalLogger } from "../terminal.js";
import { exitCodeOf, jsonView, terminalView, type View } from "../view.js";

/** Exits with 0 if the last turn completed, 130 if it was interrupted, and 1 otherwise. */
export async function call(
  target: string,
  message: string | undefined,
  options: ReachOptions & { json?: boolean },
): Promise<void> {
  // Warnings are events of the task, and are shown as such.
  const quiet = quietLogger();
  const logger = options.verbose ? terminalLogger("debug") : quiet;
  // Until a turn has ended, so that Ctrl-C does not read as success.
  process.exitCode = 130;
  const { tasks, agent } = await reach(
    target,
    { ...options, logger: terminalLogger("warn") },
    (config, registry) => openGateway(config, logger, { recover: false, registry }),
  );
  const view = options.json ? jsonView() : terminalView();
  const prompter = new Prompter();
  beforeExit(() => prompter.close());
  const turn = async (text: string, conversationId?: string) => {
    const task = await runTurn({ tasks, agent, view, prompter }, text, conversationId);
    if (process.exitCode === 1) quiet.showTail();
    return task;
  };

  if (message !== undefined || !process.stdin.isTTY) {
    await turn(message ?? (await readAll(process.stdin)).trim());
    return;
  }
  process.exitCode = 0;
  let conversationId: string | undefined;
  for (let line = await prompter.line("> "); line !== undefined; line = await prompter.line("> ")) {
    if (line.trim()) ({ conversationId } = await turn(line, conversationId));
  }
}

async function runTurn(
  {
    tasks,
    agent,
    view,
    prompter,
  }: { tasks: Tasks; agent: AgentBackend; view: View; prompter: Prompter },
  text: string,
  conversationId: string | undefined,
): Promise<Task> {
  if (!text)
    throw new ProtoError("invalid_config", "There is no message: give one, or pipe it in.");
  const task = await tasks.start({
    agent,
    message: createMessage(text),
    conversationId,
    caller: anonymous,
    attended: true,
  });
  // Until the ending says otherwise. Leaving, as by Ctrl-C, cancels the backend's work.
  process.exitCode = 130;
  beforeExit(() => tasks.cancel(task.id, anonymous));

  const context = createContext({
    ask(question, options) {
      view.question(task, question);
      return prompter.answer(question, options?.signal);
    },
  });
  for await (const event of attend(tasks, task.id, context, { after: task.seq })) {
    view.event(task, event);
    if (event.type === "end") process.exitCode = exitCodeOf(event);
  }
  return task;
}
