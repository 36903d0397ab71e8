import { type Artifact, type Message, type Part, renderPart, type Warning } from "@proto/core";
import { keys } from "./conventions.js";
import { kept, objectOf } from "./native.js";
import type { SendRequest, WireArtifact, WireMessage, WirePart } from "./wire.js";

export type Warn = (warning: Warning) => void;

/** Where a message belongs, on this hop. */
export type Ids = { taskId?: string; contextId?: string };

export function toWireParts(parts: readonly Part[], warn: Warn): WirePart[] {
  return parts.flatMap<WirePart>((part) => toWirePart(part, warn));
}

function toWirePart(part: Part, warn: Warn): WirePart | WirePart[] {
  const rest = kept(part);
  const degraded = (message: string) => warn({ feature: part.type, message });
  switch (part.type) {
    case "text":
      return { ...rest, text: part.text };
    case "data":
      return { ...rest, data: part.data };
    case "file": {
      const described = { ...rest, filename: part.name, mediaType: part.mediaType };
      if (part.bytes !== undefined) {
        if (part.uri) degraded("An A2A file has content or an address: its address was left out.");
        return { ...described, raw: part.bytes };
      }
      if (part.uri !== undefined) return { ...described, url: part.uri };
      degraded("A file with neither content nor an address was sent as text that names it.");
      return { text: renderPart(part) };
    }
    case "reasoning":
      degraded("A2A has no reasoning part: it was sent as text, marked in its metadata.");
      return {
        ...rest,
        text: part.text,
        metadata: { ...objectOf(rest.metadata), [keys.thought]: true },
      };
    case "tool-call":
      degraded("A2A has no tool call: it was sent as the data {tool, arguments}, without its id.");
      return { data: { tool: part.name, arguments: part.unparsed ?? part.arguments } };
    case "tool-result":
      degraded("A2A has no tool result: its content was sent without its id and error flag.");
      return [
        ...toWireParts(part.parts, warn),
        ...(part.structured === undefined ? [] : [{ data: part.structured }]),
      ];
  }
}

/** A2A requires a part in every message and artifact. */
function atLeastOne(parts: WirePart[]): WirePart[] {
  return parts.length > 0 ? parts : [{ text: "" }];
}

export function toWireMessage(
  message: Message,
  role: "ROLE_USER" | "ROLE_AGENT",
  { taskId, contextId }: Ids,
  warn: Warn,
): WireMessage {
  const { $request: _request, $references: _references, ...rest } = kept(message);
  return {
    role,
    ...rest,
    messageId: message.id,
    taskId,
    contextId,
    parts: atLeastOne(toWireParts(message.parts, warn)),
    metadata: message.metadata,
  };
}

export function toSendRequest(message: Message, ids: Ids, warn: Warn): SendRequest {
  return {
    ...objectOf(kept(message).$request),
    message: toWireMessage(message, "ROLE_USER", ids, warn),
  };
}

export function toWireArtifact(artifact: Artifact, warn: Warn): WireArtifact {
  const { id: artifactId, name, description, parts } = artifact;
  return {
    ...kept(artifact),
    artifactId,
    name,
    description,
    parts: atLeastOne(toWireParts(parts, warn)),
  };
}
