import { AIMessage, AIMessageChunk, HumanMessage } from "@langchain/core/messages";
import { ChatGenerationChunk } from "@langchain/core/outputs";
import { getCallbackManagerForConfig, type RunnableConfig } from "@langchain/core/runnables";
import { type Appended, type Part, renderPart, type TaskEvent } from "@proto/core";
import { toContent } from "../to-wire.js";
import type { Turn } from "./turn.js";

export type OnChunk = (chunk: AIMessageChunk) => Promise<void> | undefined;

/** Shows an agent's reply as a chat model's run, which is what a graph's `messages` stream listens to. */
export async function startReply(turn: Turn, config: RunnableConfig, on?: OnChunk) {
  const { context } = turn;
  const { name } = turn.agent;
  const id = crypto.randomUUID();
  const manager = await getCallbackManagerForConfig(config);
  const prompt = new HumanMessage({ content: toContent(turn.parts) });
  const serialized = { lc: 1, type: "not_implemented" as const, id: ["proto", "agents", name] };
  const [run] = (await manager?.handleChatModelStart(serialized, [[prompt]])) ?? [];
  /** The text that was streamed, or nothing once some of it has been taken back. */
  let streamed: string | undefined = "";
  /** What the last piece was part of. A piece of anything else begins on a new line. */
  let lastSource: unknown;

  async function send(content: ReturnType<typeof toContent>) {
    const message = new AIMessageChunk({ id, content });
    const chunk = new ChatGenerationChunk({ message, text: message.text });
    if (streamed !== undefined) streamed += chunk.text;
    await on?.(message);
    await run?.handleLLMNewToken(chunk.text, undefined, undefined, undefined, undefined, { chunk });
  }

  async function write(parts: Part[], source: string) {
    for (const part of parts) {
      const own = part.type === "text" ? source : part;
      if (part.type !== "file" && (lastSource ?? own) !== own) await send("\n");
      lastSource = own;
      await send(toContent([part]));
    }
  }

  /** The run's result is what it streamed, unless that was taken back. */
  async function end(whole?: AIMessage) {
    const message =
      (streamed === undefined && whole) || new AIMessage({ id, content: streamed ?? "" });
    const generation = { text: message.text, message };
    await run?.handleLLMEnd({ generations: [[generation]] });
  }

  return {
    id,
    async show({ notice, event }: Appended<TaskEvent>) {
      if (notice) {
        streamed = undefined;
        lastSource = undefined;
        await send(`\n\n${notice}\n\n`);
      }
      if (event?.type === "text") await write([event], "text");
      else if (event?.type === "artifact")
        await write(event.artifact.parts, `artifact ${event.artifact.id}`);
      else if (event?.type === "end" && event.outcome === "completed")
        await write(event.message?.parts ?? [], "ending");
      else if (event?.type === "warning") context.warn(event.warning);
      else if (event?.type === "status" && event.message)
        context.progress({ message: event.message.parts.map(renderPart).join("\n") });
      else if (event?.type === "tool" && event.activity.title)
        context.progress({ message: event.activity.title });
    },
    end,
    /** An interrupt is thrown too, but is no failure. */
    fail: (error: unknown) =>
      error instanceof Error && !("is_bubble_up" in error) ? run?.handleLLMError(error) : end(),
  };
}
