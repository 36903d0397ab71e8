import type { Backend, Capability, Connection } from "@proto/core";
import type { ApprovalPolicy } from "../approvals/policy.js";
import type { Common } from "../config/backend.js";
import type { Price } from "../config/price.js";
import type { Pricing } from "../spend/pricing.js";

/** A backend as a config or a program gave it. */
export interface Connected extends Common {
  backend: Backend;
  connection?: Connection<unknown>;
  /** Its adapter, or `module` or `model`. */
  family: string;
  capabilities?: readonly Capability[];
  /** The callers for which its config has credentials of their own. */
  keyedCallers?: string[];
  /** For a toolset or a model. An agent's silence is watched with its task. */
  silence?: false | { fail: number };
  /** For a toolset with tools that wait for a person. */
  approval?: ApprovalPolicy;
  /** A model's, as its config gives it. */
  price?: Price;
  /** Each model that is served has one. */
  pricing?: Pricing;
}
