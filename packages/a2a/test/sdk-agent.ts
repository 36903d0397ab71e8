import { promisify } from "node:util";
import {
  AgentCard,
  Message,
  Task,
  TaskArtifactUpdateEvent,
  TaskStatusUpdateEvent,
} from "@a2a-js/sdk";
import { LegacyA2AService, legacyGrpcService } from "@a2a-js/sdk/compat/v0_3/server/grpc";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import {
  agentCardHandler,
  jsonRpcHandler,
  restHandler,
  UserBuilder,
} from "@a2a-js/sdk/server/express";
import { A2AService, grpcService } from "@a2a-js/sdk/server/grpc";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import express from "express";
import { onTestFinished } from "vitest";
import { agentMessage, cardAt, gate, host } from "./support.js";

const operations = {
  sendMessage: "SendMessage",
  sendMessageStream: "SendStreamingMessage",
  getTask: "GetTask",
  cancelTask: "CancelTask",
  resubscribe: "SubscribeToTask",
};

/**
 * An agent on the official SDK. By its message, it: replies with a lone message (`hello`), streams
 * two chunks with `release` between them (`stream`), asks a question (`ask`), refuses (`reject`), or
 * needs authorization until `release` (`login`). To `echo` it gives back the parts that it got.
 * To `laugh ID` it appends "ha" twice to that artifact, and then replaces it with "haha".
 */
export async function sdkAgent(options = {}) {
  const { streaming = true, onCancel = "CANCELED", binding = "jsonrpc", version = "1.0" } = options;
  const released = gate();
  const cancelled = gate();
  const received = [];
  const methods = [];
  const responses = new Set();
  const publishers = new Map();
  let refusal = { status: undefined, times: 0 };

  const executor = {
    async execute({ userMessage, taskId, contextId, task }, bus) {
      const message = Message.toJSON(userMessage);
      received.push(message);
      const { text } = message.parts[0];
      if (text === "hello") {
        return bus.publish(
          AgentEvent.message(Message.fromJSON(agentMessage("Hi.", { contextId }))),
        );
      }
      const { status, chunk } = publisher(bus, { taskId, contextId });
      publishers.set(taskId, status);
      const fresh = { id: taskId, contextId, status: { state: "TASK_STATE_SUBMITTED" } };
      bus.publish(AgentEvent.task(task ?? Task.fromJSON({ ...fresh, history: [message] })));
      if (text === "ask") return status("INPUT_REQUIRED", "Which size?");
      if (text === "again") return status("INPUT_REQUIRED", "Are you sure?");
      if (text === "reject") return status("REJECTED", "Not my job.");
      if (text === "login") {
        status("AUTH_REQUIRED", "Sign in.");
        await released.opened;
      }
      status("WORKING", "On it.");
      if (text === "stream") {
        chunk("one ");
        await released.opened;
        chunk("two", { append: true, lastChunk: true });
      } else if (text.startsWith("laugh ")) {
        const laugh = (said) => ({ artifactId: text.slice(6), parts: [{ text: said }] });
        chunk("", { artifact: laugh("ha") });
        chunk("", { artifact: laugh("ha"), append: true });
        chunk("", { artifact: laugh("haha"), lastChunk: true });
      } else if (text === "echo")
        chunk("", { artifact: { artifactId: "out", parts: message.parts } });
      else chunk(`got ${text}`);
      status("COMPLETED");
    },
    async cancelTask(taskId) {
      publishers.get(taskId)(onCancel);
      cancelled.open(taskId);
    },
  };

  const app = express();
  const server = await host(app);
  const grpc = new Server();
  onTestFinished(() => grpc.forceShutdown());
  const bind = promisify(grpc.bindAsync.bind(grpc));
  const url =
    binding === "grpc"
      ? `127.0.0.1:${await bind("127.0.0.1:0", ServerCredentials.createInsecure())}`
      : `${server.url}/${binding}`;
  const protocolBinding = { jsonrpc: "JSONRPC", rest: "HTTP+JSON", grpc: "GRPC" }[binding];
  const card = cardAt(url, {
    supportedInterfaces: [{ url, protocolBinding, protocolVersion: version }],
    capabilities: { streaming, pushNotifications: true, extendedAgentCard: true },
  });
  const extended = async () => AgentCard.fromJSON({ ...card, description: "A peer, in full." });
  const requestHandler = new DefaultRequestHandler(
    ...[AgentCard.fromJSON(card), new InMemoryTaskStore(), executor],
    ...[undefined, undefined, undefined, extended],
  );
  for (const [handler, method] of Object.entries(operations)) {
    const original = requestHandler[handler].bind(requestHandler);
    requestHandler[handler] = (...given) => {
      methods.push(method);
      return original(...given);
    };
  }

  const legacyCompat = { enabled: version === "0.3" };
  const serving = { requestHandler, legacyCompat, userBuilder: UserBuilder.noAuthentication };
  const cards = agentCardHandler({ agentCardProvider: requestHandler, legacyCompat });
  app.use("/.well-known/agent-card.json", (request, response, next) => {
    // An agent of 0.3 gives the card of 0.3, whatever it is asked for.
    request.headers["a2a-version"] = version;
    const send = response.send.bind(response);
    if (version === "0.3")
      response.send = (body) =>
        send(JSON.stringify({ ...JSON.parse(body), supportedInterfaces: undefined }));
    cards(request, response, next);
  });
  app.use((_request, response, next) => {
    if (refusal.status && refusal.times-- > 0) return response.writeHead(refusal.status).end();
    responses.add(response);
    next();
  });
  app.use("/jsonrpc", jsonRpcHandler(serving));
  app.use("/rest", restHandler(serving));
  if (version === "1.0") grpc.addService(A2AService, grpcService(serving));
  else grpc.addService(LegacyA2AService, legacyGrpcService(serving));

  /** Breaks the open streams, as a proxy might. The agent goes on. */
  function cut() {
    for (const response of responses) if (!response.writableEnded) response.destroy();
  }

  return {
    url: server.url,
    close() {
      grpc.forceShutdown();
      return server.close();
    },
    received,
    methods,
    release: released.open,
    cancelled: cancelled.opened,
    cut,
    /** As `cut`, and the next calls over HTTP are answered with `status`, as by that proxy. */
    refuse(status, times = Number.POSITIVE_INFINITY) {
      refusal = { status, times };
      cut();
    },
  };
}

function publisher(bus, ids) {
  return {
    status(state, text?) {
      const message = text && agentMessage(text, ids);
      const status = { state: `TASK_STATE_${state}`, message };
      bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ ...ids, status })));
    },
    chunk(text, flags = {}) {
      const update = { ...ids, artifact: { artifactId: "out", parts: [{ text }] }, ...flags };
      bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(update)));
    },
  };
}
