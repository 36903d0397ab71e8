import { hash, randomBytes } from "node:crypto";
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
import { FailedKeys } from "./failed-keys.js";
import { type Grant, granted, readGrant } from "./grants.js";
import { Tokens } from "./jwt.js";
import { changeOfRights, type RightsChange, rightsUnder } from "./rights.js";

const maxCredentials = 10_000;
const tokenPrefix = "proto-";

/** What the rights in `auth` refer to. */
interface Names {
  /** An operator of some agents is also one of these names. */
  aliasesOf(agents: string[]): string[];
  /** Whether a backend or a route has the name. */
  isServed(name: string): boolean;
}

/** Who a caller is, and what it may use, under the config's current `auth`. */
export class Access {
  /** Makes an operator of whoever has it. It is in no file, no log and no child's environment. */
  readonly operatorToken = `${tokenPrefix}${randomBytes(24).toString("base64url")}`;
  readonly #operatorDigest = digest(this.operatorToken);
  readonly #custom: ServeOptions["authenticate"];
  readonly #names: Names;
  readonly #failedKeys = new FailedKeys();
  readonly #tokens = new Tokens();
  /** The latest token of each caller that came with a JWT. A stored task has none. */
  readonly #credentials = new FairTable<string>({ what: "tokens", capacity: maxCredentials });
  #hasLetAnyoneIn = false;
  #auth?: Auth;
  #idsByDigest = new Map<string, string>();
  #grants = new WeakMap<Rights, Grant[]>();

  constructor(custom: ServeOptions["authenticate"], names: Names) {
    this.#custom = custom;
    this.#names = names;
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
    return Boolean(this.#auth ?? this.#custom);
  }

  readonly authenticate = (request: HttpRequest): Caller | Promise<Caller> => {
    const bearer = /^Bearer +(.+)$/i.exec(request.header("authorization") ?? "")?.[1];
    const offered = [bearer, request.header("x-api-key")].filter((one): one is string => !!one);
    if (offered.some((one) => one.startsWith(tokenPrefix) && digest(one) === this.#operatorDigest))
      return { id: operatorId, admin: true };
    if (this.#custom) return this.#custom(request);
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
    if (id !== undefined) return this.#withRoles({ id });
    const { jwt } = this.#auth;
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
        return this.#withRoles({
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
  };

  /** The backend as this caller may use it, which for a toolset may be in part. */
  restrict(backend: Backend, caller: Caller, alias?: string): Backend | undefined {
    const rights = this.rightsOf(caller);
    if (!rights || rights.some(({ allow }) => !allow)) return backend;
    return granted(
      backend,
      rights.flatMap((one) => this.#grantsOf(one)),
      alias,
    );
  }

  rightsOf(caller: Caller): Rights[] | undefined {
    return rightsUnder(this.#auth, caller);
  }

  readonly noteRights = (caller: Caller): (() => RightsChange) => {
    const before = this.#auth;
    return () => this.changeSince(before, caller);
  };

  changeSince(before: Auth | undefined, caller: Caller): RightsChange {
    // Local callers have the same id, and need no key.
    if (caller.id === anonymous.id && !this.#hasLetAnyoneIn) return "kept";
    return changeOfRights(before, this.#auth, caller, this.#names.isServed);
  }

  /** What the caller last authenticated with here. */
  credentialOf({ id }: Caller): string | undefined {
    const keys = this.#auth?.keys ?? {};
    return Object.hasOwn(keys, id) ? keys[id]?.key : this.#credentials.peek(id);
  }

  #withRoles(caller: Caller): Caller {
    const rights = this.rightsOf(caller) ?? [];
    const agents = rights.flatMap(({ approve = [] }) => approve);
    return {
      ...caller,
      admin: rights.some(({ admin }) => admin) || undefined,
      approve: agents.length > 0 ? [...agents, ...this.#names.aliasesOf(agents)] : undefined,
    };
  }

  #grantsOf(rights: Rights): Grant[] {
    const grants = this.#grants.get(rights) ?? (rights.allow ?? []).map(readGrant);
    this.#grants.set(rights, grants);
    return grants;
  }
}

function digest(key: string): string {
  return hash("sha256", key, "base64");
}
