import { useState } from "preact/hooks";
import { reveal } from "../format.js";
import { useMe, useRoute } from "../hooks.js";
import type { KeyOptions } from "../key-draft.js";
import { SearchFilter } from "../parts/filters.js";
import { KeyList, type StoredKey } from "../parts/key-list.js";
import { type Made, MadeKey } from "../parts/made-key.js";
import { NewKey } from "../parts/new-key.js";
import { RevokeKey } from "../parts/revoke-key.js";
import { Empty, Heading, Problem } from "../parts/ui.js";
import { signInHref, useQuery } from "../place.js";
import { searchFor } from "../search.js";

const everyMs = 3000;

export function Keys() {
  const { admin, id } = useMe();
  return (
    <>
      <Heading
        title="Keys"
        about="Give each person a key of their own, with no edit of the config."
      />
      {admin ? (
        <StoredKeys />
      ) : (
        <Empty title="Only an admin manages keys">
          You are here as {reveal(id)}. <a href={signInHref()}>Sign in</a> with a key that has{" "}
          <code>admin: true</code>, or with the token that <code>proto serve</code> printed.
        </Empty>
      )}
    </>
  );
}

function StoredKeys() {
  const [{ search = "" }] = useQuery();
  const { value: options, error } = useRoute<KeyOptions>("/key-options", everyMs);
  const list = useRoute<{ keys: StoredKey[] }>("/keys", everyMs);
  const [made, setMade] = useState<Made>();
  const [chosen, setChosen] = useState<StoredKey>();
  const [revoked, setRevoked] = useState<string>();
  const keys = list.value?.keys;
  const matches = searchFor(search);
  const found = keys?.filter(({ name }) => matches(name));

  const onSent = (key?: Made) => {
    setMade(key);
    setRevoked(undefined);
    list.refresh();
  };
  const onRevoked = () => {
    if (made?.name === chosen?.name) setMade(undefined);
    setRevoked(chosen?.name);
    list.refresh();
  };
  const isChosen = (key: StoredKey) =>
    key.name === chosen?.name && key.createdAt === chosen.createdAt;

  return (
    <>
      <Problem error={error ?? list.error} />
      {!options && !error && <p class="muted">Loading…</p>}
      {options?.problem && <p class="note wait">No key can be made here. {options.problem}</p>}
      {made && <MadeKey made={made} onDone={() => setMade(undefined)} />}
      {!made && options && !options.problem && <NewKey options={options} onSent={onSent} />}
      {options && keys && found && (
        <section class="stack tight" tabIndex={-1}>
          <div class="row spread">
            <h2>Stored keys</h2>
            <small role="status">{revoked && `Revoked “${revoked}”.`}</small>
            {(keys.length > 5 || search) && <SearchFilter name="search" label="Search keys" />}
          </div>
          {keys.length === 0 && (
            <Empty title="No stored keys">Those you make are listed here.</Empty>
          )}
          {keys.length > 0 && found.length === 0 && (
            <Empty title="No keys match">No stored key has that in its name.</Empty>
          )}
          <KeyList keys={found} options={options} onRevoke={setChosen} />
          {options.configKeys.length > 0 && (
            <p class="muted">
              Keys in the config are changed there, under <code>auth.keys</code>:{" "}
              {reveal(options.configKeys.join(", "))}.
            </p>
          )}
        </section>
      )}
      {chosen && (
        <RevokeKey
          name={chosen.name}
          isGone={keys !== undefined && !keys.some(isChosen)}
          onRevoked={onRevoked}
          onClose={() => setChosen(undefined)}
        />
      )}
    </>
  );
}
