// Python's a2a-sdk in both roles: its release for 1.0, and its last for 0.3. It takes python3 >= 3.11.
import { execFile, spawn } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { runTurn, Script, scriptedImage } from "@proto/testing";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { installPython } from "../../testing/interop/python.js";
import { byToken, connect, everyPart, serve, userMessage, webhook } from "../test/support.js";

const exec = promisify(execFile);
const path = (name) => fileURLToPath(new URL(name, import.meta.url));

const { privateKey, publicKey } = generateKeyPairSync("ec", {
  namedCurve: "P-256",
  privateKeyEncoding: { type: "pkcs8", format: "pem" },
  publicKeyEncoding: { type: "spki", format: "pem" },
});

describe.for(["1.0", "0.3"])("the SDK for %s", (version) => {
  const file = (name) => path(`python-${version}/${name}`);
  let python;
  beforeAll(async () => {
    python = await installPython("a2a", file("requirements.txt"));
  });

  // On REST, the release for 0.3 encodes a file's bytes twice, against the proto and the other SDKs.
  const bindings = version === "1.0" ? ["JSONRPC", "HTTP+JSON"] : ["JSONRPC"];

  describe.for(bindings)("on %s", (binding) => {
    test("calls us", async () => {
      const native = { a2a: { capabilities: { extendedAgentCard: true } } };
      const scripted = { ...new Script().agent, describe: () => ({ name: "scripted", native }) };
      const options = { agents: { scripted }, authenticate: byToken, signingKey: privateKey };
      const { url } = await serve(options);
      const hook = await webhook();
      const { stdout } = await exec(python, [file("caller.py"), url, binding, hook.url, publicKey]);
      expect(JSON.parse(stdout)).toEqual({
        streamed: "hi",
        ending: "completed",
        file: scriptedImage,
        asking: "input-required",
        hook: hook.url,
        answered: "answer: l",
        cancelled: "canceled",
        extended: "scripted",
        listed: version === "1.0" ? 4 : undefined,
        missing: expect.stringMatching(/TaskNotFound|-32001|404/),
      });
      await expect.poll(() => JSON.stringify(hook.heard.at(-1)?.body)).toMatch(/completed/i);
    });

    test("is called by us", async () => {
      const child = spawn(python, [file("agent.py"), binding, privateKey], {
        stdio: ["ignore", "pipe", "inherit"],
      });
      onTestFinished(() => void child.kill("SIGKILL"));
      let printed = "";
      child.stdout.on("data", (chunk) => (printed += chunk));
      await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
      const cardKeys = version === "1.0" ? publicKey : undefined;
      const { port, request } = connect({ url: printed.trim(), cardKeys });

      const { task } = await request("SendMessage", {
        message: userMessage("", { parts: everyPart }),
      });
      expect(task.artifacts[0].parts).toEqual(everyPart);
      const ask = async ({ text }) => ({ kind: "text", text: `${text} Large.` });
      expect((await runTurn(port, "ask", { ask })).text).toBe("Which size? Large.");
      expect((await runTurn(port, "reject")).ending).toMatchObject({
        outcome: "rejected",
        error: { message: "Not my job." },
      });
      const controller = new AbortController();
      const cancel = ({ type }) => type === "artifact" && controller.abort();
      const { ending } = await runTurn(port, "hang", { signal: controller.signal }, cancel);
      expect(ending.outcome).toBe("cancelled");
      await expect.poll(() => printed).toContain("cancelled");
    });
  });
});
