import { readHostPort } from "@proto/wire";
import * as z from "zod";

/** What a gateway's config may hold under `serve.a2a`. */
export interface A2aSettings {
  /** Signs the cards: a private key in PEM or JWK form, or the path of a file that holds one. */
  signingKey?: string;
  /** Refuses a part whose media type is not among its agent's input modes. Default false. */
  strictModes?: boolean;
  /** Takes a message whose id its caller has used before for a retry. Default true. */
  deduplicate?: boolean;
  /** `HOST:PORT` on which to serve gRPC as well. It takes the entry point `@proto/a2a/grpc`. */
  grpc?: string;
  /** The gRPC address that cards give. Default: the one listened on. */
  grpcUrl?: string;
  /** The agent of a gRPC call that names no tenant, as in 0.3. Default: the only one, if so. */
  grpcAgent?: string;
}

export const settingsSchema: z.ZodType<A2aSettings> = z.strictObject({
  signingKey: z.string().min(1).optional(),
  strictModes: z.boolean().optional(),
  deduplicate: z.boolean().optional(),
  grpc: z.coerce
    .string()
    .refine(readHostPort, "expected HOST:PORT, such as 127.0.0.1:7701")
    .optional(),
  grpcUrl: z.string().min(1).optional(),
  grpcAgent: z.string().min(1).optional(),
});
