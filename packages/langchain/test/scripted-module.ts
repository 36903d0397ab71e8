// A graph, a tool and a chat model for a config to name, which do what `script.play` says. That gets
// the input and the means to `say` and `ask`, and gives `{ content, data }`.
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessageChunk } from "@langchain/core/messages";
import { ChatGenerationChunk } from "@langchain/core/outputs";
import { tool } from "@langchain/core/tools";
import {
  Annotation,
  interrupt,
  MemorySaver,
  MessagesAnnotation,
  START,
  StateGraph,
} from "@langchain/langgraph";

export const script = { play: undefined };

/** Yields what the script says as it says it, and returns its result. */
async function* play(given) {
  let result;
  const pieces = new ReadableStream({
    start(stream) {
      const say = (text) => stream.enqueue(text);
      script.play({ ...given, say }).then(
        (value) => {
          result = value;
          stream.close();
        },
        (error) => stream.error(error),
      );
    },
  });
  yield* pieces;
  return result;
}

class Scripted extends BaseChatModel {
  _llmType() {
    return "scripted";
  }

  async *_streamResponseChunks(messages, { signal, ask, onData }, run) {
    const pieces = play({ messages, signal, ask });
    for (let next = { done: false }; !next.done; ) {
      next = await pieces.next();
      const content = next.done ? next.value.content : [{ type: "text", text: next.value }];
      if (next.done) onData?.(next.value.data);
      const message = new AIMessageChunk({ contentBlocks: content });
      const chunk = new ChatGenerationChunk({ message, text: message.text });
      await run?.handleLLMNewToken(chunk.text, undefined, undefined, undefined, undefined, {
        chunk,
      });
      yield chunk;
    }
  }
}

export const chat = new Scripted({});

const State = Annotation.Root({ ...MessagesAnnotation.spec, structuredResponse: Annotation() });

export const graph = new StateGraph(State)
  .addNode("only", async ({ messages }, config) => {
    let structuredResponse;
    const onData = (data) => (structuredResponse = data);
    const reply = await chat.invoke(messages, { ...config, ask: interrupt, onData });
    return { messages: [reply], structuredResponse };
  })
  .addEdge(START, "only")
  .compile({ checkpointer: new MemorySaver() });

export const tools = tool(
  async function* (input, { signal }) {
    const { content, data } = yield* play({ input, signal });
    return [content, data];
  },
  { name: "work", schema: { type: "object" }, responseFormat: "content_and_artifact" },
);
