import { useLayoutEffect, useRef } from "preact/hooks";
import { request } from "../api.js";
import { useAction, useMe } from "../hooks.js";
import { path } from "../place.js";
import { Problem } from "./ui.js";

interface Props {
  name: string;
  /** The key that was chosen is no longer listed. Another may have its name by now. */
  isGone: boolean;
  onRevoked(): void;
  onClose(): void;
}

/** Asks about the key that was chosen, whatever becomes of the list behind it. */
export function RevokeKey({ name, isGone, onRevoked, onClose }: Props) {
  const isOwn = useMe().id === name;
  const dialog = useRef<HTMLDialogElement>(null);
  const { run, isBusy, problem } = useAction(`Revoking the key “${name}”`);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const revoke = () =>
    run(async () => {
      await request(path("keys", name), { method: "DELETE" });
      onRevoked();
      dialog.current?.close();
    });
  const isOver = isGone && !isBusy;

  return (
    <dialog
      ref={dialog}
      class="card padded confirm"
      aria-labelledby="revoke-title"
      onCancel={(event) => isBusy && event.preventDefault()}
      onClose={onClose}
    >
      <div class="stack tight" aria-busy={isBusy}>
        <h2 id="revoke-title">Revoke the key “{name}”?</h2>
        {isOver ? (
          <p role="alert">It has been revoked already.</p>
        ) : (
          <>
            <p>It stops working at once, and its open calls end. This cannot be undone.</p>
            {isOwn && (
              <p class="note wait">You are signed in with this key, and will be signed out.</p>
            )}
            <Problem error={problem && `${problem} The key may still work.`} />
          </>
        )}
        <div class="row">
          <button type="button" onClick={() => isBusy || dialog.current?.close()}>
            {isOver ? "Close" : "Cancel"}
          </button>
          {!isOver && (
            // The second half of a double click on the list confirms nothing.
            <button type="button" class="danger" onClick={({ detail }) => detail <= 1 && revoke()}>
              Revoke key
            </button>
          )}
        </div>
      </div>
    </dialog>
  );
}
