// The official SDK on Express, with its store in memory. Each message is a task that gives it back.
import { AgentCard, TaskState } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";
import { cardAt } from "./a2a-card.js";

const port = Number(process.argv[2]);

async function execute({ taskId, contextId, userMessage }, bus) {
  const status = (state) => ({ state, timestamp: new Date().toISOString() });
  const artifact = { artifactId: "reply", parts: userMessage.parts, extensions: [] };
  const task = { id: taskId, contextId, history: [userMessage], artifacts: [] };
  bus.publish(AgentEvent.task({ ...task, status: status(TaskState.TASK_STATE_WORKING) }));
  bus.publish(AgentEvent.artifactUpdate({ taskId, contextId, artifact, lastChunk: true }));
  bus.publish(
    AgentEvent.statusUpdate({ taskId, contextId, status: status(TaskState.TASK_STATE_COMPLETED) }),
  );
  bus.finished();
}

const requestHandler = new DefaultRequestHandler(
  AgentCard.fromJSON(cardAt(port, {})),
  new InMemoryTaskStore(),
  { execute, cancelTask: async () => {} },
);
express()
  .use("/a2a/echo", jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }))
  .listen(port);
