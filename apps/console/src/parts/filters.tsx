import type { ComponentChildren } from "preact";
import { useQuery } from "../place.js";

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

export const periodChoices: Choices = [
  ["1h", "Last hour"],
  ["24h", "Last 24 hours"],
  ["7d", "Last 7 days"],
  ["30d", "Last 30 days"],
];

/** Sets `since`, as the API takes it. */
export const SinceFilter = () => (
  <SelectFilter name="since" label="Time" any="Any time" choices={periodChoices} />
);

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
