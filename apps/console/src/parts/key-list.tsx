import { useRef } from "preact/hooks";
import { allowance } from "../amounts.js";
import { reveal } from "../format.js";
import { useMe } from "../hooks.js";
import type { KeyOptions, Rights } from "../key-draft.js";
import { href, withQuery } from "../place.js";
import { useSteady } from "../steady.js";
import { useFirstFew } from "./first-few.js";
import { Badge } from "./ui.js";

export interface StoredKey extends Rights {
  name: string;
  createdAt: number;
  createdBy: string;
  expiresAt?: number;
  expired: boolean;
  problem?: string;
}

interface Props {
  keys: StoredKey[];
  options: KeyOptions;
  onRevoke(key: StoredKey): void;
}

const dateAndTime = (at: number) =>
  new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export function KeyList({ keys, options, onRevoke }: Props) {
  const me = useMe();
  const [shown, more] = useFirstFew(keys, 50);
  return (
    <>
      <ul class="card keys" aria-label="Stored keys">
        {shown.map((key) => (
          <li key={key.name}>
            <div class="row">
              <a href={withQuery(href("usage"), { caller: key.name })}>
                <strong>{key.name}</strong>
              </a>
              {(key.admin ?? roleOf(key, options)?.admin) && <Badge tone="busy">Admin</Badge>}
              {key.expired && <Badge tone="bad">Expired</Badge>}
              {key.name === me.id && <Badge tone="plain">In use here</Badge>}
            </div>
            <Revoke name={key.name} onClick={() => onRevoke(key)} />
            <dl>
              {factsOf(key, options).map(([term, fact]) => (
                <div key={term}>
                  <dt>{term}</dt>
                  <dd>{reveal(fact)}</dd>
                </div>
              ))}
            </dl>
            {key.problem && <p class="note wait">{key.problem}</p>}
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}

/** It takes no click that was meant for the row which was there a moment ago. */
function Revoke({ name, onClick }: { name: string; onClick(): void }) {
  const button = useRef<HTMLButtonElement>(null);
  const isSteady = useSteady(button);
  return (
    <button
      ref={button}
      type="button"
      class="small danger"
      aria-label={`Revoke ${name}`}
      aria-disabled={!isSteady}
      onClick={() => isSteady && onClick()}
    >
      Revoke
    </button>
  );
}

const roleOf = ({ role }: Rights, { roles }: KeyOptions) => roles.find(({ name }) => name === role);

/** What holds for a key, with what it has from its role. */
function factsOf(key: StoredKey, options: KeyOptions): [term: string, fact: string][] {
  const role = roleOf(key, options);
  const both = (list: "allow" | "deny" | "approve") =>
    (role?.[list] ?? key[list]) && [...(role?.[list] ?? []), ...(key[list] ?? [])].join(", ");
  const budget = key.budget ?? role?.budget ?? options.budget;
  const { rate, concurrency } = key.limits ?? {};
  const hasLostRole = key.role !== undefined && !role;
  const facts = {
    Role: key.role,
    "May use": (!hasLostRole && (both("allow") ?? "Everything")) || "Nothing",
    Denied: both("deny"),
    "Operator of": both("approve"),
    Metrics: (key.metrics ?? role?.metrics) && "May read them",
    Limits: [rate, concurrency && `${concurrency} at once`].filter(Boolean).join(", "),
    Budget: budget ? allowance(budget) : "None",
    [key.expired ? "Ended" : "Expires"]: key.expiresAt ? dateAndTime(key.expiresAt) : "Never",
    Made: `${dateAndTime(key.createdAt)} by ${key.createdBy}`,
  };
  return Object.entries(facts).flatMap(([term, fact]) => (fact ? [[term, fact]] : []));
}
