import {
  type Answer,
  type Caller,
  isApproval,
  type Logger,
  type Question,
  stringifyJson,
  type Task,
  type Tasks,
} from "@proto/core";
import { TaskEngine, type TaskEngineOptions } from "@proto/tasks";

const maxInputChars = 4000;

/** Logs who settled a permission, and what it was for. */
export function audit(
  logger: Logger,
  question: Question,
  answer: Answer,
  about: { by: string; backend: string; caller: string; task?: string },
): void {
  if (question.kind !== "permission") return;
  const decision = isApproval(question, answer) ? "approved" : "refused";
  const { kind, input } = question.action ?? {};
  const fields = {
    audit: "permission",
    ...about,
    decision,
    kind,
    option: answer.kind === "option" ? answer.optionId : undefined,
    input: input === undefined ? undefined : stringifyJson(input).slice(0, maxInputChars),
  };
  logger.info(fields, `${about.by} ${decision}: ${question.text.slice(0, maxInputChars)}`);
}

/** Every protocol's answer passes here. The task's own log has it too, until retention deletes that. */
export class AuditedEngine extends TaskEngine {
  readonly #logger: Logger;

  constructor(options: TaskEngineOptions & { logger: Logger }) {
    super(options);
    this.#logger = options.logger;
  }

  override async answer(
    id: string,
    caller: Caller,
    reply: Parameters<Tasks["answer"]>[2],
  ): Promise<Task> {
    const { question } = await this.get(id, caller);
    const task = await super.answer(id, caller, reply);
    if (question)
      audit(this.#logger, question, reply.answer, {
        by: caller.id,
        backend: task.agent,
        caller: task.caller,
        task: id,
      });
    return task;
  }
}
