import { stringOf } from "@proto/core/internal";
import { reveal } from "../format.js";
import type { Draft } from "./draft.js";
import type { Shape } from "./field.js";
import { formats } from "./words.js";

interface Props {
  shape: Shape;
  draft: Draft;
  isMasked: boolean;
  /** Says what the backend takes while the control is empty. */
  fallback?: string;
  /** What names the control and ties it to its label and its error. */
  attributes: { id: string };
  onChange(draft: Draft): void;
}

/** The control of a single value. Each holds plain text, so that a browser drops nothing it cannot read. */
export function Control({ shape, draft, isMasked, fallback, attributes, onChange }: Props) {
  const { kind, schema } = shape;
  const value = draft.text ?? "";
  const onInput = ({ currentTarget }: { currentTarget: { value: string } }) =>
    onChange({ ...draft, text: currentTarget.value });
  const control = { ...attributes, value, onInput };
  const literal = { autocapitalize: "off", autocomplete: "off", spellcheck: false } as const;

  if (kind === "choice")
    return (
      <select {...control}>
        <option value="">{fallback}</option>
        {[...choicesWith(shape, [value])].map(([json, label]) => (
          <option key={json} value={json}>
            {reveal(label)}
          </option>
        ))}
      </select>
    );
  if (isMasked) return <input {...control} type="password" autocomplete="new-password" />;
  if (kind === "number") {
    // A phone's keypad has no minus sign.
    const isUnsigned = Number(schema.minimum ?? schema.exclusiveMinimum) >= 0;
    const placeholder = fallback ?? (schema.type === "integer" ? "A whole number" : "A number");
    const inputMode = isUnsigned ? "decimal" : undefined;
    return <input {...control} {...literal} placeholder={placeholder} inputMode={inputMode} />;
  }
  if (kind === "json") {
    const example = { array: ', such as ["a", 1]', object: ', such as {"a": 1}' }[`${schema.type}`];
    return (
      <textarea
        {...control}
        {...literal}
        rows={1}
        class="mono"
        placeholder={fallback ?? `JSON${example ?? ""}`}
      />
    );
  }
  const format = formats.get(stringOf(schema.format) ?? "");
  if (format) return <input {...control} {...literal} placeholder={fallback ?? format.example} />;
  return <textarea {...control} rows={1} autocapitalize="off" placeholder={fallback} />;
}

/** A list of choices, as a box to tick for each. */
export function Ticks(props: { item: Shape; draft: Draft; onChange(draft: Draft): void }) {
  const { item, draft, onChange } = props;
  const { members = [] } = draft;
  const ticked = members.map(({ text = "" }) => text);
  const toggle = (text: string) => {
    const others = members.filter((one) => one.text !== text);
    const next: Draft[] = ticked.includes(text) ? others : [...others, { kind: "choice", text }];
    onChange({ ...draft, members: next });
  };
  return (
    <div class="ticks">
      {[...choicesWith(item, ticked)].map(([json, label]) => (
        <Tick
          key={json}
          label={reveal(label)}
          isOn={ticked.includes(json)}
          onChange={() => toggle(json)}
        />
      ))}
    </div>
  );
}

interface TickProps {
  label: string;
  isOn: boolean | undefined;
  /** The id of the label of the field that it belongs to. */
  of?: string;
  onChange(isOn: boolean): void;
}

export const Tick = ({ label, isOn = false, of, onChange }: TickProps) => (
  <label class="check">
    <input
      type="checkbox"
      checked={isOn}
      aria-describedby={of}
      onChange={(event) => onChange(event.currentTarget.checked)}
    />
    {label}
  </label>
);

/** What was chosen stays in sight when the schema no longer offers it. */
function choicesWith({ choices }: Shape, chosen: string[]): Map<string, string> {
  const all = new Map(choices);
  for (const json of chosen) if (json && !all.has(json)) all.set(json, json);
  return all;
}
