import type { ModelEvent, Warning } from "@proto/core";
import { Fragment } from "preact";
import { messageOf, stream } from "../api.js";
import { plural } from "../format.js";
import { useAction } from "../hooks.js";
import { useKept } from "../kept.js";
import { Composer, Retry, useDraft, Waiting } from "../parts/composer.js";
import { Prose } from "../parts/content.js";
import { Problem } from "../parts/ui.js";
import { path } from "../place.js";

type Event = ModelEvent | { type: "warning"; warning: Warning };

/** A message and the reply to it. One that was left, or is under way, has no `outcome`. */
interface Exchange {
  text: string;
  reply: string;
  outcome?: "completed" | "cancelled" | "failed";
  problem?: string;
  reasoning?: string;
  usage?: string;
  notes?: string[];
}

/** A conversation with a model. The page holds it, and sends all of it with each message. */
export function PlayModel({ name, obstacle }: { name: string; obstacle?: string }) {
  const [exchanges, setExchanges] = useKept<Exchange[]>(`playground/${name}/exchanges`, []);
  const [instructions, setInstructions] = useKept(`playground/${name}/instructions`, "");
  const draft = useDraft(name);
  const { run, cancel, isBusy } = useAction();
  const changeLast = (change: (last: Exchange) => Exchange) =>
    setExchanges((all) => all.map((one, index) => (index === all.length - 1 ? change(one) : one)));

  const send = (text: string) =>
    run(async (signal) => {
      const turns = [...historyOf(exchanges), { role: "user", text }];
      const body = { instructions: instructions || undefined, turns };
      draft.take(text);
      setExchanges([...exchanges, { text, reply: "" }]);
      try {
        let hasEnded = false;
        const route = path("backends", name, "generate");
        for await (const batch of stream<Event>(route, { body, signal })) {
          hasEnded ||= batch.some(({ type }) => type === "end");
          changeLast((last) => batch.reduce(extend, last));
        }
        if (!hasEnded) throw new Error("The connection closed before the reply was finished.");
      } catch (error) {
        if (signal.aborted || isUnloading) return;
        const said = messageOf(error);
        const problem = said.includes(`"${name}"`) ? said : `The call of "${name}" failed. ${said}`;
        changeLast((last) => ({ ...last, outcome: "failed", problem }));
        draft.giveBack(text);
      }
    });
  const stop = () => {
    changeLast((last) => ({ outcome: "cancelled", ...last }));
    cancel();
  };

  const last = exchanges.at(-1);
  return (
    <>
      <label class="field">
        <span>
          Instructions <small>optional</small>
        </span>
        <textarea
          rows={1}
          value={instructions}
          onInput={(event) => setInstructions(event.currentTarget.value)}
        />
      </label>
      {last && (
        <div class="card padded stack tight">
          <ol class="timeline" aria-label="Conversation">
            {exchanges.map((exchange, index) => (
              <Fragment key={index}>
                <li class="plain">
                  <strong>You</strong>
                  <p class="text">{exchange.text}</p>
                </li>
                <Reply name={name} exchange={exchange} isLive={isBusy && exchange === last} />
              </Fragment>
            ))}
          </ol>
          {!isBusy && !obstacle && !isAnswered(last) && <Retry onClick={() => send(last.text)} />}
        </div>
      )}
      <Composer
        to={name}
        isBusy={isBusy}
        obstacle={obstacle}
        onSend={send}
        onCancel={stop}
        onReset={last && (() => setExchanges(undefined))}
      />
    </>
  );
}

/** A reload breaks the stream while the page still runs, and that is no failure of the model's. */
let isUnloading = false;
addEventListener("beforeunload", () => {
  isUnloading = true;
  setTimeout(() => (isUnloading = false), 5000);
});

function Reply({ name, exchange, isLive }: { name: string; exchange: Exchange; isLive: boolean }) {
  const { reply, outcome, problem, reasoning, usage } = exchange;
  const isOpen = isLive && !outcome;
  const notes = [...(exchange.notes ?? [])];
  if (outcome === "cancelled") notes.push("Cancelled.");
  if (!outcome && !isLive) notes.push("This reply was cut off when you left the page.");
  if (outcome === "completed" && !isAnswered(exchange)) notes.push("The reply has no text.");
  return (
    <li class={problem ? "bad" : "busy"}>
      <div class="row spread">
        <strong>{name}</strong>
        <small>{usage}</small>
      </div>
      {reasoning && <Prose text={reasoning} isMuted />}
      {reply && <Prose text={reply} />}
      {isOpen && <Waiting on={name} />}
      {notes.length > 0 && <p class="note wait">{notes.join("\n")}</p>}
      <Problem error={problem} />
      {!isOpen && !isAnswered(exchange) && <small>Later turns leave this one out.</small>}
    </li>
  );
}

const isAnswered = ({ outcome, reply }: Exchange) => outcome !== "failed" && reply.trim() !== "";

/** APIs refuse a blank turn, and a message that failed once might fail every later one. */
const historyOf = (exchanges: Exchange[]) =>
  exchanges.filter(isAnswered).flatMap(({ text, reply }) => [
    { role: "user", text },
    { role: "assistant", text: reply },
  ]);

function extend(exchange: Exchange, event: Event): Exchange {
  const noted = (note: string) => ({ ...exchange, notes: [...(exchange.notes ?? []), note] });
  switch (event.type) {
    case "text":
      return { ...exchange, reply: exchange.reply + event.text };
    case "reasoning":
      return { ...exchange, reasoning: (exchange.reasoning ?? "") + event.text };
    case "usage":
      return {
        ...exchange,
        usage: `${plural(event.inputTokens, "token")} in, ${event.outputTokens} out`,
      };
    case "warning":
      return noted(event.warning.message);
    case "end": {
      const why = event.detail ?? event.reason;
      const ended = event.reason === "stop" ? exchange : noted(`It ended early: ${why}.`);
      return { ...ended, outcome: "completed" };
    }
    default:
      return exchange;
  }
}
