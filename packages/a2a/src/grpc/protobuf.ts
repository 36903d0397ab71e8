import {
  createFileRegistry,
  type DescMessage,
  type DescMethod,
  fromBinary,
  fromJson,
  toBinary,
  toJson,
  toJsonString,
} from "@bufbuild/protobuf";
import { type Any, AnySchema, FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { type Json, type JsonObject, type Limits, ProtoError, parseJson } from "@proto/core";
import { budget } from "@proto/core/internal";
import { current, type Dialect } from "../dialects/dialect.js";
import { legacyGrpc } from "../dialects/legacy-proto.js";
import type { Warn } from "../to-wire.js";
import type { Version } from "../wire.js";
import descriptors from "./descriptors.json" with { type: "json" };
import { markIntegers, restoreIntegers } from "./integers.js";
import { weighEncoded } from "./weight.js";

// Between protobuf's bytes and its JSON form, which is the form that everything else here works on.

const registry = createFileRegistry(
  fromBinary(FileDescriptorSetSchema, Buffer.from(descriptors.base64, "base64")),
);

const services = { "1.0": "lf.a2a.v1.A2AService", "0.3": "a2a.v1.A2AService" };

export const dialects: Record<Version, Dialect> = { "1.0": current, "0.3": legacyGrpc };

export const statusMessage = found(registry.getMessage("google.rpc.Status"));
export const statusKey = "grpc-status-details-bin";

/** gRPC is given bytes, so that reading them comes after authentication, and under our limits. */
export const asBytes = (bytes: Buffer) => bytes;

export function describeMethod(version: Version, name: string): DescMethod & { path: string } {
  const method = registry.getService(services[version])?.methods.find((one) => one.name === name);
  return { ...found(method), path: `/${services[version]}/${name}` };
}

/** Each level of JSON in a `Struct` is up to three messages. */
const recursionLimit = ({ jsonDepth }: Limits) => jsonDepth * 3 + 16;

/** About how much memory `decode` takes. Throws `too_large` if the process cannot give one message that. */
export function checkWeight(type: DescMessage, bytes: Buffer, limits: Limits): number {
  // A map's entry is a level here, and not when it is decoded.
  const weight = weighEncoded(type, bytes, 2 * recursionLimit(limits));
  budget().checkSize(weight, "Decoding the message");
  return weight;
}

export function decode(type: DescMessage, bytes: Buffer, limits: Limits): Json {
  let text: string;
  try {
    const message = fromBinary(type, bytes, { recursionLimit: recursionLimit(limits) });
    text = toJsonString(type, message, { registry });
  } catch (cause) {
    const problem = `That is no ${type.name}: ${ProtoError.from(cause).message}`;
    throw new ProtoError("malformed", problem, { cause });
  }
  return restoreIntegers(parseJson(text, limits));
}

/** Protobuf has no place for unknown fields, and its numbers are doubles. */
export function encode(type: DescMessage, value: Json | undefined, limits: Limits, warn?: Warn) {
  const text = JSON.stringify(markIntegers(value) ?? {}, (_key, field) => {
    if (typeof field !== "bigint") return field;
    warn?.({
      feature: "integer",
      message: "gRPC rounds an integer past 2^53, so it went as text.",
    });
    return field.toString();
  });
  const options = { registry, ignoreUnknownFields: true, recursionLimit: recursionLimit(limits) };
  try {
    return Buffer.from(toBinary(type, fromJson(type, JSON.parse(text), options)));
  } catch (cause) {
    const problem = `That cannot be sent by gRPC: ${ProtoError.from(cause).message}`;
    throw new ProtoError("invalid_request", problem, { cause });
  }
}

/** Those details of a `google.rpc.Status` whose types we have. A damaged one has none. */
export function decodeDetails(status: Buffer): JsonObject[] {
  try {
    const { details } = fromBinary(statusMessage, status) as unknown as { details: Any[] };
    return details
      .filter(({ typeUrl }) => /\/google\.rpc\.(Error|Retry)Info$/.test(typeUrl))
      .map((detail) => toJson(AnySchema, detail, { registry }) as JsonObject);
  } catch {
    return [];
  }
}

function found<T>(descriptor: T | undefined): T {
  if (descriptor === undefined) throw new ProtoError("internal", "A gRPC descriptor is missing.");
  return descriptor;
}
