import { isJsonObject, type JsonObject } from "@proto/core";
import { objectOf, omit } from "@proto/core/internal";
import { leftovers } from "../native.js";
import { chain, fields, type Mapping, object } from "./mapping.js";

// What the two forms of 0.3 share: the JSON Schema's, on JSON-RPC, and the proto's, on REST and gRPC.

/** Fields that 0.3 lacks travel in the metadata, as `proto/NAME`. */
export function carried(names: string[], applies = (_value: JsonObject) => true): Mapping {
  return object({
    write(value) {
      const moved = Object.entries(leftovers(value) ?? {}).filter(([key]) => names.includes(key));
      if (moved.length === 0 || !applies(value)) return value;
      const entries = Object.fromEntries(moved.map(([key, field]) => [`proto/${key}`, field]));
      return { ...omit(value, ...names), metadata: { ...objectOf(value.metadata), ...entries } };
    },
    read(value) {
      const metadata = objectOf(value.metadata);
      const found = names.filter((name) => metadata[`proto/${name}`] !== undefined);
      if (found.length === 0) return value;
      return {
        ...value,
        ...Object.fromEntries(found.map((name) => [name, metadata[`proto/${name}`]])),
        metadata: leftovers(omit(metadata, ...found.map((name) => `proto/${name}`))),
      };
    },
  });
}

export const isFile = ({ raw, url }: JsonObject) => raw !== undefined || url !== undefined;

/** Data in 0.3 is an object. Anything else is wrapped and flagged as the official SDKs do it. */
const wrappedData = object({
  write: (part) =>
    part.data === undefined || isJsonObject(part.data)
      ? part
      : {
          ...part,
          data: { value: part.data },
          metadata: { ...objectOf(part.metadata), data_part_compat: true },
        },
  read(part) {
    const { data_part_compat: isWrapped, ...metadata } = objectOf(part.metadata);
    const { value } = objectOf(part.data);
    return isWrapped === true && value !== undefined
      ? { ...part, data: value, metadata: leftovers(metadata) }
      : part;
  },
});

/** A part as 1.0 writes it, but holding only what 0.3 can. */
export const narrowedPart = chain(
  wrappedData,
  carried(["filename", "mediaType"], (part) => !isFile(part)),
);

/** A stream stays open while its task waits for authorization, so that state is not among these. */
const closingStates = /^TASK_STATE_(COMPLETED|FAILED|CANCELED|REJECTED|INPUT_REQUIRED)$/;

export const finalFlag = object({
  write: (update) => ({ ...update, final: closingStates.test(`${objectOf(update.status).state}`) }),
  read: (update) => omit(update, "final"),
});

/** A webhook, without its task. */
export const webhook = chain(
  object({ write: (config) => omit(config, "taskId", "tenant") }),
  fields({
    authentication: object({
      write: ({ scheme, ...rest }) => ({ ...rest, schemes: scheme ? [scheme] : [] }),
      read: ({ schemes, ...rest }) => ({
        ...rest,
        scheme: Array.isArray(schemes) ? schemes[0] : undefined,
      }),
    }),
  }),
);
