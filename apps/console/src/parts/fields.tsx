import { isJsonObject, type Json, type JsonObject, parseJson, stringifyJson } from "@proto/core";
import { useId, useState } from "preact/hooks";

const wholeName = "json";
const objectOf = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : {});
const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
const show = (value: Json | undefined) =>
  typeof value === "string" ? value : value === undefined ? "" : stringifyJson(value);

/** The fields of a JSON Schema's object. What has no simple control takes JSON, as the whole can. */
export function Fields({ schema }: { schema: JsonObject }) {
  const [isJson, setJson] = useState(false);
  const properties = Object.entries(objectOf(schema.properties));
  return (
    <>
      {isJson ? (
        <label class="field">
          <span>JSON object</span>
          <textarea name={wholeName} class="mono" rows={5} defaultValue="{}" spellcheck={false} />
        </label>
      ) : (
        properties.map(([name, property]) => (
          <Field
            key={name}
            name={name}
            schema={objectOf(property)}
            isRequired={listOf(schema.required).includes(name)}
          />
        ))
      )}
      <label class="check muted">
        <input type="checkbox" onChange={(event) => setJson(event.currentTarget.checked)} />
        Write it as JSON
      </label>
    </>
  );
}

function Field(props: { name: string; schema: JsonObject; isRequired: boolean }) {
  const { name, schema, isRequired: required } = props;
  const id = useId();
  const choices = choicesOf(schema);
  const control = { id, name: `.${name}`, required, "aria-describedby": `${id}-about` };
  const defaultValue = show(schema.default);
  const isText = schema.type === "string";
  const several = choicesOf(objectOf(schema.items));
  const isNumber = schema.type === "number" || schema.type === "integer";
  return (
    <div class="field">
      <label for={id}>
        {show(schema.title) || name}
        {!required && <small> optional</small>}
      </label>
      {several.length > 0 ? (
        <fieldset class="row" id={id} aria-label={show(schema.title) || name}>
          {several.map(([value, label]) => (
            <label key={label} class="check">
              <input
                type="checkbox"
                name={control.name}
                value={stringifyJson(value)}
                defaultChecked={listOf(schema.default).includes(value)}
              />
              {label}
            </label>
          ))}
        </fieldset>
      ) : choices.length > 0 ? (
        <select {...control}>
          <option value="" />
          {choices.map(([value, label]) => (
            <option key={label} value={stringifyJson(value)} selected={value === schema.default}>
              {label}
            </option>
          ))}
        </select>
      ) : isNumber ? (
        <input
          {...control}
          defaultValue={defaultValue}
          min={show(schema.minimum)}
          max={show(schema.maximum)}
          type="number"
          step={schema.type === "integer" ? 1 : "any"}
        />
      ) : (
        <textarea
          {...control}
          defaultValue={defaultValue}
          rows={1}
          class={isText ? undefined : "mono"}
          placeholder={isText ? undefined : "JSON"}
        />
      )}
      <small id={`${id}-about`}>{show(schema.description)}</small>
    </div>
  );
}

function choicesOf(schema: JsonObject): [value: Json, label: string][] {
  if (schema.type === "boolean")
    return [
      [true, "Yes"],
      [false, "No"],
    ];
  const titled = listOf(schema.oneOf ?? schema.anyOf).map(objectOf);
  if (titled.length > 0 && titled.every((one) => one.const !== undefined))
    return titled.map((one) => [one.const ?? null, show(one.title ?? one.const)]);
  return listOf(schema.enum).map((value) => [value, show(value)]);
}

/** What was entered in a form's `Fields`, without those left empty. Throws, naming the field. */
export function readFields(form: HTMLFormElement, schema: JsonObject): JsonObject {
  const entered = new FormData(form);
  if (entered.has(wholeName)) {
    const whole = readJson("The text", `${entered.get(wholeName)}`);
    if (isJsonObject(whole)) return whole;
    throw new Error("Expected a JSON object.");
  }
  const entries = Object.entries(objectOf(schema.properties)).flatMap(([name, given]) => {
    const text = `${entered.get(`.${name}`) ?? ""}`;
    const property = objectOf(given);
    if (choicesOf(objectOf(property.items)).length > 0) {
      const ticked = entered.getAll(`.${name}`).map((one) => parseJson(`${one}`));
      return ticked.length > 0 || listOf(schema.required).includes(name) ? [[name, ticked]] : [];
    }
    if (text === "") return [];
    if (choicesOf(property).length > 0) return [[name, parseJson(text)]];
    if (property.type === "string") return [[name, text]];
    // A number field also takes what JSON does not, such as `.5` and `007`.
    const isNumber = property.type === "number" || property.type === "integer";
    if (isNumber && !/^-?[1-9]\d*$/.test(text)) return [[name, Number(text)]];
    return [[name, readJson(`"${name}"`, text)]];
  });
  return Object.fromEntries(entries);
}

function readJson(what: string, text: string): Json {
  try {
    return parseJson(text);
  } catch (error) {
    throw new Error((error as Error).message.replace("The message", what));
  }
}
