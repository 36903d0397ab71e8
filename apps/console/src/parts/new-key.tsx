import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { allowance } from "../amounts.js";
import { messageOf, Refusal, request } from "../api.js";
import { useAction } from "../hooks.js";
import { useKept } from "../kept.js";
import { blankDraft, type KeyDraft, type KeyOptions, toRequest } from "../key-draft.js";
import type { Made } from "./made-key.js";
import { Problem, submit } from "./ui.js";

interface Props {
  options: KeyOptions;
  /** It has no key if none came back. One may have been made all the same. */
  onSent(made?: Made): void;
}

type TextField = Exclude<keyof KeyDraft, "admin">;
type Mistake = { field: string; text: string };

/** After any other failure, the key may be in the store. */
const refusals = ["invalid_request", "conflict", "too_large", "forbidden", "unauthenticated"];

export function NewKey({ options, onSent }: Props) {
  const [draft, setDraft] = useKept("new-key", blankDraft);
  const [mistake, setMistake] = useState<Mistake>();
  const { run, isBusy, problem } = useAction(`Creating the key “${draft.name}”`);
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    form.current?.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus();
  }, [mistake]);

  const body = toRequest(draft);
  const create = () =>
    run(async (signal) => {
      setMistake(undefined);
      try {
        const made = await request<Made>("/keys", { body, signal });
        setDraft(undefined);
        onSent(made);
      } catch (error) {
        onSent();
        if (!(error instanceof Refusal && refusals.includes(error.code))) {
          const advice = `The key may have been made all the same. If "${body.name}" appears in the list, revoke it and create it again.`;
          throw new Error(`${messageOf(error)} ${advice}`);
        }
        const found = mistakeIn(error, draft);
        if (!found) throw error;
        setMistake(found);
      }
    });

  const bind = (name: TextField) => ({
    id: `key-${name}`,
    value: draft[name],
    "aria-invalid": mistake?.field === name,
    "aria-describedby": `key-${name}-about`,
    onInput(event: Event) {
      const { value } = event.currentTarget as HTMLInputElement;
      setDraft((last) => ({ ...last, [name]: value }));
      if (mistake?.field === name) setMistake(undefined);
    },
  });
  const text = (name: TextField) => (
    <input
      {...bind(name)}
      required={name === "name"}
      autocomplete="off"
      autocapitalize="off"
      spellcheck={false}
    />
  );
  const field = (name: TextField, label: string, control: ComponentChildren, about?: string) => (
    <div class="key-field">
      <label for={`key-${name}`}>{label}</label>
      {control}
      {mistake?.field === name ? (
        <small id={`key-${name}-about`} class="wrong" role="alert">
          {mistake.text}
        </small>
      ) : (
        <small id={`key-${name}-about`}>{about}</small>
      )}
    </div>
  );

  const role = options.roles.find(({ name }) => name === draft.role);
  const usual = role?.budget ?? options.budget;
  return (
    <form
      ref={form}
      class="card padded stack"
      aria-label="New key"
      aria-busy={isBusy}
      onSubmit={submit(create)}
    >
      <h2>New key</h2>
      <div class="key-fields">
        {field(
          "name",
          "Name",
          text("name"),
          "Calls and spend go by it. Give each person a new one.",
        )}
        {(options.roles.length > 0 || draft.role) &&
          field(
            "role",
            "Role",
            <select {...bind("role")}>
              <option value="">No role</option>
              {draft.role && !role && <option>{draft.role}</option>}
              {options.roles.map(({ name }) => (
                <option key={name} value={name}>
                  {name}
                </option>
              ))}
            </select>,
            role?.admin ? "This role makes it an admin." : "The key has its role's rights too.",
          )}
        {field(
          "expires",
          "Expires",
          <select {...bind("expires")}>
            <option value="">Never</option>
            {[1, 7, 30, 90, 365].map((days) => (
              <option key={days} value={`${days}d`}>
                In {days === 1 ? "a day" : `${days} days`}
              </option>
            ))}
            <option value="date">On a date</option>
          </select>,
        )}
        {draft.expires === "date" &&
          field(
            "date",
            "Date",
            <input {...bind("date")} type="date" required />,
            "It ends as that day begins, in UTC.",
          )}
      </div>
      <div class="key-fields">
        {field("allow", "Allow", text("allow"), aboutAllow(body.allow, role?.allow))}
        {field(
          "deny",
          "Deny",
          text("deny"),
          role?.deny?.length
            ? `Its role already denies ${role.deny.join(", ")}.`
            : "Backends or tools, such as files/write_*. It outranks what is allowed.",
        )}
        {field(
          "budget",
          "Budget in dollars",
          <div class="row">
            <input {...bind("budget")} type="number" min={0} step="any" />
            <select {...bind("per")} aria-label="Per" aria-describedby={undefined}>
              <option value="day">a day</option>
              <option value="week">a week</option>
              <option value="month">a month</option>
            </select>
          </div>,
          body.budget
            ? "With a budget, it cannot use a model that has no price."
            : `Left empty, it may spend ${usual ? allowance(usual) : "without limit"}.`,
        )}
      </div>
      <div class="key-fields">
        {field(
          "approve",
          "Operator of",
          text("approve"),
          "Agents and toolsets whose tasks it may see and approve.",
        )}
        <div class="key-field">
          <label class="check">
            <input
              type="checkbox"
              checked={draft.admin}
              aria-describedby="key-admin-about"
              onChange={({ currentTarget: { checked } }) => setDraft({ ...draft, admin: checked })}
            />
            Admin
          </label>
          <small id="key-admin-about">
            It sees everyone's tasks and calls, approves anything, and makes keys.
          </small>
        </div>
      </div>
      <Problem error={problem} />
      <div class="row">
        <button type="submit" class="primary">
          Create key
        </button>
      </div>
    </form>
  );
}

function aboutAllow(own: string[] | undefined, ofRole: string[] | undefined): string {
  if (!ofRole)
    return own
      ? "It may use only these. Put commas between them."
      : "Left empty, it may use every agent, toolset and model.";
  const names = ofRole.join(", ") || "nothing";
  return `${own ? "It may use these, and" : "Left empty, it may use"} what its role allows: ${names}.`;
}

/** The field that the gateway's refusal is about. */
function mistakeIn({ code, message }: Refusal, draft: KeyDraft): Mistake | undefined {
  if (code === "conflict" && message.includes("a key named"))
    return { field: "name", text: message };
  const [, name = "", index, why = ""] =
    /^Invalid key at (\w+)(?:\.(\w+))?: (.*)/s.exec(message) ?? [];
  if (!Object.hasOwn(draft, name)) return undefined;
  const list = toRequest(draft)[name as "allow"];
  const entry = Array.isArray(list) ? list[Number(index)] : undefined;
  return {
    field: name === "expires" && draft.expires === "date" ? "date" : name,
    text: entry ? `${entry}: ${why}.` : `${why.charAt(0).toUpperCase()}${why.slice(1)}.`,
  };
}
