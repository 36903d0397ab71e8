import {
  type Artifact,
  isJsonObject,
  type Json,
  type JsonObject,
  type OutputEvent,
  type Part,
  parseJson,
} from "@proto/core";
import { objectOf } from "@proto/core/internal";
import * as z from "zod";
import { present } from "./native.js";

// Between two ends of ours, what ACP has no field for goes in `_meta`, under these keys. Each end
// says in the `_meta` of its capabilities that it reads them. No other peer is sent any.

const declaration = "proto/parts";
const partKey = "proto/part";
const artifactKey = "proto/artifact";
const restartKey = "proto/restart";
const valuesKey = "proto/values";
const sessionKey = "proto/session";

/** For the `_meta` of our capabilities. */
export const extension = { [declaration]: {} };

export function hasExtension(capabilities: JsonObject): boolean {
  return objectOf(capabilities._meta)[declaration] !== undefined;
}

const text = z.string().optional();
const flag = z.boolean().optional();
const partNote = z.discriminatedUnion("type", [
  z.object({ type: z.literal("data") }),
  z.object({ type: z.literal("file"), name: text, uri: text }),
]);
const artifactNote = z.object({
  id: z.string(),
  name: text,
  description: text,
  append: flag,
  last: flag,
});

function withNote(holder: JsonObject, key: string, note: Json): JsonObject {
  return { ...holder, _meta: { ...objectOf(holder._meta), [key]: note } };
}

/** A note, and its holder without it. */
function takeNote<T>(holder: JsonObject, key: string, schema: z.ZodType<T>) {
  const { [key]: given, ...others } = objectOf(holder._meta);
  const note = given === undefined ? undefined : schema.safeParse(given).data;
  return note && { note, rest: { ...holder, _meta: present(others) } };
}

/** A block, with a note of what it does not say of `part`. */
export function notePart(block: JsonObject, part: Part): JsonObject {
  if (part.type === "data") return withNote(block, partKey, { type: "data" });
  if (part.type !== "file") return block;
  return withNote(block, partKey, { type: "file", name: part.name, uri: part.uri });
}

/** The part that `notePart` described. */
export function restorePart(part: Part): Part {
  const taken = part.native?.acp && takeNote(part.native.acp, partKey, partNote);
  if (!taken) return part;
  const { note, rest } = taken;
  const acp = present(rest);
  const { native: _native, ...bare } = part;
  const native = acp && { native: { acp } };
  if (note.type === "file" && bare.type === "file")
    return { ...bare, name: note.name, uri: note.uri, ...native };
  if (note.type !== "data" || bare.type !== "text") return part;
  try {
    return { type: "data", data: parseJson(bare.text), ...native };
  } catch {
    return part;
  }
}

type ArtifactEvent = Extract<OutputEvent, { type: "artifact" }>;

/** The chunk for one part of an artifact event, with a note of where in the artifact it goes. */
export function noteArtifact(chunk: JsonObject, event: ArtifactEvent, index: number): JsonObject {
  const { id, name, description, parts } = event.artifact;
  const append = index > 0 || event.append;
  const last = index === parts.length - 1 ? event.last : undefined;
  return withNote(chunk, artifactKey, { id, name, description, append, last });
}

/** What `noteArtifact` said, and the rest of the chunk's fields. */
export function restoreArtifact(fields: JsonObject, part: Part) {
  const taken = takeNote(fields, artifactKey, artifactNote);
  if (!taken) return undefined;
  const { append, last, ...named } = taken.note;
  const artifact: Artifact = { ...named, parts: [part] };
  return { event: { type: "artifact", artifact, append, last } as const, rest: taken.rest };
}

/** A chunk whose text says that the run begins again, with a note that says so to our client. */
export function noteRestart(chunk: JsonObject): JsonObject {
  return withNote(chunk, restartKey, true);
}

export function isRestart(chunk: JsonObject): boolean {
  return objectOf(chunk._meta)[restartKey] === true;
}

/** The response to a form that ACP's flat ones cannot hold. */
export function noteValues(values: JsonObject): JsonObject {
  return withNote({ action: "accept" }, valuesKey, values);
}

export function restoreValues(response: JsonObject): JsonObject | undefined {
  return takeNote(response, valuesKey, z.custom<JsonObject>(isJsonObject))?.note;
}

/**
 * The params of `session/new`, asking for the id that the editor knows the session by. It can then
 * load the session by that id through a relay that has forgotten it.
 */
export function noteSessionId(params: JsonObject, sessionId: string): JsonObject {
  return withNote(params, sessionKey, sessionId);
}

/** The id that `noteSessionId` asked for, and the rest of the params. */
export function restoreSessionId(params: JsonObject) {
  return takeNote(params, sessionKey, z.uuid());
}
