import { type ListenSettings, listenFields, type RemoteConfig, remoteFields } from "@proto/link";
import * as z from "zod";

export type OpenJiuwenConfig = Omit<RemoteConfig, "path">;
export type OpenJiuwenSettings = Omit<ListenSettings, "path">;

export const configSchema = z.strictObject(remoteFields);
export const settingsSchema = z.strictObject(listenFields);
