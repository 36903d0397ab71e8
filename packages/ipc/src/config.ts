import type { ListenSettings, RemoteConfig } from "@proto/link";
import { listenFields, remoteFields } from "@proto/link/internal";
import * as z from "zod";
import type { DecodeOptions } from "./wire.js";

export type IpcConfig = RemoteConfig & DecodeOptions;
export type IpcSettings = ListenSettings & DecodeOptions;

const common = { path: z.string().min(1).optional(), acceptZeroChecksum: z.boolean().optional() };

export const configSchema = z
  .strictObject({ ...common, ...remoteFields, address: remoteFields.address.optional() })
  .refine(
    ({ path, address }) => (path === undefined) !== (address === undefined),
    'expected either "path" or "address"',
  );

export const settingsSchema = z
  .strictObject({ ...common, ...listenFields, listen: listenFields.listen.optional() })
  .refine(
    ({ path, listen }) => path !== undefined || listen !== undefined,
    'expected "path", "listen" or both',
  );
