import type { JsonObject } from "@proto/core";
import pkg from "../../package.json" with { type: "json" };
import { protocolVersion } from "../wire.js";
import type { Device } from "./device.js";

/** What a connection asks to be allowed, and which optional events it wants. */
export type Access = { scopes: string[]; caps: string[] };

/**
 * The ids are a closed list. `gateway-client` in mode `backend` is OpenClaw's name for its own
 * helpers, which on loopback are not paired and get no device token.
 */
const client = { id: "cli", mode: "cli", displayName: "proto", version: pkg.version };
const role = "operator";

/** The parameters of `connect`, with the device's answer to the challenge. */
export function connectParams(
  device: Device,
  { scopes, caps }: Access,
  auth: { token?: string; deviceToken?: string },
  { nonce, ts: signedAt }: { nonce: string; ts: number },
): JsonObject {
  const { platform } = process;
  const secret = auth.token ?? auth.deviceToken ?? "";
  const who = [device.id, client.id, client.mode, role, scopes.join(",")];
  const deviceFamily = "";
  const proof = ["v3", ...who, signedAt, secret, nonce, platform, deviceFamily].join("|");
  return {
    minProtocol: protocolVersion,
    maxProtocol: protocolVersion,
    role,
    scopes,
    caps,
    auth,
    client: { ...client, platform },
    device: {
      id: device.id,
      publicKey: device.publicKey,
      signedAt,
      nonce,
      signature: device.sign(proof),
    },
  };
}
