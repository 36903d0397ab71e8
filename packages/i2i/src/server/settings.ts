import type { ServeOptions } from "@proto/core";
import { durationField, durationMs } from "@proto/wire";
import * as z from "zod";
import type { Receiver } from "../transports/transport.js";

export const positiveDuration = durationField.refine(
  (duration) => durationMs(duration) !== 0,
  "expected a duration above zero",
);

export const settingsSchema = z
  .strictObject({
    /** Where bottles are read and written. */
    directory: z.string().min(1).optional(),
    /** The members of each group, by its name. */
    groups: z.record(z.string(), z.array(z.string())).optional(),
    /** How long a file that a person saved must stay unchanged before it is read. Default 1s. */
    settle: positiveDuration.optional(),
  })
  .transform(({ directory, ...rest }) => ({ ...rest, bottles: directory }));

/** A gateway's options have a `directory` of their own, so here that of the bottles is `bottles`. */
export type Settings = Partial<z.output<typeof settingsSchema>>;

export interface I2iServeOptions extends ServeOptions {
  /** The members of each group, by its name. */
  groups?: Record<string, string[]>;
  /** Routers of your own, to serve beside the backends. Every caller may reach them. */
  receivers?: Receiver[];
}
