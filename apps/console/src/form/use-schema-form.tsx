import { isJsonObject, type JsonObject, stringifyJson } from "@proto/core";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useKept } from "../kept.js";
import { Problem } from "../parts/ui.js";
import { checkDraft } from "./check.js";
import { Tick } from "./controls.js";
import { blankDraft, type Draft, draftOf, withoutSecrets } from "./draft.js";
import { type Field, formOf } from "./field.js";
import { FieldView } from "./fields.js";
import { readDraft, readJson } from "./read.js";

export interface SchemaForm {
  fields: ComponentChildren;
  /** The schema has a password or a value that is only written. */
  hasSecrets: boolean;
  /** The checked values. If there are errors, it shows them, goes to the first, and gives nothing. */
  read(): JsonObject | undefined;
  /** Forgets the draft. */
  clear(): void;
}

interface Entered {
  draft: Draft;
  /** It is there while the form is written as JSON. */
  json?: string;
}

/** What errors are being shown for. Each attempt is a new object. */
type Attempt = { to: "send" | "leave JSON" };

/** A form for a JSON Schema's object, whose draft is kept under `name`. Key its component by that name. */
export function useSchemaForm(schema: JsonObject, name: string): SchemaForm {
  // Each poll brings an equal schema.
  const form = useMemo(() => formOf(schema), [stringifyJson(schema)]);
  const blank = useMemo(() => blankDraft(form), [form]);
  const [entered, enter] = useKept<Entered | undefined>(`form:${name}`, undefined, (whole) =>
    form.hasSecrets ? fitToStore(form, whole) : whole,
  );
  const [attempt, setAttempt] = useState<Attempt>();
  const { draft, json } = entered ?? { draft: blank };
  const shown: Draft = json === undefined ? draft : { kind: "json", text: json };

  const errors = useMemo(
    () => (attempt ? checkDraft(schema, form, shown).errors : new Map<string, string>()),
    [form, attempt, draft, json],
  );
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    box.current?.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus();
  }, [attempt]);

  function switchTo(isJson: boolean) {
    if (isJson) return enter({ draft, json: jsonOf(form, draft) });
    const fromJson = fieldsOf(form, { draft, json });
    if (!fromJson) return setAttempt({ to: "leave JSON" });
    enter({ draft: fromJson });
    if (attempt?.to === "leave JSON") setAttempt(undefined);
  }

  function read() {
    const checked = checkDraft(schema, form, shown);
    setAttempt(checked.errors.size > 0 ? { to: "send" } : undefined);
    return checked.errors.size > 0 ? undefined : checked.values;
  }

  function clear() {
    enter(undefined);
    setAttempt(undefined);
  }

  const isStuck = attempt?.to === "leave JSON" && !fieldsOf(form, { draft, json });
  const fields = (
    <div class="form stack tight" ref={box}>
      <FieldView
        field={json === undefined ? form : { ...form, shapes: [{ kind: "json", schema }] }}
        draft={shown}
        place=""
        name={json === undefined ? "" : "json"}
        label={shown.kind === "json" ? "JSON object" : ""}
        isRequired
        isMasked={false}
        errors={errors}
        onChange={(next = blank) =>
          enter(json === undefined ? { draft: next } : { draft, json: next.text })
        }
      />
      <div class="row spread muted">
        <Tick label="Write it as JSON" isOn={json !== undefined} onChange={switchTo} />
        <button type="button" class="small quiet" disabled={!entered} onClick={clear}>
          Reset
        </button>
      </div>
      {isStuck && <Problem error="The fields can only show a JSON object. Your text is kept." />}
      {attempt?.to === "send" && errors.size > 0 && (
        <Problem error="Nothing was sent. Correct what is marked above." />
      )}
    </div>
  );
  return { fields, hasSecrets: form.hasSecrets, read, clear };
}

function jsonOf(form: Field, draft: Draft): string {
  if (draft.kind === "json") return draft.text ?? "{}";
  return stringifyJson(readDraft(form, draft).reading.value, 2);
}

/** What was written as JSON, as fields, unless it is no object. */
function fieldsOf(form: Field, { draft, json }: Entered): Draft | undefined {
  if (json === undefined || json === jsonOf(form, draft)) return draft;
  try {
    const value = readJson(json.trim() || "{}");
    return isJsonObject(value) ? draftOf(form, value) : undefined;
  } catch {
    return undefined;
  }
}

/** Secrets can be found only in fields, so JSON is stored by way of those. */
function fitToStore(form: Field, entered: Entered): Entered {
  const draft = withoutSecrets(fieldsOf(form, entered) ?? entered.draft);
  return { draft, json: entered.json && jsonOf(form, draft) };
}
