import { useEffect, useRef } from "preact/hooks";
import { useAction, useMe } from "../hooks.js";
import { key } from "../key.js";
import { Brand, Heading, Problem, submit } from "../parts/ui.js";
import { useQuery } from "../place.js";
import { session, signIn, signOut } from "../session.js";

function KeyForm({ problem }: { problem?: string }) {
  const [{ back }] = useQuery();
  const signing = useAction();
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => field.current?.focus(), []);
  const send = () =>
    signing.run(async () => {
      // What was copied may be the whole link.
      await signIn(`${field.current?.value}`.replace(/^.*#token=/, "").trim());
      if (back) location.replace(`#${back}`);
    });
  return (
    <form class="stack tight" onSubmit={submit(send)} aria-busy={signing.isBusy}>
      <label class="field">
        <span>API key or token</span>
        <input ref={field} name="key" type="password" required autocomplete="off" />
      </label>
      <small>
        Your API key, an access token, or the token that <code>proto serve</code> printed. It is
        kept until you sign out or close the console's tabs.
      </small>
      <Problem error={signing.problem ?? problem} />
      <div class="row">
        <button type="submit" class="primary">
          Sign in
        </button>
      </div>
    </form>
  );
}

/** All that a visitor sees of a gateway that takes a key. The address stays, and is opened after. */
export const Gate = () => (
  <main class="gate">
    <Brand />
    <div class="card padded stack">
      <h1>Sign in</h1>
      <KeyForm problem={session.problem} />
    </div>
  </main>
);

export function SignIn() {
  const { id } = useMe();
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
        <KeyForm />
      </div>
    </>
  );
}
