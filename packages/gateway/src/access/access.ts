import { hash, randomBytes } from "node:crypto";
import {
  anonymous,
  type Backend,
  type Caller,
  type HttpRequest,
  ProtoError,
  type ServeOptions,
} from "@proto/core";
import { type Auth, operatorId, type Rights, subjectPrefix } from "../config/auth.js";
import { type Grant, granted, readGrant } from "./grants.js";
import { Tokens } from "./jwt.js";

const maxCredentials = 10_000;
const tokenPrefix = "proto-";

/** Who a caller is, and what it may use, under the config's current `auth`. */
export class Access {
  /** Makes an operator of whoever has it. It is in no file, no log and no child's environment. */
  readonly operatorToken = `${tokenPrefix}${randomBytes(24).toString("base64url")}`;
  readonly #operatorDigest = digest(this.operatorToken);
  readonly #custom: ServeOptions["authenticate"];
  readonly #aliasesOf: (agents: string[]) => string[];
  readonly #tokens = new Tokens();
  /** The latest token of each caller that came with a JWT. A stored task has none. */
  readonly #credentials = new Map<string, string>();
  #auth?: Auth;
  #idsByDigest = new Map<string, string>();
  #grants = new WeakMap<Rights, Grant[]>();

  /** An operator of some agents is also one of the names that `aliasesOf` gives for them. */
  constructor(custom: ServeOptions["authenticate"], aliasesOf: (agents: string[]) => string[]) {
    this.#custom = custom;
    this.#aliasesOf = aliasesOf;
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
    if (!this.#auth) return anonymous;

    const id = offered
      .map((one) => this.#idsByDigest.get(digest(one)))
      .find((one) => one !== undefined);
    if (id !== undefined) return this.#withRoles({ id });
    const { jwt } = this.#auth;
    const token = offered.find((one) => /^[\w-]+\.[\w-]+\.[\w-]*$/.test(one));
    if (jwt && token) {
      return this.#tokens.verify(token, jwt).then(({ subject, scopes }) => {
        const id = subjectPrefix + subject;
        this.#remember(id, token);
        return this.#withRoles({
          id,
          scopes: scopes.filter((scope) => Object.hasOwn(jwt.scopes, scope)),
        });
      });
    }
    const wanted = jwt ? "an API key or an access token" : "an API key";
    const problem =
      offered.length === 0
        ? `Send ${wanted}, as a Bearer token or in x-api-key.`
        : "The API key is not valid.";
    throw new ProtoError("unauthenticated", problem);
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

  /** Nothing for a caller that `auth` does not restrict. A caller whose key has gone has no rights. */
  rightsOf({ id, scopes }: Caller): Rights[] | undefined {
    if (!this.#auth) return undefined;
    const { keys, jwt } = this.#auth;
    if (Object.hasOwn(keys, id)) return [keys[id] as Rights];
    if (id === operatorId || id === anonymous.id) return undefined;
    if (!jwt || !id.startsWith(subjectPrefix)) return [];
    return [
      jwt,
      ...(scopes ?? []).flatMap(
        (scope) => (Object.hasOwn(jwt.scopes, scope) && jwt.scopes[scope]) || [],
      ),
    ];
  }

  /** What the caller last authenticated with here. */
  credentialOf({ id }: Caller): string | undefined {
    const keys = this.#auth?.keys ?? {};
    return Object.hasOwn(keys, id) ? keys[id]?.key : this.#credentials.get(id);
  }

  #withRoles(caller: Caller): Caller {
    const rights = this.rightsOf(caller) ?? [];
    const agents = rights.flatMap(({ approve = [] }) => approve);
    return {
      ...caller,
      admin: rights.some(({ admin }) => admin) || undefined,
      approve: agents.length > 0 ? [...agents, ...this.#aliasesOf(agents)] : undefined,
    };
  }

  #grantsOf(rights: Rights): Grant[] {
    const grants = this.#grants.get(rights) ?? (rights.allow ?? []).map(readGrant);
    this.#grants.set(rights, grants);
    return grants;
  }

  #remember(id: string, token: string): void {
    this.#credentials.delete(id);
    this.#credentials.set(id, token);
    const [oldest = id] = this.#credentials.keys();
    if (this.#credentials.size > maxCredentials) this.#credentials.delete(oldest);
  }
}

function digest(key: string): string {
  return hash("sha256", key, "base64");
}
