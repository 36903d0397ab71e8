import { useFollowEnd } from "../follow-end.js";
import { useKept } from "../kept.js";
import { submit } from "./ui.js";

/** What is typed for a backend and not yet sent. */
export function useDraft(to: string) {
  const [text, setText] = useKept(`playground/${to}/draft`, "");
  return {
    text,
    setText,
    /** The message is on its way, so it need not be typed. */
    take: (sent: string) => setText((last) => (last === sent ? "" : last)),
    /** The message has failed. What has been typed since comes first. */
    giveBack: (failed: string) => setText((last) => last || failed),
  };
}

interface Props {
  to: string;
  isBusy: boolean;
  /** Why nothing can be sent. */
  obstacle?: string;
  onSend(text: string): void;
  onCancel(): void;
  /** Begins a new conversation. It is there once one has begun. */
  onReset?(): void;
}

export function Composer({ to, isBusy, obstacle, onSend, onCancel, onReset }: Props) {
  const { text, setText } = useDraft(to);
  const { toEnd } = useFollowEnd();
  const canSend = !isBusy && !obstacle;
  const send = () => {
    if (!canSend || !text.trim()) return;
    onSend(text);
    toEnd();
  };
  return (
    <form class="composer stack tight" onSubmit={submit(send)} tabIndex={-1}>
      {obstacle && (
        <p class="note wait" role="status">
          {obstacle}
        </p>
      )}
      <textarea
        rows={2}
        required={canSend}
        aria-label="Message"
        placeholder={`Message ${to}`}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
          event.preventDefault();
          event.currentTarget.form?.requestSubmit();
        }}
      />
      {/* Each button has a column of its own, so that a late click on one never hits another. */}
      <div class="composer-buttons">
        <button type="submit" class="primary" aria-disabled={!canSend}>
          Send
        </button>
        {isBusy && (
          <button key="cancel" type="button" class="danger" onClick={onCancel}>
            Cancel
          </button>
        )}
        {!isBusy && onReset && (
          <button key="reset" type="button" class="reset" onClick={onReset}>
            New conversation
          </button>
        )}
      </div>
      <small>Enter sends. Shift+Enter adds a line.</small>
    </form>
  );
}

export const Waiting = ({ on }: { on: string }) => (
  <p class="waiting muted" role="status">
    Waiting for {on}…
  </p>
);

/** It is at the far side from Cancel, whose place it might otherwise take. */
export const Retry = ({ onClick }: { onClick(): void }) => (
  <button type="button" class="retry" onClick={onClick}>
    Retry
  </button>
);
