import type { Json, JsonObject, OpenQuestion, Part, TaskState } from "@proto/core";

/** A task, as the methods of the families give it. */
export type TaskReport = {
  task_id: string;
  agent_id: string;
  session_id: string;
  status: TaskState;
  /** The result so far, as text. */
  output: string;
  /** The same as parts, if it is more than text. */
  parts?: Part[];
  question?: OpenQuestion;
  /** What to tell a person about `question`. */
  prompt?: string;
  warnings?: string[];
  error?: string;
};

export type SessionReport = { session_id: string; metadata?: JsonObject };

export type Verb<Params, Result = Json> = { params: Params; result: Result };

/**
 * Airymax's five families of methods, each named `airy_sys_CATEGORY_VERB`. The params are Airymax's,
 * with a few optional ones added. The results are those that our server gives.
 */
export interface Families {
  task: {
    submit: Verb<
      { input: Json; session_id?: string; agent_id?: string; timeout_ms?: number },
      TaskReport
    >;
    query: Verb<{ task_id: string }, TaskReport>;
    wait: Verb<{ task_id: string; timeout_ms?: number }, TaskReport>;
    cancel: Verb<{ task_id: string }, TaskReport>;
    /** Ours alone. */
    answer: Verb<{ task_id: string; question_id: string; input: Json }, TaskReport>;
  };
  memory: {
    write: Verb<{ data: Json; metadata?: JsonObject }>;
    search: Verb<{ query: string; limit?: number }>;
    get: Verb<{ record_id: string }>;
    delete: Verb<{ record_id: string }>;
  };
  session: {
    create: Verb<{ metadata?: JsonObject }, SessionReport>;
    get: Verb<{ session_id: string }, SessionReport & { task_ids: string[] }>;
    close: Verb<{ session_id: string }, SessionReport>;
    list: Verb<Record<string, never>, { sessions: SessionReport[] }>;
  };
  telemetry: {
    metrics: Verb<Record<string, never>, { tasks: Record<TaskState, number> }>;
    traces: Verb<{ trace_id?: string }>;
  };
  agent: {
    spawn: Verb<{ agent_spec: Json }>;
    terminate: Verb<{ agent_id: string }>;
    invoke: Verb<{ agent_id: string; input?: Json; session_id?: string }, TaskReport>;
    list: Verb<
      Record<string, never>,
      { agents: { agent_id: string; kind: "agent" | "toolset" }[] }
    >;
  };
}

/** The current prefix, then the older one. */
export const prefixes = ["airy_sys_", "agentrt_sys_"] as const;

const form = /^(?:airy|agentrt)_sys_(task|memory|session|telemetry|agent)_(\w+)$/;

/** The family and the verb of a method, under either prefix. */
export function familyOf(method: string): { category: keyof Families; verb: string } | undefined {
  const [, category, verb] = form.exec(method) ?? [];
  return verb === undefined ? undefined : { category: category as keyof Families, verb };
}

/** An `input` is text if it is a string, and data otherwise. */
export function inputParts(input: Json): Part[] {
  return [
    typeof input === "string" ? { type: "text", text: input } : { type: "data", data: input },
  ];
}
