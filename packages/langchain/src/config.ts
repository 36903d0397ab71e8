import * as z from "zod";

export const configSchema = z.strictObject({
  module: z.string().min(1),
  export: z.string().default("default"),
  model: z.string().optional(),
  tools: z.array(z.string()).default([]),
  description: z.string().optional(),
  input: z.string().optional(),
  output: z.string().optional(),
  recursionLimit: z.int().positive().optional(),
});

export type Config = z.input<typeof configSchema>;
