import {
  AIMessage,
  AIMessageChunk,
  type BaseMessageLike,
  coerceMessageLikeToMessage,
} from "@langchain/core/messages";
import { ChatGenerationChunk } from "@langchain/core/outputs";
import type { BasePromptValueInterface } from "@langchain/core/prompt_values";
import {
  ensureConfig,
  getCallbackManagerForConfig,
  Runnable,
  type RunnableConfig,
} from "@langchain/core/runnables";
import { type StructuredToolInterface, tool } from "@langchain/core/tools";
import {
  type Agent,
  abortable,
  Channel,
  type Context,
  collectOutput,
  describeEnding,
  Gate,
  outputParts,
  type Part,
  ProtoError,
  renderPart,
  type TaskEvent,
  type Tasks,
} from "@proto/core";
import { TaskEngine } from "@proto/tasks";
import { type CallOptions, contextOf } from "../call.js";
import { partsOf, toContent } from "../from-wire.js";
import { inPlace, type Place } from "./replay.js";
import { takeTurn } from "./turn.js";

export interface AgentOptions extends CallOptions {
  /** Its name among the tasks, and as a tool. Default: the agent's own. */
  name?: string;
  /** Where its turns run. Default: an engine of its own, in memory. */
  tasks?: Tasks;
}

/** The agent keeps its own history, so of a list it gets only the last message. */
export type AgentInput =
  string | BaseMessageLike[] | BasePromptValueInterface | { messages: BaseMessageLike[] };

type OnChunk = (chunk: AIMessageChunk) => Promise<void> | undefined;

/** An agent as a runnable, which streams. `configurable.thread_id` names its conversation. */
export function toRunnable(
  agent: Agent,
  options: AgentOptions = {},
): Runnable<AgentInput, AIMessage> {
  const call = callerOf(agent, options);
  const reply = (input: AgentInput, given?: RunnableConfig, onChunk?: OnChunk) => {
    const config = ensureConfig(given);
    return call(input, config, config.configurable?.thread_id?.toString(), onChunk);
  };

  return new (class ProtoAgent extends Runnable<AgentInput, AIMessage> {
    lc_namespace = ["proto", "agents"];

    invoke(input: AgentInput, config?: RunnableConfig) {
      return reply(input, config);
    }

    override async *_streamIterator(input: AgentInput, config?: RunnableConfig) {
      const left = new AbortController();
      const signal = AbortSignal.any([left.signal, ...(config?.signal ? [config.signal] : [])]);
      const gate = new Gate();
      const chunks = new Channel<AIMessageChunk>({ pause: gate.pause });
      const onChunk: OnChunk = (chunk) => {
        chunks.push(chunk);
        return gate.opened && abortable(gate.opened, signal).catch(() => {});
      };
      reply(input, { ...config, signal }, onChunk).then(
        () => chunks.close(),
        (error) => chunks.close(error),
      );
      try {
        yield* chunks;
      } finally {
        left.abort();
      }
    }
  })();
}

/** An agent as a node of a graph whose state has `messages`. */
export function toNode(agent: Agent, options: AgentOptions = {}) {
  const runnable = toRunnable(agent, options);
  return async (state: { messages: BaseMessageLike[] }, config?: RunnableConfig) => ({
    messages: [await runnable.invoke(state, config)],
  });
}

/** An agent as a tool that takes `{ message }`. Each call is a conversation of its own. */
export async function toTool(
  agent: Agent,
  options: AgentOptions & { description?: string } = {},
): Promise<StructuredToolInterface> {
  const described = await agent.describe(contextOf(options));
  const name = options.name ?? described.name.replace(/[^\w-]+/g, "_");
  const call = callerOf(agent, { ...options, name });
  const message = { type: "string", description: "What to ask of the agent." } as const;
  return tool(
    async (args, config) => (await call((args as { message: string }).message, config)).content,
    {
      name,
      description: options.description ?? described.description ?? `Asks the agent ${name}.`,
      schema: { type: "object", properties: { message }, required: ["message"] },
    },
  );
}

function callerOf(port: Agent, options: AgentOptions) {
  let { tasks, name } = options;

  return (input: AgentInput, config: RunnableConfig, conversationId?: string, on?: OnChunk) => {
    const context = contextOf(options, config.signal);
    const parts = partsOfInput(input, context);
    const run = async (place?: Place) => {
      tasks ??= new TaskEngine();
      name ??= (await port.describe(context)).name;
      const agent = { kind: "agent", name, port } as const;
      const turn = { agent, tasks, parts, conversationId, context, place };
      const speech = await startSpeech(name, parts, config, on);
      try {
        const log = await takeTurn(turn, async (event) => {
          if (event.type === "text") await speech.say([event]);
          else report(event, context);
        });
        const output = collectOutput(log);
        const { ending } = output;
        if (ending && ending.outcome !== "completed")
          throw new ProtoError(ending.error?.code ?? "backend_failed", describeEnding(ending));
        const rest = outputParts({ ...output, text: "" });
        if (rest[0]?.type !== "file" && rest.length > 0 && output.text)
          await speech.say([{ type: "text", text: "\n" }]);
        await speech.say(rest);
        await speech.end();
        return new AIMessage({ id: speech.id, content: toContent(outputParts(output)) });
      } catch (error) {
        await speech.end(error);
        throw error;
      }
    };
    return options.context?.ask ? run() : inPlace(config, run);
  };
}

function partsOfInput(input: AgentInput, { warn }: Context): Part[] {
  if (typeof input === "string") return [{ type: "text", text: input }];
  const listed = "toChatMessages" in input ? input.toChatMessages() : input;
  const last = (Array.isArray(listed) ? listed : listed.messages)?.at(-1);
  if (last === undefined)
    throw new ProtoError("invalid_request", "An agent takes a text, or at least one message.");
  return partsOf(coerceMessageLikeToMessage(last), warn).filter(({ type }) => type !== "reasoning");
}

function report(event: TaskEvent, context: Context): void {
  if (event.type === "warning") context.warn(event.warning);
  else if (event.type === "status" && event.message)
    context.progress({ message: event.message.parts.map(renderPart).join("\n") });
  else if (event.type === "tool" && event.activity.title)
    context.progress({ message: event.activity.title });
}

/** Shows the reply as a chat model's run, which is what a graph's `messages` stream listens to. */
async function startSpeech(name: string, asked: Part[], config: RunnableConfig, on?: OnChunk) {
  const id = crypto.randomUUID();
  const manager = await getCallbackManagerForConfig(config);
  const prompt = coerceMessageLikeToMessage({ role: "user", content: toContent(asked) });
  const serialized = { lc: 1, type: "not_implemented" as const, id: ["proto", "agents", name] };
  const [run] = (await manager?.handleChatModelStart(serialized, [[prompt]])) ?? [];
  let text = "";
  return {
    id,
    async say(parts: Part[]) {
      if (parts.length === 0) return;
      const message = new AIMessageChunk({ id, content: toContent(parts) });
      const chunk = new ChatGenerationChunk({ message, text: message.text });
      text += chunk.text;
      await on?.(message);
      await run?.handleLLMNewToken(chunk.text, undefined, undefined, undefined, undefined, {
        chunk,
      });
    },
    async end(error?: unknown) {
      const generation = { text, message: new AIMessage({ id, content: text }) };
      const hasFailed = error instanceof Error && !("is_bubble_up" in error);
      await (hasFailed
        ? run?.handleLLMError(error)
        : run?.handleLLMEnd({ generations: [[generation]] }));
    },
  };
}
