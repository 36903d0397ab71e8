import type { ComponentChildren } from "preact";
import { Refusal } from "../api.js";
import { useQuery } from "../place.js";
import { Problem } from "./ui.js";

// Each of these shows one field of the address, and sets it. A change goes back to the first page.

interface Props {
  name: string;
  label: string;
}

export const Filters = ({ children }: { children: ComponentChildren }) => (
  <search class="filters">{children}</search>
);

/** Free text, with `suggestions` if there are any. One search is one step for Back. */
export function SearchFilter({ name, label, suggestions }: Props & { suggestions?: string[] }) {
  const [query, setQuery] = useQuery();
  const listId = suggestions && `${name}-suggestions`;
  return (
    <>
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        list={listId}
        autocapitalize="off"
        spellcheck={false}
        value={query[name] ?? ""}
        onInput={({ currentTarget: { value } }) =>
          setQuery({ [name]: value, cursor: undefined }, { replace: name in query })
        }
      />
      {suggestions && (
        <datalist id={listId}>
          {suggestions.map((one) => (
            <option key={one} value={one} />
          ))}
        </datalist>
      )}
    </>
  );
}

type Choices = [value: string, label: string][];

/** `any` is the label of no choice. A value that is only in the address is offered too. */
export function SelectFilter({
  name,
  label,
  any,
  choices,
}: Props & { any: string; choices: Choices }) {
  const [query, setQuery] = useQuery();
  const value = query[name] ?? "";
  const offered: Choices = [["", any], ...choices];
  if (!offered.some(([one]) => one === value)) offered.push([value, value]);
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => setQuery({ [name]: event.currentTarget.value, cursor: undefined })}
    >
      {offered.map(([one, text]) => (
        <option key={one} value={one}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** A way out of the filters that are set, and why there is no list. */
export function FilterNotes({ names, error }: { names: string[]; error: unknown }) {
  const [query, setQuery] = useQuery();
  const isMistaken = error instanceof Refusal && error.code === "invalid_request";
  const clear = () => setQuery(Object.fromEntries([...names, "cursor"].map((name) => [name, ""])));
  return (
    <>
      {(isMistaken || names.some((name) => query[name])) && (
        <div class="row">
          <button type="button" class="small" onClick={clear}>
            Clear filters
          </button>
        </div>
      )}
      <Problem
        error={
          isMistaken ? `This address has a filter that cannot be used. ${error.message}` : error
        }
      />
    </>
  );
}

/** Sets `cursor`. Back leads to the page before. */
export function Pager({ next }: { next?: string }) {
  const [{ cursor }, setQuery] = useQuery();
  if (!cursor && !next) return null;
  const turnTo = (to?: string) => () => {
    setQuery({ cursor: to });
    scrollTo(0, 0);
  };
  return (
    <div class="row">
      {cursor && (
        <button type="button" onClick={turnTo(undefined)}>
          Newest
        </button>
      )}
      {next && (
        <button type="button" onClick={turnTo(next)}>
          Older
        </button>
      )}
    </div>
  );
}
