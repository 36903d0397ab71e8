import * as z from "zod";

const scopes = z.union([z.string(), z.array(z.string()).transform((all) => all.join(" "))]);

// A client that was registered for a host accepts only that host's redirect.
const redirectTo = (port: number) => `http://localhost:${port}/callback`;

/** The keys of Claude Code's `oauth` that we have nothing for. */
export const ignoredOAuthKeys = ["authServerMetadataUrl", "xaa"];

/** `oauth` as Claude Code and VS Code write it, as ours. Keys that are ours already stay. */
export const hostOAuth = z
  .looseObject({ callbackPort: z.int().min(1).max(65535).optional(), scopes: scopes.optional() })
  .transform(({ callbackPort, scopes, ...rest }) => ({
    ...(callbackPort && { redirectUri: redirectTo(callbackPort) }),
    ...(scopes && { scope: scopes }),
    ...Object.fromEntries(Object.entries(rest).filter(([key]) => !ignoredOAuthKeys.includes(key))),
  }));

/** Cursor's `auth`, as our `oauth`. */
export const cursorAuth = z
  .object({
    CLIENT_ID: z.string(),
    CLIENT_SECRET: z.string().optional(),
    scopes: scopes.optional(),
  })
  .transform(({ CLIENT_ID, CLIENT_SECRET, scopes }) => ({
    clientId: CLIENT_ID,
    redirectUri: redirectTo(8787),
    ...(CLIENT_SECRET && { clientSecret: CLIENT_SECRET }),
    ...(scopes && { scope: scopes }),
  }));
