import { stringifyJson } from "@proto/core";
import { stringOf } from "@proto/core/internal";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { reveal } from "../format.js";
import { Control, Tick, Ticks } from "./controls.js";
import {
  blankDraft,
  type Draft,
  fieldsIn,
  memberOf,
  reshape,
  shapeOf,
  withField,
} from "./draft.js";
import { type Field, isSmall, type Shape } from "./field.js";
import { placeIn } from "./read.js";

interface Props {
  field: Field;
  draft: Draft | undefined;
  place: string;
  /** Its control's `name`. */
  name: string;
  label: string;
  isRequired: boolean;
  isMasked: boolean;
  errors: Map<string, string>;
  /** More for the line that has its label. */
  children?: ComponentChildren;
  /** Is given nothing when the field is put back to being left out. */
  onChange(draft: Draft | undefined): void;
}

/** A field that has been given a draft and a shape. */
type Shown = Props & { draft: Draft; shape: Shape; labelId: string };

/** More choices than this are a list of selects. */
const maxTicks = 30;

/** A field with its label, its error, and any fields within it. */
export function FieldView(props: Props) {
  const { field, place, name, label, isRequired, errors, children, onChange } = props;
  const id = useId();
  const labelId = `${id}-label`;
  const draft = props.draft ?? blankDraft(field);
  const shape = shapeOf(field, draft);
  const isMasked = props.isMasked || field.isSecret;
  const shown: Shown = { ...props, draft, shape, isMasked, labelId };
  const isGroup = shape.kind === "list" || shape.kind === "object";
  const isWhole = place === "";
  const error = errors.get(place);
  const state = {
    "aria-invalid": error !== undefined,
    "aria-describedby": `${id}-error ${id}-about`,
  };
  const hasOtherShapes = field.shapes.some((one) => one !== shape);
  const isFolded = !props.draft && !isSmall(shape);
  const mayLeaveOut = shape.kind === "object" && props.draft && !isRequired && !draft.isNull;
  // Its fields show their defaults, which would pass for values that are sent.
  const isLeftOut = !props.draft && !isRequired && !isFolded && Boolean(draft.fields?.length);
  const include = () => onChange({ ...draft, sendsEmpty: true });
  const setNull = (isNull: boolean) => {
    // What was only ever null goes back to being left out, and not to its fields' defaults.
    if (!isNull && draft.wasLeftAlone) return onChange(undefined);
    onChange({ ...draft, isNull, wasLeftAlone: !props.draft });
  };

  const head = (
    <div class="field-head">
      {isGroup ? (
        <strong id={labelId}>{reveal(label)}</strong>
      ) : (
        <label id={labelId} for={id}>
          {reveal(label)}
        </label>
      )}
      {!isRequired && <small>{isLeftOut ? "optional, and left out" : "optional"}</small>}
      <span class="row">
        {hasOtherShapes && !draft.isNull && <ShapePicker {...shown} />}
        {field.isNullable && (
          <Tick label="null" of={labelId} isOn={draft.isNull} onChange={setNull} />
        )}
        {mayLeaveOut && (
          <Action label="Leave out" of={labelId} onClick={() => onChange(undefined)} />
        )}
        {isLeftOut && <Action label="Include" of={labelId} onClick={include} />}
        {children}
      </span>
    </div>
  );
  const about = (
    <small id={`${id}-about`} class="text">
      {!isWhole && field.description}
    </small>
  );
  const notes = (
    <>
      <p id={`${id}-error`} class="field-error">
        {error}
      </p>
      {!draft.isNull && <EmptySwitch {...shown} />}
      {hasStrayBreak(draft) && (
        <p class="field-note" role="status">
          It ends with a line break, which is sent too.
        </p>
      )}
    </>
  );

  if (!isGroup) {
    const attributes = { id, name, "aria-required": isRequired, disabled: draft.isNull, ...state };
    return (
      <div class="field">
        {head}
        <Control {...shown} fallback={fallbackOf(shown)} attributes={attributes} />
        {notes}
        {about}
      </div>
    );
  }
  const Body = shape.kind === "list" ? ListBody : ObjectBody;
  return (
    <fieldset class={isWhole ? "field whole" : "field"} tabIndex={-1} {...state}>
      {!isWhole && <legend class="unseen">{reveal(label)}</legend>}
      {(!isWhole || hasOtherShapes) && head}
      {about}
      {!draft.isNull &&
        (isFolded ? (
          <Action label="Fill in" of={labelId} onClick={include} />
        ) : (
          <Body {...shown} />
        ))}
      {notes}
    </fieldset>
  );
}

/** An optional field that was emptied is left out, and so has its default again. */
function fallbackOf({ field, shape, draft, isRequired }: Shown): string | undefined {
  const isSentEmpty = draft.kind === "text" && draft.sendsEmpty;
  if (isRequired || isSentEmpty || draft.isNull) return undefined;
  if (field.default === undefined || field.default === null) return undefined;
  const json = stringifyJson(field.default);
  return reveal(`Default: ${shape.choices?.get(json) ?? json}`);
}

/** Enter was pressed after one line, perhaps to send the form. */
const hasStrayBreak = ({ kind, text = "", isNull }: Draft) =>
  kind === "text" && !isNull && /^.+\n+$/.test(text);

function ShapePicker({ field, draft, shape, labelId, onChange }: Shown) {
  const index = field.shapes.indexOf(shape);
  const names = field.shapes.map(nameOf);
  return (
    <select
      class="small"
      aria-label="Enter as"
      aria-describedby={labelId}
      value={index}
      onChange={(event) => onChange(reshape(field, draft, Number(event.currentTarget.value)))}
    >
      {index < 0 && <option value={index}>{nameOf(shape)}</option>}
      {names.map((name, at) => (
        <option key={at} value={at}>
          {reveal(name)}
          {names.indexOf(name) !== names.lastIndexOf(name) && ` ${at + 1}`}
        </option>
      ))}
    </select>
  );
}

function nameOf({ kind, schema, choices, properties }: Shape): string {
  if (kind === "text") return stringOf(schema.format) ?? "Text";
  if (kind === "number") return schema.type === "integer" ? "Whole number" : "Number";
  if (kind === "choice") return choices?.size === 2 ? [...choices.values()].join(" or ") : "Choice";
  if (kind !== "object") return kind === "list" ? "List" : "JSON";
  // The members of a union are commonly told apart by a constant.
  const constants = [...(properties?.values() ?? [])].flatMap(({ field }) => {
    const [only, other] = field().shapes[0].choices?.values() ?? [];
    return only && !other ? only : [];
  });
  const fields = [...(properties?.keys() ?? [])].slice(0, 3).join(", ");
  return stringOf(schema.title) ?? constants[0] ?? (fields || "Object");
}

/** Once a field has been emptied or is missed, the person says whether it is empty or left out. */
function EmptySwitch({ draft, place, errors, isRequired, labelId, onChange }: Shown) {
  const { kind, text, members, sendsEmpty } = draft;
  const isEmptyText = kind === "text" && (text === "" || (!text && errors.has(place)));
  const isEmptyList = kind === "list" && !isRequired && members?.length === 0;
  if (!isEmptyText && !isEmptyList) return null;
  return (
    <Tick
      label="Send it empty"
      of={labelId}
      isOn={sendsEmpty}
      onChange={(isOn) =>
        onChange({ ...draft, sendsEmpty: isOn, ...(isEmptyText && { text: "" }) })
      }
    />
  );
}

function ObjectBody(props: Shown) {
  const { field: parent, shape, draft, place, onChange } = props;
  const { fields = [], members = [] } = draft;
  const change = (name: string, next: Draft | undefined) => {
    const others = fields.filter((one) => one.name !== name);
    onChange({ ...draft, fields: next ? withField(fields, { ...next, name }) : others });
  };
  return (
    <div class="within">
      {fieldsIn(parent, shape, draft).map(({ name, ...child }) => (
        <FieldView
          key={name}
          {...child}
          place={placeIn(place, name)}
          name={`${props.name}.${name}`}
          label={child.field.title || name}
          isMasked={props.isMasked}
          errors={props.errors}
          onChange={(next) => change(name, next)}
        />
      ))}
      {(shape.member || members.length > 0) && <Members {...props} />}
    </div>
  );
}

function ListBody(props: Shown) {
  const { field, shape, draft, onChange } = props;
  const [item, other] = memberOf(field, shape).shapes;
  const { members = [] } = draft;
  const ticked = new Set(members.map(({ kind, text }) => kind === "choice" && text));
  const isSet = ticked.size === members.length && [...ticked].every(Boolean);
  const isFew = item.choices && !item.choices.has("true") && item.choices.size <= maxTicks;
  if (isFew && !other && isSet) return <Ticks item={item} draft={draft} onChange={onChange} />;
  return (
    <div class="within">
      <Members {...props} />
    </div>
  );
}

/** A list's items, or an object's values with their names. */
function Members(props: Shown) {
  const { shape, draft, place, label, labelId, onChange } = props;
  const field = memberOf(props.field, shape);
  const blank = blankDraft(field);
  const isNamed = shape.kind === "object";
  // A blank row is left out, so a list of plain values can begin with one to type in.
  const isPlain = blank.kind !== "object" && blank.kind !== "list";
  const members = draft.members ?? (isPlain && !isNamed ? [blank] : []);
  const set = (next: Draft[]) => onChange({ ...draft, members: next });

  const add = useRef<HTMLDivElement>(null);
  const hasAdded = useRef(false);
  useLayoutEffect(() => {
    const row = hasAdded.current ? add.current?.previousElementSibling : undefined;
    row?.querySelector<HTMLElement>("[name]")?.focus();
    hasAdded.current = false;
  });
  const onAdd = () => {
    hasAdded.current = true;
    set([...members, blank]);
  };

  return (
    <>
      {members.map((member, index) => {
        const { name } = member;
        const rowLabel = `${label} ${index + 1}`.trim();
        return (
          <div key={index} class={isNamed ? "member named" : "member"}>
            {isNamed && (
              <label class="field">
                <span class="field-head">Name</span>
                <input
                  name={`${props.name}.${index}-name`}
                  autocapitalize="off"
                  autocomplete="off"
                  value={name ?? ""}
                  onInput={(event) =>
                    set(members.with(index, { ...member, name: event.currentTarget.value }))
                  }
                />
              </label>
            )}
            <FieldView
              field={field}
              draft={member}
              place={placeIn(place, index)}
              name={`${props.name}.${index}`}
              label={isNamed ? "Value" : rowLabel}
              isRequired
              isMasked={props.isMasked}
              errors={props.errors}
              onChange={(next = blank) => set(members.with(index, { ...next, name }))}
            >
              <Action
                label="Remove"
                of={labelId}
                onClick={() => set(members.toSpliced(index, 1))}
              />
            </FieldView>
          </div>
        );
      })}
      <div ref={add}>
        <Action label="Add" of={labelId} onClick={onAdd} />
      </div>
    </>
  );
}

const Action = ({ label, of, onClick }: { label: string; of: string; onClick(): void }) => (
  <button type="button" class="small" aria-describedby={of} onClick={onClick}>
    {label}
  </button>
);
