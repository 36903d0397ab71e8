import { durationField, durationMs, urlFields } from "@proto/wire";
import * as z from "zod";
import { problemWith } from "./keys.js";

/** What V4 signatures allow, on both stores. */
export const maxUrlSeconds = 7 * 24 * 3600;

export const credential = z
  .string()
  .trim()
  .regex(/^[\x21-\x7e]+$/, "expected text without blanks or accents");

export const storageSchema = z
  .strictObject({
    provider: z.enum(["oss", "s3"]),
    bucket: z.string().regex(/^[a-z\d][a-z\d.-]{1,61}[a-z\d]$/, "expected a bucket's name"),
    region: z
      .string()
      .regex(/^[\w-]+$/, "expected a region, such as cn-hangzhou")
      .optional(),
    endpoint: urlFields.url.optional(),
    pathStyle: z.boolean().optional(),
    accessKeyId: credential,
    accessKeySecret: credential,
    sessionToken: credential.optional(),
    prefix: z
      .string()
      .refine((text) => !problemWith(text.replace(/\/$/, "")), "expected a folder, such as a/b/")
      .optional(),
    readOnly: z.boolean().optional(),
    maxBytes: z.int().positive().optional(),
    urlLifetime: durationField
      .refine(
        (span) => durationMs(span) >= 1000 && durationMs(span) <= maxUrlSeconds * 1000,
        "expected from 1s to 7d",
      )
      .optional(),
  })
  .refine(({ provider, region }) => provider !== "oss" || region, {
    path: ["region"],
    error: "missing; expected a region, such as cn-hangzhou",
  });

/** A bucket of Aliyun OSS, or of a store that speaks S3. */
export interface StorageConfig {
  provider: "oss" | "s3";
  bucket: string;
  /** Required for OSS. For S3, the default is `us-east-1`. */
  region?: string;
  /** Default: the region's. */
  endpoint?: string;
  /** Puts the bucket in the path, as most self-hosted stores need. */
  pathStyle?: boolean;
  accessKeyId: string;
  accessKeySecret: string;
  sessionToken?: string;
  /** The folder that every key is below. */
  prefix?: string;
  readOnly?: boolean;
  /** The largest object that is stored or read. Default 10 MiB. */
  maxBytes?: number;
  /** How long a signed URL lasts, up to `7d`. Default `1h`. */
  urlLifetime?: string;
}
