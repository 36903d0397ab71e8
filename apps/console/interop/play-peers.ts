import { listen } from "@proto/testing";

/** A model's API that numbers its replies, and does what the last message names. */
export async function startWriter() {
  const writer = { requests: [], open: 0 };
  const server = await listen(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const number = writer.requests.push(body);
    const asked = JSON.stringify(body.messages.at(-1));
    const status = Number(/status (\d+)/.exec(asked)?.[1]);
    if (status) {
      response.writeHead(status, { "content-type": "application/json" });
      return response.end(JSON.stringify({ error: { message: "Not like this." } }));
    }
    writer.open++;
    response.on("close", () => writer.open--);
    const content = asked.includes("blank") ? "" : `Reply ${number} to ${body.messages.length}.`;
    if (!body.stream) {
      const choice = { index: 0, message: { role: "assistant", content }, finish_reason: "stop" };
      response.writeHead(200, { "content-type": "application/json" });
      return response.end(JSON.stringify({ choices: [choice] }));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    const send = (delta, finish_reason = null) =>
      response.write(
        `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`,
      );
    if (asked.includes("silent")) return;
    send({ role: "assistant", content });
    if (asked.includes("wait")) return;
    send({}, "stop");
    response.end("data: [DONE]\n\n");
  });
  return Object.assign(writer, server);
}
