import type { Adapter } from "@proto/core";
import { hostPortField, remoteFields } from "@proto/link";
import * as z from "zod";
import pkg from "../package.json" with { type: "json" };
import {
  connectOpenJiuwen,
  listenOpenJiuwen,
  type OpenJiuwenConfig,
  type OpenJiuwenSettings,
} from "./client/connect.js";
import { codec, detect } from "./from-wire.js";

/** Airymax's OpenJiuwen framing, for a registry or a gateway. */
export const openjiuwen: Adapter<OpenJiuwenConfig, OpenJiuwenSettings> = {
  name: "openjiuwen",
  version: pkg.version,
  description: "Airymax's OpenJiuwen framing, over TCP.",
  capabilities: [
    ...(["agents", "streaming", "questions", "cancellation"] as const),
    ...(["conversations", "files", "data", "resume"] as const),
  ],
  config: z.strictObject(remoteFields),
  connect: { agent: connectOpenJiuwen },
  serve: {
    config: z.strictObject({ listen: hostPortField, agent: z.string().min(1).optional() }),
    listen: listenOpenJiuwen,
  },
  codec,
  detect,
};
