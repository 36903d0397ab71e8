import type { ListenSettings, RemoteConfig } from "@proto/link";
import { listenFields, remoteFields } from "@proto/link/internal";
import * as z from "zod";

export type OpenJiuwenConfig = Omit<RemoteConfig, "path">;
export type OpenJiuwenSettings = Omit<ListenSettings, "path">;

export const configSchema = z.strictObject(remoteFields);
export const settingsSchema = z.strictObject(listenFields);
