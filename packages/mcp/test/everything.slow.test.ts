// The reference server behind the built CLI, used by the official clients.
import { createRequire } from "node:module";
import { gunzipSync } from "node:zlib";
import { InMemoryTaskStore } from "@modelcontextprotocol/sdk/experimental/tasks/stores/in-memory.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { hosts, sdk1, textOf } from "./hosts.js";
import { startGateway } from "./processes.js";
import { connect, modern } from "./support.js";

const main = createRequire(import.meta.url).resolve(
  "@modelcontextprotocol/server-everything/dist/index.js",
);
const command = [process.execPath, main, "stdio"];
const gateway = () =>
  startGateway({
    tools: { all: { protocol: "mcp", command, roots: true, env: { MARK: "ours" } } },
  });

const sampled = { role: "assistant", model: "m", content: { type: "text", text: "Paris" } };
const elicited = { action: "accept", content: { name: "Ada", interpretation: "snake" } };
const able = {
  capabilities: { elicitation: { form: {}, url: {} } },
  elicit: ({ mode }) => (mode === "url" ? { action: "accept" } : elicited),
  sample: () => sampled,
  roots: () => ({ roots: [{ uri: "file:///work", name: "Work" }] }),
};

describe.each(Object.keys(hosts))("the client %s", (host) => {
  const isModern = host.includes(modern);

  test("sees and gets what it would from the server itself", async () => {
    const [direct, ours] = await Promise.all([
      sdk1({ command }, able),
      gateway().then((url) => hosts[host]({ url: `${url}/mcp/all` }, able)),
    ]);
    expect(ours.client.getInstructions()).toBe(direct.client.getInstructions());
    const same = async (use, pick = (result) => result) => {
      const [expected, actual] = await Promise.all([use(direct.client), use(ours.client)]);
      expect(pick(expected)).not.toEqual([]);
      expect(pick(actual)).toMatchObject(pick(expected));
    };
    await same(
      (client) => client.listTools(),
      ({ tools }) => tools.map(({ execution: _, ...tool }) => tool),
    );
    await same((client) => client.listPrompts());
    await same((client) => client.listResources());
    await same((client) => client.listResourceTemplates());
    await same((client) =>
      client.readResource({ uri: "demo://resource/static/document/features.md" }),
    );
    for (const name of ["simple-prompt", "args-prompt"]) {
      await same((client) => client.getPrompt({ name, arguments: { city: "Oslo" } }));
    }
    await same((client) =>
      client.complete({
        ref: { type: "ref/prompt", name: "completable-prompt" },
        argument: { name: "name", value: "" },
        context: { arguments: { department: "Sales" } },
      }),
    );
    for (const [name, args] of Object.entries({
      echo: { message: "a\u2028代理" },
      "get-sum": { a: 2, b: 3 },
      "get-tiny-image": {},
      "get-annotated-message": { messageType: "error", includeImage: true },
      "get-resource-links": { count: 3 },
      "get-structured-content": { location: "Chicago" },
      "trigger-sampling-request": { prompt: "Capital?" },
      "trigger-elicitation-request": {},
      "trigger-url-elicitation": { url: "https://example.com/", elicitationId: "e1" },
      "get-roots-list": {},
    })) {
      await same((client) => client.callTool({ name, arguments: args }));
    }
    const errorPath = { url: "https://example.com/", errorPath: true };
    await expect(ours.call("trigger-url-elicitation", errorPath)).rejects.toMatchObject({
      code: -32042,
      data: { elicitations: [{ mode: "url" }] },
    });
    expect(await ours.say("get-env", {})).toContain('"MARK": "ours"');
  });

  test("follows links, changes, logs and progress, with all served together", async () => {
    const { roots: _, ...handlers } = able;
    const { client, call, say, heard } = await hosts[host](
      { url: `${await gateway()}/mcp` },
      handlers,
    );
    const uri = "demo://resource/dynamic/text/1";
    if (isModern) await client.listen({ resourcesListChanged: true, resourceSubscriptions: [uri] });
    else await client.subscribeResource({ uri });
    await say("all__toggle-subscriber-updates", {});
    await expect.poll(() => heard("resources/updated")).toMatchObject([{ uri }]);

    const { content } = await call("all__gzip-file-as-resource", {
      name: "a.gz",
      data: "data:,hello",
    });
    await expect.poll(() => heard("resources/list_changed")).not.toEqual([]);
    const { contents } = await client.readResource({ uri: content[0].uri });
    expect(`${gunzipSync(Buffer.from(contents[0].blob, "base64"))}`).toBe("hello");
    const reference = await call("all__get-resource-reference", {
      resourceType: "Blob",
      resourceId: 2,
    });
    expect(reference.content[1].resource.uri).toBe("demo://resource/dynamic/blob/2");
    const prompt = {
      name: "all__resource-prompt",
      arguments: { resourceType: "Text", resourceId: "1" },
    };
    expect((await client.getPrompt(prompt)).messages[1].content.resource.uri).toBe(uri);
    const ref = { type: "ref/resource", uri: "demo://resource/dynamic/text/{resourceId}" };
    const { completion } = await client.complete({
      ref,
      argument: { name: "resourceId", value: "3" },
    });
    expect(completion.values).toEqual(["3"]);
    await expect(client.readResource({ uri: "demo://none" })).rejects.toMatchObject({
      data: { uri: "demo://none" },
    });

    if (!isModern) await client.setLoggingLevel("debug");
    const _meta = isModern ? { "io.modelcontextprotocol/logLevel": "debug" } : undefined;
    await client.callTool({ name: "all__toggle-simulated-logging", arguments: {}, _meta });
    await expect
      .poll(() => heard("message").filter(({ data }) => /level.message/.test(data)))
      .not.toEqual([]);

    const steps = [];
    const onprogress = ({ progress, total }) => steps.push(`${progress}/${total}`);
    await call("all__trigger-long-running-operation", { duration: 0.3, steps: 3 }, { onprogress });
    expect(steps.slice(0, 2)).toEqual(["1/3", "2/3"]);
  });
});

test("a tool that needs a task runs for every client, with its question", async () => {
  const url = `${await gateway()}/mcp/all`;
  const params = {
    name: "simulate-research-query",
    arguments: { topic: "python", ambiguous: true },
  };
  const plainly = Object.values(hosts).map(async (host) => {
    const { client } = await host({ url }, able);
    await client.listTools();
    return client.callTool(params);
  });
  const asTask = async () => {
    const { client } = await sdk1({ url }, able);
    await client.listTools();
    const messages = await Array.fromAsync(client.experimental.tasks.callToolStream(params));
    expect(messages[0].type).toBe("taskCreated");
    expect(messages.map(({ task }) => task?.status)).toContain("input_required");
    return messages.at(-1).result;
  };
  for (const result of await Promise.all([...plainly, asTask()]))
    expect(textOf(result)).toContain("python (snake)");
});

test("a legacy task that its server still knows of gives signs of life", async () => {
  const updates = [];
  const progress = (update) => updates.push(update);
  await connect({ command }).say("simulate-research-query", { topic: "python" }, { progress });
  expect(updates).toContainEqual({});
});

test("the server's requests run as tasks of the client, and new roots reach it", async () => {
  const taskStore = new InMemoryTaskStore();
  onTestFinished(() => taskStore.cleanup());
  const later =
    (result) =>
    async (_params, { taskStore }) => {
      const task = await taskStore.createTask({ ttl: 60_000 });
      await taskStore.storeTaskResult(task.taskId, "completed", result);
      return { task: { ...task, status: "working" } };
    };
  let name = "First";
  const { client, say } = await sdk1(
    { url: `${await gateway()}/mcp/all` },
    {
      capabilities: {
        tasks: { requests: { sampling: { createMessage: {} }, elicitation: { create: {} } } },
      },
      taskStore,
      sample: later(sampled),
      elicit: later(elicited),
      roots: () => ({ roots: [{ uri: "file:///work", name }] }),
    },
  );
  expect(await say("trigger-sampling-request-async", { prompt: "Capital?" })).toMatch(
    /COMPLETED.*Paris/s,
  );
  expect(await say("trigger-elicitation-request-async", {})).toMatch(/COMPLETED.*Ada/s);
  expect(await say("get-roots-list", {})).toContain("First");
  name = "Second";
  await client.sendRootsListChanged();
  await expect.poll(() => say("get-roots-list", {})).toContain("Second");
});
