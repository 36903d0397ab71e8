import {
  createConnection,
  createMessage,
  followRemote,
  importQuestion,
  parseJson,
  renderAnswer,
  renderPart,
} from "@proto/core";
import { HttpClient, readSse, reconnectPolicy, replyError } from "@proto/wire";

/** Presents the agent at `url` as a port. Nothing is dialled until its first turn. */
export function connect(config, options = {}) {
  const { name = "plain", limits } = options;
  const client = new HttpClient({ ...options, name, headers: config.headers });

  async function send(method, path, call) {
    const reply = await client.request(config.url + path, { method, ...call });
    // A 409 is for a question that has been answered already.
    if (reply.status < 300 || reply.status === 409) return reply;
    throw replyError(reply, name);
  }

  /** `place` is how far the turn has got. `stored` is an answer that came while nobody followed it. */
  function turn(place, context, { start, stored }) {
    async function reply(question, given, { retry }) {
      const path = `/${place.task}/${question}`;
      const post = (signal) =>
        given.kind === "declined"
          ? send("DELETE", path, { signal })
          : send("POST", path, { body: renderAnswer(given), signal });
      (await retry(post)).discard();
    }

    async function* follow(following) {
      const { signal, reached } = following;
      const headers = { "last-event-id": place.after };
      const { body } = await send("GET", `/${place.task}`, { headers, signal });
      reached();
      for await (const { id, event, data } of readSse(body, { limits })) {
        const value = parseJson(data, limits);
        const question = event === "question" && importQuestion(value);
        if (question) {
          const given = stored?.question === question.id ? stored.answer : undefined;
          yield { type: "handle", handle: { ...place, question: question.id } };
          await reply(question.id, given ?? (await context.ask(question)), following);
        }
        place.after = id;
        if (!question) yield* fromWire(event, value, context);
      }
    }

    const task = {
      name,
      reconnect: reconnectPolicy(config),
      start,
      follow,
      handle: () => ({ ...place }),
      cancel: async (signal) => (await send("DELETE", `/${place.task}`, { signal })).discard(),
    };
    return followRemote(task, context);
  }

  const port = {
    describe: () => ({ name }),
    run({ parts }, context) {
      if (parts.some(({ type }) => type !== "text"))
        context.warn({ feature: "parts", message: `"${name}" was sent all parts as text.` });
      const place = {};
      const start = async (signal) => {
        const reply = await send("POST", "", { body: parts.map(renderPart).join("\n"), signal });
        place.task = await reply.text();
      };
      return turn(place, context, { start });
    },
    resume: ({ question, ...place }, answer, context) =>
      turn(place, context, { stored: { question, answer } }),
  };
  return createConnection({ name, port, close: () => client.close() });
}

function* fromWire(type, value, { progress }) {
  const parts = [{ type: "text", text: value?.text }];
  if (type === "text") yield { type, text: value };
  else if (type === "artifact")
    yield { type, artifact: { id: value.id, parts }, append: value.append };
  else if (type === "status") progress({ message: value });
  else if (type === "restart") yield { type };
  else if (type === "end") {
    const { outcome, text, reason } = value;
    const message = text ? createMessage(text, { direction: "response" }) : undefined;
    const error = outcome === "failed" ? { code: "backend_failed", message: reason } : undefined;
    yield { type, outcome, message, error };
  }
}
