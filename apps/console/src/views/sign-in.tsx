import { useEffect, useRef } from "preact/hooks";
import { useMe } from "../hooks.js";
import { forgetAllKept } from "../kept.js";
import { key } from "../key.js";
import { Heading, Problem, submit } from "../parts/ui.js";

interface Props {
  onKeyChange(): void;
}

export function KeyForm({ onKeyChange, problem }: Props & { problem?: string }) {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => field.current?.focus(), []);
  const signIn = (form: HTMLFormElement) => {
    key.set(`${new FormData(form).get("key")}`.trim());
    onKeyChange();
  };
  return (
    <form class="stack tight" onSubmit={submit(signIn)}>
      <label class="field">
        <span>API key or token</span>
        <input
          ref={field}
          name="key"
          type="password"
          required
          autocomplete="off"
          pattern="[ -~]+"
        />
      </label>
      <small>
        A key from the config's <code>auth</code>, an access token, or the token that{" "}
        <code>proto serve</code> printed. It is kept until this tab closes.
      </small>
      <Problem error={problem} />
      <div class="row">
        <button type="submit" class="primary">
          Sign in
        </button>
      </div>
    </form>
  );
}

export function SignIn({ onKeyChange }: Props) {
  const { id } = useMe();
  const signOut = () => {
    key.forget();
    forgetAllKept();
    onKeyChange();
  };
  return (
    <>
      <Heading title="Your key" about={`You are here as ${id}.`}>
        {key.get() && (
          <button type="button" onClick={signOut}>
            Sign out
          </button>
        )}
      </Heading>
      <div class="card padded">
        <KeyForm onKeyChange={onKeyChange} />
      </div>
    </>
  );
}
