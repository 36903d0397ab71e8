import { randomBytes } from "node:crypto";
import {
  anonymous,
  type Backend,
  type Caller,
  FairTable,
  type HttpRequest,
  ProtoError,
  type ServeOptions,
} from "@proto/core";
import { type Auth, operatorId, type Rights, subjectPrefix } from "../config/auth.js";
import { hasPassForm, type Passes } from "../spend/passes.js";
import { Denials } from "./denials.js";
import { FailedKeys } from "./failed-keys.js";
import { granted, readGrants } from "./grants.js";
import { Tokens } from "./jwt.js";
import { hasExpired } from "./key-records.js";
import { digest, hasStoredForm } from "./key-text.js";
import type { OnRefusal } from "./refusal.js";
import { changeOfRights, type RightsChange, rightsUnder, type Standing } from "./rights.js";
import type { StoredKeys } from "./stored-keys.js";

const maxCredentials = 10_000;
const tokenPrefix = "proto-";
const tokenForm = /^proto-[\w-]{32}$/;

/** What the rights in `auth` refer to. */
interface Names {
  /** An operator of some agents is also one of these names. */
  aliasesOf(agents: string[]): string[];
  /** Whether a backend or a route has the name. */
  isServed(name: string): boolean;
}

interface Parts extends Names {
  /** The program's own idea of who a caller is. */
  authenticate: ServeOptions["authenticate"];
  keys: StoredKeys;
  passes: Pick<Passes, "find">;
  onRefusal: OnRefusal;
}

/** Who a caller is, and what it may use, under the config's current `auth` and the stored keys. */
export class Access {
  /** Makes an operator of whoever has it. It is in no file, no log and no child's environment. */
  readonly operatorToken = `${tokenPrefix}${randomBytes(24).toString("base64url")}`;
  readonly #operatorDigest = digest(this.operatorToken);
  readonly #parts: Parts;
  readonly #denials: Denials;
  readonly #failedKeys = new FailedKeys();
  readonly #tokens = new Tokens();
  /** What each caller with a JWT or a stored key last came with. The store has neither. */
  readonly #credentials = new FairTable<string>({ what: "tokens", capacity: maxCredentials });
  #hasLetAnyoneIn = false;
  #auth?: Auth;
  #idsByDigest = new Map<string, string>();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#denials = new Denials((caller) => this.rightsOf(caller), parts.onRefusal);
  }

  get auth(): Auth | undefined {
    return this.#auth;
  }

  set auth(auth: Auth | undefined) {
    this.#auth = auth;
    // Looking a key up by its digest takes no time that depends on how much of it is right.
    this.#idsByDigest = new Map(
      Object.entries(auth?.keys ?? {}).map(([id, { key }]) => [digest(key), id]),
    );
  }

  /** Whether a caller has to say who it is. */
  get isRequired(): boolean {
    return Boolean(this.#auth ?? this.#parts.authenticate);
  }

  readonly authenticate = (request: HttpRequest): Caller | Promise<Caller> => {
    const offered = offeredBy(request);
    if (offered.some((one) => one.startsWith(tokenPrefix) && digest(one) === this.#operatorDigest))
      return { id: operatorId, admin: true };
    if (this.#parts.authenticate) return this.#parts.authenticate(request);
    // The model SDKs send a key whether or not there is one to send.
    if (!this.#auth) {
      this.#hasLetAnyoneIn = true;
      return anonymous;
    }
    // A request that stays open is checked again. That is no new try, and its token not the latest.
    const isFirstCheck = request.exchange?.caller === undefined;

    const id = offered
      .map((one) => this.#idsByDigest.get(digest(one)))
      .find((one) => one !== undefined);
    if (id !== undefined) return this.#asOperator({ id });
    const pass = offered.find(hasPassForm);
    if (pass) return this.#byPass(pass).then((one) => one ?? this.#byToken(offered, isFirstCheck));
    if (!offered.some(hasStoredForm)) return this.#byToken(offered, isFirstCheck);
    const { keys } = this.#parts;
    const known = keys.isCurrent && this.#byStoredKey(offered);
    if (known) return known;
    // Another process may have made it a moment ago.
    return keys
      .confirm()
      .then(() => this.#byStoredKey(offered) ?? this.#byToken(offered, isFirstCheck));
  };

  /** Throws for the token of another start. Without `auth`, its holder would pass as anonymous. */
  refuseStaleToken(request: HttpRequest): void {
    const offered = offeredBy(request);
    const isStale = (one: string) =>
      tokenForm.test(one) &&
      digest(one) !== this.#operatorDigest &&
      !this.#idsByDigest.has(digest(one));
    if (this.#parts.authenticate || offered.length === 0 || !offered.every(isStale)) return;
    const message =
      "This start-up token is no longer valid: the gateway makes a new one each time it starts. Use the link that it printed last.";
    throw new ProtoError("unauthenticated", message);
  }

  /**
   * The backend as this caller may use it, which for a toolset may be in part. The caller asked for
   * it as `name`, which `isAlias` if only a route gives it.
   */
  restrict(backend: Backend, caller: Caller, name: string, isAlias: boolean): Backend | undefined {
    const rights = this.rightsOf(caller);
    if (!rights) return backend;
    const left = this.#denials.apply(backend, caller, name);
    if (!left || rights.some(({ allow }) => !allow)) return left;
    const grants = rights.flatMap(({ allow }) => readGrants(allow));
    return granted(left, grants, isAlias ? name : undefined, this.#parts.onRefusal);
  }

  /** As `restrict`, for a route that an agent uses. What the caller is allowed does not bind its agent. */
  unlessDenied(backend: Backend, caller: Caller, name: string): Backend | undefined {
    return this.#denials.apply(backend, caller, name);
  }

  /** The backend as an agent uses it: without what is denied to the caller that it works for. */
  readonly forAgents = (backend: Backend): Backend => this.#denials.forAgents(backend);

  /** A key's, merged with its role's; or what every token has, and then each scope's. */
  rightsOf(caller: Caller): Rights[] | undefined {
    return rightsUnder(this.#standingOf(caller), caller);
  }

  readonly noteRights = (caller: Caller): (() => RightsChange) => {
    const before = this.#standingOf(caller);
    return () => this.#changeSince(before, caller);
  };

  /** As `noteRights`, for whoever is asked about later. */
  noteAllRights(): (caller: Caller) => RightsChange {
    const auth = this.#auth;
    const { valid } = this.#parts.keys;
    return (caller) => this.#changeSince({ auth, stored: valid.get(caller.id) }, caller);
  }

  /** The callers that have a key, in the config or in the store. */
  keyHolders(): string[] {
    if (!this.#auth) return [];
    return [...new Set([...Object.keys(this.#auth.keys), ...this.#parts.keys.valid.keys()])];
  }

  /** Who has the key with this digest, in the config or in the store. */
  holderOf(keyDigest: string): Caller | undefined {
    if (!this.#auth || this.#parts.authenticate) return undefined;
    const stored = this.#parts.keys.withDigest(keyDigest);
    const isValid = stored && !hasExpired(stored) && !this.#isInConfig(stored.name);
    const id = this.#idsByDigest.get(keyDigest) ?? (isValid ? stored.name : undefined);
    return id === undefined ? undefined : this.#asOperator({ id });
  }

  /** What the caller last authenticated with here. */
  credentialOf({ id }: Caller): string | undefined {
    if (this.#isInConfig(id)) return this.#auth?.keys[id]?.key;
    const last = this.#credentials.peek(id);
    if (last === undefined || id.startsWith(subjectPrefix)) return last;
    return this.#parts.keys.valid.get(id)?.digest === digest(last) ? last : undefined;
  }

  async #byPass(text: string): Promise<Caller | undefined> {
    const { passes, keys } = this.#parts;
    const pass = await passes.find(text);
    if (!pass) return undefined;
    const isKnown = keys.isCurrent && keys.withDigest(pass.keyDigest);
    if (!isKnown && !this.#idsByDigest.has(pass.keyDigest)) await keys.confirm();
    const holder = this.holderOf(pass.keyDigest);
    return holder && { ...holder, payer: pass.payer };
  }

  #byStoredKey(offered: string[]): Caller | undefined {
    for (const text of offered) {
      const key = this.#parts.keys.withDigest(digest(text));
      if (!key || this.#isInConfig(key.name)) continue;
      if (hasExpired(key)) throw new ProtoError("unauthenticated", "The API key has expired.");
      if (this.#credentials.peek(key.name) !== text) this.#credentials.add(key.name, "", text);
      return this.#asOperator({ id: key.name });
    }
    return undefined;
  }

  /** The last resort, which refuses whatever is no valid token. */
  #byToken(offered: string[], isFirstCheck: boolean): Promise<Caller> {
    const jwt = this.#auth?.jwt;
    const token = offered.find((one) => /^[\w-]+\.[\w-]+\.[\w-]*$/.test(one));
    if (jwt && token) {
      const verified = this.#tokens.verify(token, jwt).catch((error) => {
        // Otherwise a guess at a key could come along with a bad token, and not be slowed.
        const isGuess =
          isFirstCheck && new Set(offered).size > 1 && error.code === "unauthenticated";
        return isGuess ? this.#failedKeys.refuse(error) : Promise.reject(error);
      });
      return verified.then(({ subject, scopes }) => {
        const id = subjectPrefix + subject;
        if (isFirstCheck) this.#credentials.add(id, "", token);
        return this.#asOperator({
          id,
          scopes: scopes.filter((scope) => Object.hasOwn(jwt.scopes, scope)),
        });
      });
    }
    const wanted = jwt ? "an API key or an access token" : "an API key";
    if (offered.length === 0)
      throw new ProtoError("unauthenticated", `Send ${wanted}, as a Bearer token or in x-api-key.`);
    const error = new ProtoError("unauthenticated", "The API key is not valid.");
    if (isFirstCheck) return this.#failedKeys.refuse(error);
    throw error;
  }

  #standingOf({ id }: Caller): Standing {
    return { auth: this.#auth, stored: this.#parts.keys.valid.get(id) };
  }

  #changeSince(before: Standing, caller: Caller): RightsChange {
    // Local callers have the same id, and need no key.
    if (caller.id === anonymous.id && !this.#hasLetAnyoneIn) return "kept";
    return changeOfRights(before, this.#standingOf(caller), caller, this.#parts.isServed);
  }

  #isInConfig(id: string): boolean {
    return Object.hasOwn(this.#auth?.keys ?? {}, id);
  }

  /** The caller, with what it is an operator of. */
  #asOperator(caller: Caller): Caller {
    const rights = this.rightsOf(caller) ?? [];
    const agents = rights.flatMap(({ approve = [] }) => approve);
    return {
      ...caller,
      admin: rights.some(({ admin }) => admin) || undefined,
      approve: agents.length > 0 ? [...agents, ...this.#parts.aliasesOf(agents)] : undefined,
    };
  }
}

function offeredBy(request: HttpRequest): string[] {
  const bearer = /^Bearer +(.+)$/i.exec(request.header("authorization") ?? "")?.[1];
  return [bearer, request.header("x-api-key")].filter((one): one is string => !!one);
}
