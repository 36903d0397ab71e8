import type { ModelEvent, Warning } from "@proto/core";
import { useState } from "preact/hooks";
import { stream } from "../api.js";
import { plural } from "../format.js";
import { useAction } from "../hooks.js";
import { Composer } from "../parts/composer.js";
import { Problem } from "../parts/ui.js";
import { path } from "../place.js";

type Event = ModelEvent | { type: "warning"; warning: Warning };

interface Turn {
  role: "user" | "assistant";
  text: string;
  reasoning?: string;
  usage?: string;
  notes?: string[];
}

export function PlayModel({ name }: { name: string }) {
  const [turns, setTurns] = useState<Turn[]>([]);
  const [instructions, setInstructions] = useState("");
  const { run, cancel, isBusy, problem } = useAction();
  const send = (text: string, clear: () => void) =>
    run(async (signal) => {
      const asked: Turn[] = [...turns, { role: "user", text }];
      const body = {
        instructions: instructions || undefined,
        turns: asked.filter(({ text }) => text).map(({ role, text }) => ({ role, text })),
      };
      let reply: Turn | undefined;
      for await (const batch of stream<Event>(path("backends", name, "generate"), {
        body,
        signal,
      })) {
        if (!reply) clear();
        reply = batch.reduce(extend, reply ?? { role: "assistant", text: "" });
        setTurns([...asked, reply]);
      }
    });
  return (
    <>
      <label class="field">
        <span>
          Instructions <small>optional</small>
        </span>
        <textarea rows={1} onInput={(event) => setInstructions(event.currentTarget.value)} />
      </label>
      {turns.length > 0 && (
        <div class="card padded">
          <ol class="timeline" aria-label="Conversation">
            {turns.map(({ role, text, reasoning, usage, notes }, index) => (
              <li key={index} class={role === "user" ? "plain" : "busy"}>
                <div class="row spread">
                  <strong>{role === "user" ? "You" : name}</strong>
                  <small>{usage}</small>
                </div>
                {reasoning && <p class="text muted">{reasoning}</p>}
                <p class="text">{text}</p>
                {notes && <p class="note wait">{notes.join("\n")}</p>}
              </li>
            ))}
          </ol>
        </div>
      )}
      <Problem error={problem} />
      <Composer
        to={name}
        isBusy={isBusy}
        onSend={send}
        onCancel={cancel}
        onReset={turns.length > 0 ? () => setTurns([]) : undefined}
      />
    </>
  );
}

function extend(turn: Turn, event: Event): Turn {
  const noted = (note: string) => ({ ...turn, notes: [...(turn.notes ?? []), note] });
  switch (event.type) {
    case "text":
      return { ...turn, text: turn.text + event.text };
    case "reasoning":
      return { ...turn, reasoning: (turn.reasoning ?? "") + event.text };
    case "usage":
      return {
        ...turn,
        usage: `${plural(event.inputTokens, "token")} in, ${event.outputTokens} out`,
      };
    case "warning":
      return noted(event.warning.message);
    case "end":
      return event.reason === "stop" ? turn : noted(`It ended early: ${event.reason}.`);
    default:
      return turn;
  }
}
