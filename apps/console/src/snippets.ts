import type { Me, Status } from "./api.js";

export interface Snippet {
  client: string;
  hint: string;
  /** Code that sends a message, or a config that needs none. */
  code: string | ((text: string) => string);
}

const quoted = (word: string) =>
  /^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
const json = (value: unknown) => JSON.stringify(value, undefined, 2);

/** `uuidgen` is missing from many a Linux, and `$RANDOM` from `sh`. */
const freshId = `"$(od -An -N16 -tx1 /dev/urandom | tr -d ' \\n')"`;

/** How each kind of client that the gateway serves reaches a backend. None holds the visitor's key. */
export function snippetsFor(
  { name, kind }: Pick<Status, "name" | "kind">,
  { url, needsKey, protocols }: Me["gateway"],
): Snippet[] {
  const at = (protocol: string) => `${url}/${protocol}/${encodeURIComponent(name)}`;
  const apiKey = needsKey ? "process.env.PROTO_API_KEY" : '"none"';
  const messages = (text: string) => `  messages: [{ role: "user", content: ${json(text)} }],`;
  const withKey = needsKey ? "Export your key as PROTO_API_KEY first." : "";
  const asScript = (library: string) =>
    `Save it as hello.mjs, then: npm install ${library} && node hello.mjs`;

  const all: (Omit<Snippet, "hint"> & { protocol: string; not?: string; hints: string[] })[] = [
    {
      client: "MCP",
      protocol: "mcp",
      not: "model",
      hints: [
        "For the config file of an MCP host, such as Claude Code's .mcp.json.",
        withKey,
        needsKey
          ? `Some hosts, such as Cursor and Cline, write the variable as \${env:PROTO_API_KEY}.`
          : "",
      ],
      code: json({
        mcpServers: {
          [name]: {
            type: "http",
            url: at("mcp"),
            headers: needsKey ? { Authorization: `Bearer \${PROTO_API_KEY}` } : undefined,
          },
        },
      }),
    },
    {
      client: "A2A",
      protocol: "a2a",
      not: "model",
      hints: [
        "For a shell. Each run makes a new message id, as a repeated one gets the first answer again.",
        withKey,
        `An A2A client finds the card from ${at("a2a")}/.`,
      ],
      code: (text) =>
        [
          `curl -sS -w '\\n' ${quoted(`${at("a2a")}/message:send`)}`,
          ...(needsKey ? ['-H "Authorization: Bearer $PROTO_API_KEY"'] : []),
          "-H 'A2A-Version: 1.0' -H 'Content-Type: application/json'",
          `-d '{"message":{"messageId":"'${freshId}${quoted(
            `","role":"ROLE_USER","parts":${JSON.stringify([{ text }])}}}`,
          )}`,
        ].join(" \\\n  "),
    },
    {
      client: "ACP",
      protocol: "acp",
      not: "model",
      hints: [
        "The command that an editor starts, which needs proto installed.",
        needsKey
          ? "Give the editor your key as PROTO_API_KEY, in its environment or under env."
          : "",
        `Or open a WebSocket to ${at("acp").replace(/^http/, "ws")}.`,
      ],
      code: json({ command: "proto", args: ["stdio", "acp", name, "--url", url] }),
    },
    {
      client: "AG-UI",
      protocol: "agui",
      not: "model",
      hints: [
        "For a web front end, whose origin goes under cors.origins.",
        withKey,
        asScript("@ag-ui/client"),
      ],
      code: (text) =>
        [
          'import { HttpAgent } from "@ag-ui/client";\n',
          "const agent = new HttpAgent({",
          `  url: ${json(at("agui"))},`,
          ...(needsKey ? [`  headers: { "x-api-key": ${apiKey} },`] : []),
          "});",
          `agent.addMessage({ id: crypto.randomUUID(), role: "user", content: ${json(text)} });`,
          "const { newMessages } = await agent.runAgent({}, {",
          "  onRunErrorEvent: ({ event }) => console.error(event.message),",
          "});",
          "for (const { content } of newMessages)",
          '  if (content) console.log(typeof content === "string" ? content : JSON.stringify(content));',
        ].join("\n"),
    },
    {
      client: "OpenAI",
      protocol: "openai",
      not: "toolset",
      hints: ["Any chat UI takes the same base URL.", withKey, asScript("openai")],
      code: (text) =>
        [
          'import OpenAI from "openai";\n',
          `const client = new OpenAI({ baseURL: ${json(`${url}/v1`)}, apiKey: ${apiKey} });`,
          "const reply = await client.chat.completions.create({",
          `  model: ${json(name)},\n${messages(text)}\n});`,
          "console.log(reply.choices[0].message.content);",
        ].join("\n"),
    },
    {
      client: "Anthropic",
      protocol: "claude",
      not: "toolset",
      hints: [withKey, asScript("@anthropic-ai/sdk")],
      code: (text) =>
        [
          'import Anthropic from "@anthropic-ai/sdk";\n',
          `const client = new Anthropic({ baseURL: ${json(url)}, apiKey: ${apiKey} });`,
          "const reply = await client.messages.create({",
          `  model: ${json(name)},\n  max_tokens: 1024,\n${messages(text)}\n});`,
          'for (const block of reply.content) if (block.type === "text") console.log(block.text);',
        ].join("\n"),
    },
    {
      client: "Terminal",
      protocol: kind === "model" ? "openai" : "a2a",
      hints: ["It needs proto installed. It streams, and asks at the terminal.", withKey],
      code: (text) => `proto call ${quoted(name)} ${quoted(text)} --url ${quoted(url)}`,
    },
  ];
  return all
    .filter(({ protocol, not }) => kind !== not && protocols.includes(protocol))
    .map(({ client, code, hints }) => ({ client, code, hint: hints.filter(Boolean).join(" ") }));
}
