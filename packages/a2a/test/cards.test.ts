import { createPublicKey, generateKeyPairSync, sign } from "node:crypto";
import { AgentCard, generateAgentCardSignature, verifyAgentCardSignature } from "@a2a-js/sdk";
import { defineAgent } from "@proto/core";
import { runTurn } from "@proto/testing";
import { describe, expect, test } from "vitest";
import { canonicalForms } from "../src/card/canonical.js";
import { sdkAgent } from "./sdk-agent.js";
import {
  agentMessage,
  as,
  byToken,
  cardAt,
  connect,
  fetchCard,
  host,
  rpc,
  serve,
  userMessage,
  wireAgent,
} from "./support.js";

function keyPair(type = "ec", options = { namedCurve: "P-256" }) {
  const { privateKey, publicKey } = generateKeyPairSync(type, options);
  const signingKey = privateKey.export({ type: "pkcs8", format: "pem" });
  return { privateKey, signingKey, cardKeys: publicKey.export({ type: "spki", format: "pem" }) };
}

async function hosted(card, headers = {}) {
  const asked = [];
  const { url } = await host((request, response) => {
    const isKnown = headers.etag && request.headers["if-none-match"] === headers.etag;
    asked.push(isKnown ? 304 : 200);
    response.writeHead(asked.at(-1), headers).end(isKnown ? undefined : JSON.stringify(card));
  });
  return { url, asked };
}

const described = async (card, config?) =>
  connect({ url: (await hosted(card)).url, ...config }).port.describe();

describe("our card", () => {
  test("names the public address, and the agent's own skills and modes", async () => {
    const skills = [{ id: "draw", name: "Draw", description: "Draws." }];
    const scripted = defineAgent({ name: "x", skills, outputModes: ["image/png"] }, () => "");
    const addresses = { publicUrl: "https://agents.test/a2a", grpcUrl: "agents.test:443" };
    const card = await fetchCard((await serve({ agents: { scripted }, ...addresses })).url);
    const url = "https://agents.test/a2a/scripted";
    expect(card).toMatchObject({ url, skills, defaultOutputModes: ["image/png"] });
    expect(card.supportedInterfaces.map((one) => one.url)).toEqual(
      [1, 2].flatMap(() => [url, url, "agents.test:443"]),
    );
  });

  test("may be cached, and keeps its date and signatures while it is the same", async () => {
    const address = `${(await serve(keyPair())).url}.well-known/agent-card.json`;
    const first = await fetch(address);
    const second = await fetch(address);
    expect(first.headers.get("cache-control")).toMatch(/max-age=\d+/);
    expect(Date.parse(first.headers.get("last-modified"))).toBeGreaterThan(0);
    expect(await second.text()).toBe(await first.text());
    const headers = { "if-none-match": first.headers.get("etag") };
    expect((await fetch(address, { headers })).status).toBe(304);
  });

  test("leads to the extended card of the agent that it relays", async () => {
    const agent = await sdkAgent({ binding: "rest", version: "0.3" });
    const { url } = await serve({ agents: { scripted: connect({ url: agent.url }).port } });
    expect(await fetchCard(url)).toMatchObject({
      description: "A peer.",
      capabilities: { extendedAgentCard: true },
    });
    const { result } = await rpc(url, "GetExtendedAgentCard");
    expect(result.description).toBe("A peer, in full.");
    expect(JSON.stringify(result)).not.toContain(agent.url);
  });

  test.for([
    ["ec", { namedCurve: "P-256" }],
    ["ed25519", {}],
    ["rsa", { modulusLength: 2048 }],
  ])(
    "is signed with a key of the type %s, as the SDK and we can verify",
    async ([type, options]) => {
      const { signingKey, cardKeys } = keyPair(type, options);
      const { url } = await serve({ signingKey, authenticate: byToken });
      const verify = verifyAgentCardSignature(async (kid, jku) => {
        const { keys } = await (await fetch(jku)).json();
        expect(keys[0]).not.toHaveProperty("d");
        return createPublicKey({ key: keys.find((key) => key.kid === kid), format: "jwk" });
      });
      await verify(await fetchCard(url, as("ada")));
      const { port } = connect({ url, cardKeys, headers: as("ada") });
      expect((await runTurn(port, "echo signed")).text).toContain("signed");
    },
  );

  test("cannot be signed with what is no key, and the error does not repeat it", async () => {
    for (const signingKey of ["-----BEGIN secret", "secret.pem", keyPair().cardKeys]) {
      const { code, message } = await serve({ signingKey }).catch((error) => error);
      expect([code, /^signingKey/.test(message), /secret|BEGIN/.test(message)]).toEqual([
        "invalid_config",
        true,
        false,
      ]);
    }
  });
});

describe("a backend's card", () => {
  test.for([
    [{}, [200]],
    [{ "cache-control": "max-age=60" }, [200]],
    [{ "cache-control": "no-cache", etag: '"1"' }, [200, 304, 304]],
  ])("under %j is fetched as %j", async ([headers, statuses]) => {
    const { url, asked } = await hosted(cardAt("/"), headers);
    const { port } = connect({ url });
    await Promise.all([port.describe(), port.describe()]);
    await port.describe();
    expect((await port.describe()).name).toBe("peer");
    expect(asked).toEqual(statuses);
  });

  test.for([
    [{ name: undefined }, /at name/],
    [{ supportedInterfaces: [] }, /an address/],
    [{ skills: [{}] }, /at skills\.0\.id/],
  ])("with %j is refused", async ([fields, message]) => {
    await expect(described(cardAt("/", fields))).rejects.toThrow(message);
  });

  const { privateKey, cardKeys } = keyPair();
  const header = { alg: "ES256", kid: "k", typ: "JOSE" };
  const bySdk = async (card) =>
    AgentCard.toJSON(
      await generateAgentCardSignature(privateKey, header)(AgentCard.fromJSON(card)),
    );

  test("is accepted under the SDK's signature, less what that does not cover", async () => {
    const card = { ...(await bySdk(cardAt("/", { skills: [] }))), skills: [], xAdded: 1 };
    const description = await described(card, { cardKeys });
    expect(description.name).toBe("peer");
    expect(JSON.stringify(description)).not.toContain("xAdded");
  });

  test("is accepted under a signature that keeps required empty fields", async () => {
    const offer = '{"protocolBinding":"JSONRPC","protocolVersion":"1.0","url":"/"}';
    const payload = `{"capabilities":{"streaming":false},"description":"","name":"é","skills":[],"supportedInterfaces":[${offer}]}`;
    const card = { ...JSON.parse(payload), capabilities: { streaming: false, extensions: [] } };
    expect(canonicalForms(card).specified).toBe(payload);
    const [head, body] = [JSON.stringify(header), payload].map((text) =>
      Buffer.from(text).toString("base64url"),
    );
    const key = { key: privateKey, dsaEncoding: "ieee-p1363" };
    const signature = sign("sha256", Buffer.from(`${head}.${body}`), key).toString("base64url");
    const signed = { ...card, signatures: [{ protected: head, signature }] };
    expect((await described(signed, { cardKeys })).name).toBe("é");
  });

  test("is refused if it is unsigned, changed, or signed by another key", async () => {
    const card = await bySdk(cardAt("/"));
    const moved = { ...card, supportedInterfaces: cardAt("/other").supportedInterfaces };
    for (const [one, keys] of [
      [cardAt("/"), cardKeys],
      [moved, cardKeys],
      [card, keyPair().cardKeys],
    ])
      await expect(described(one, { cardKeys: keys })).rejects.toThrow(/no signature by a key/);
  });

  test("may require an extension, of the caller or of the config", async () => {
    const capabilities = { extensions: [{ uri: "urn:must", required: true }] };
    const agent = await wireAgent(() => ({ message: agentMessage("Hi.") }), { capabilities });
    const { ending } = await runTurn(connect({ url: agent.url }).port, "go");
    expect([ending.error.message, agent.calls]).toEqual([expect.stringContaining("urn:must"), []]);

    const agents = {
      scripted: connect({ url: agent.url }).port,
      supplied: connect({ url: agent.url, extensions: ["urn:must"] }).port,
    };
    const { origin, url } = await serve({ agents });
    const send = (to, headers?) => rpc(to, "SendMessage", { message: userMessage("hi") }, headers);
    expect((await send(url)).error.code).toBe(-32008);
    await send(url, { "x-a2a-extensions": "urn:must" });
    await send(`${origin}/supplied`);
    expect(agent.calls.map(({ headers }) => headers["a2a-extensions"])).toEqual([
      "urn:must",
      "urn:must",
    ]);
  });
});
