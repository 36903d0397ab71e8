import { isLoopback } from "@proto/wire";
import * as z from "zod";

const text = z.string().min(1, "expected a value, not an empty one");

const isLocalHttp = (url: string) =>
  URL.canParse(url) && new URL(url).protocol === "http:" && isLoopback(new URL(url).hostname);

export const oauthSchema = z
  .strictObject({
    clientId: text,
    clientSecret: text,
    clientMetadataUrl: z.url({ protocol: /^https$/, error: "expected an https URL" }),
    issuer: z.url({ protocol: /^https?$/, error: "expected an http or https URL" }),
    scope: text,
    redirectUri: z
      .string()
      .refine(isLocalHttp, "expected a URL such as http://127.0.0.1:7701/callback"),
    grant: z.enum(["authorization_code", "client_credentials"]),
    directory: text,
  })
  .partial()
  .superRefine((oauth, context) => {
    const expect = (key: keyof typeof oauth, reason: string) =>
      oauth[key] ??
      context.addIssue({ code: "custom", path: [key], message: `expected one with ${reason}` });
    if (oauth.clientSecret) expect("clientId", 'a "clientSecret"');
    if (oauth.grant === "client_credentials") expect("clientSecret", "this grant");
  });

export interface OAuthSettings {
  /** Of a client that was registered beforehand. Default: one is registered at each login. */
  clientId?: string;
  clientSecret?: string;
  /** Where a client-id metadata document is published, for servers that take one. */
  clientMetadataUrl?: string;
  /** The only authorization server to use. Default: the first that the MCP server names. */
  issuer?: string;
  /** The scopes to ask for, between blanks. Default: those that the server asks for. */
  scope?: string;
  /** Default: `/callback` on a free port of 127.0.0.1. */
  redirectUri?: string;
  /** With `client_credentials` the client acts as itself, and nobody logs in. */
  grant?: "authorization_code" | "client_credentials";
  /** Where logins are kept. Default: `proto/oauth` in the user's config directory. */
  directory?: string;
}
