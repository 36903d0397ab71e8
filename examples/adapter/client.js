import {
  defineAgent,
  importQuestion,
  Meter,
  ProtoError,
  parseJson,
  renderAnswer,
  renderPart,
} from "@proto/core";
import { HttpClient, readSse, statusError } from "@proto/wire";

/** Presents the agent at `url` as a port. Nothing is dialled until its first turn. */
export function connect({ url, headers }, options = {}) {
  const { name = "plain", limits } = options;
  const client = new HttpClient({ ...options, headers });
  const meter = new Meter();

  async function send(method, path, call) {
    const reply = await client.request(url + path, { method, ...call });
    connection.state = "connected";
    // A 409 is for a question that someone else has answered meanwhile.
    if (reply.status < 300 || reply.status === 409) return reply;
    reply.discard();
    throw statusError(reply.status, name);
  }

  async function* turn({ parts }, { signal, ask, warn }) {
    if (parts.some(({ type }) => type !== "text"))
      warn({ feature: "parts", message: `"${name}" takes only text, so all was sent as that.` });
    // Without the signal: a cancel needs the id that this request gives.
    const started = await send("POST", "", { body: parts.map(renderPart).join("\n") });
    const task = `/${await started.text()}`;
    try {
      const { body } = await send("GET", task, { signal });
      for await (const { event, data } of readSse(body, { limits })) {
        const value = parseJson(data, limits);
        if (event === "text") yield { type: "text", text: value };
        else if (event === "question") await relay(task, importQuestion(value), ask);
        else if (event === "failed") throw new ProtoError("backend_failed", value);
        else return yield { type: "end", outcome: event };
      }
      throw new ProtoError("unavailable", `"${name}" closed its stream before the end.`);
    } catch (error) {
      // A gateway that shuts down aborts too, but only a cancel should end the remote task.
      if (signal.reason?.code === "cancelled") (await send("DELETE", task)).discard();
      // The backend has the task, so a route must not give it to a fallback as well.
      throw ProtoError.from(error).afterDispatch();
    }
  }

  async function relay(task, question, ask) {
    const answer = await ask(question);
    const [method, body] = answer.kind === "declined" ? ["DELETE"] : ["POST", renderAnswer(answer)];
    (await send(method, `${task}/${question.id}`, { body })).discard();
  }

  const connection = {
    port: defineAgent({ name }, (message, context) => meter.stream(turn(message, context))),
    state: "idle",
    stats: () => meter.stats(),
    async close() {
      connection.state = "closed";
      await client.close();
    },
  };
  return connection;
}
