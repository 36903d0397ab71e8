import {
  type Caller,
  isJsonObject,
  type JsonObject,
  type Limits,
  type Logger,
  ProtoError,
  stringifyJson,
} from "@proto/core";
import { type Route, type RouteCall, validate } from "@proto/wire";
import * as z from "zod";
import type { Access } from "../access/access.js";
import { keyNameSchema } from "../access/key-names.js";
import { hasExpired, type StoredKey } from "../access/key-records.js";
import { type Referable, referenceCheck } from "../access/references.js";
import type { StoredKeys } from "../access/stored-keys.js";
import { rightsSchema } from "../config/auth.js";
import type { BudgetSettings } from "../config/limits.js";
import { json, readBody } from "./json.js";
import { expirySchema } from "./key-expiry.js";

export interface KeyParts {
  access: Access;
  keys: StoredKeys;
  limits: Limits;
  logger: Logger;
  referable(): Referable;
  usualBudget(): BudgetSettings | undefined;
}

/** Every node holds every key's rights. */
const maxRightsChars = 8192;

const objectSchema = z.custom<JsonObject>(isJsonObject, "expected an object");
const createSchema = rightsSchema.extend({ name: keyNameSchema, expires: expirySchema.optional() });
const changeSchema = z.strictObject({ expires: expirySchema });

/** The keys that are in the store, and not in the config. */
export function keyRoutes(parts: KeyParts): Record<string, Route> {
  const { keys, limits, logger } = parts;
  const routes: Record<string, (call: RouteCall) => Promise<object>> = {
    "GET /keys": async () => ({ keys: (await keys.list()).map(describer(parts)) }),
    "GET /key-options": async () => optionsOf(parts),
    async "POST /keys"({ request, caller }) {
      const { text, key } = await create(
        await readBody(objectSchema, request, limits),
        caller,
        parts,
      );
      audit(logger, caller, "created", key.name, {
        rights: stringifyJson(key.written),
        expiresAt: key.expiresAt,
      });
      return { key: text, ...describer(parts)(key) };
    },
    async "PATCH /keys/{name}"({ request, params: { name = "" }, caller }) {
      const { expires } = await readBody(changeSchema, request, limits);
      checkIsStored(name, parts);
      const key = await keys.setExpiry(name, expires);
      audit(logger, caller, "set the expiry of", name, { expiresAt: expires });
      return describer(parts)(key);
    },
    async "DELETE /keys/{name}"({ params: { name = "" }, caller }) {
      checkIsStored(name, parts);
      await keys.revoke(name);
      audit(logger, caller, "revoked", name);
      return { name, revoked: true };
    },
  };
  const forAdmins = Object.entries(routes).map(([path, route]): [string, Route] => [
    path,
    async (call) => {
      if (call.caller.admin) return json(await route(call));
      throw new ProtoError("forbidden", 'Keys are managed with a key that has "admin: true".');
    },
  ]);
  return Object.fromEntries(forAdmins);
}

/** What the config has to do with a new key. */
function optionsOf({ access, usualBudget }: KeyParts) {
  const { roles = {}, keys = {} } = access.auth ?? {};
  return {
    roles: Object.entries(roles).map(([name, { limits: _limits, ...rights }]) => {
      return { name, ...rights };
    }),
    configKeys: Object.keys(keys),
    budget: usualBudget(),
    problem: access.auth ? undefined : whyUnused(access),
  };
}

function create(body: JsonObject, caller: Caller, { access, keys, referable }: KeyParts) {
  if (!access.auth) throw new ProtoError("conflict", `No key was made. ${whyUnused(access)}`);
  const { name: _name, expires: _expires, ...written } = body;
  if (stringifyJson(written).length > maxRightsChars) {
    const message = `A key's rights may take ${maxRightsChars} characters. Put longer lists in a role.`;
    throw new ProtoError("too_large", message);
  }
  const { name, expires: expiresAt, ...rights } = validate(createSchema, body, "key");
  const wrong = referenceCheck(referable())(rights);
  if (wrong) throw invalid(wrong.path, wrong.problem);
  if (expiresAt !== undefined && expiresAt <= Date.now())
    throw invalid(["expires"], `${new Date(expiresAt).toISOString()} has passed`);
  if (Object.hasOwn(access.auth.keys, name))
    throw new ProtoError("conflict", `The config has a key named "${name}". Choose another name.`);
  return keys.create(name, { written, expiresAt, createdBy: caller.id });
}

function checkIsStored(name: string, { access, keys }: KeyParts): void {
  if (keys.has(name)) return;
  if (Object.hasOwn(access.auth?.keys ?? {}, name))
    throw new ProtoError("conflict", `The key "${name}" is in the config. Change it there.`);
  if (!keyNameSchema.safeParse(name).success)
    throw new ProtoError("not_found", "There is no stored key of that name.");
}

/** A key as it is listed: never its text, nor its hash. */
function describer({ access, referable }: KeyParts) {
  const check = referenceCheck(referable());
  const problemOf = ({ name, rights }: StoredKey) => {
    if (!access.auth) return whyUnused(access);
    if (Object.hasOwn(access.auth.keys, name))
      return "It is refused, since the config has a key of its name.";
    if (!rights) return "It has no rights, since this release cannot read them.";
    const wrong = check(rights);
    if (wrong?.path[0] === "role")
      return `It has no rights, since the config has no role "${rights.role}".`;
    return wrong && `${wrong.path.join(".")}: ${wrong.problem}`;
  };
  return (key: StoredKey) => {
    const { name, written, createdAt, createdBy, expiresAt } = key;
    const expired = hasExpired(key);
    return { name, ...written, createdAt, createdBy, expiresAt, expired, problem: problemOf(key) };
  };
}

function whyUnused({ isRequired }: Access): string {
  return isRequired
    ? "The program that holds this gateway authenticates callers itself, so stored keys are not used."
    : 'The config has no "auth", so the gateway lets everyone in and checks no key. Add "auth: {}" to it.';
}

function invalid(path: PropertyKey[], problem: string): ProtoError {
  return new ProtoError("invalid_request", `Invalid key at ${path.join(".")}: ${problem}`);
}

function audit(logger: Logger, by: Caller, action: string, name: string, more?: object): void {
  logger.info(
    { audit: "key", by: by.id, caller: name, ...more },
    `${by.id} ${action} the key "${name}".`,
  );
}
