import type { TaskState } from "@proto/core";
import type { ComponentChildren } from "preact";
import { useErrorBoundary, useState } from "preact/hooks";
import { messageOf } from "../api.js";
import { clock } from "../format.js";

export type Tone = "good" | "bad" | "wait" | "busy" | "plain";

const icons = {
  backends: "M4 4h16v6H4zM4 14h16v6H4zM8 7h.01M8 17h.01",
  tasks: "m4 6 1.5 1.5L8 5M4 13l1.5 1.5L8 12M12 6h8M12 13h8M12 19h8M5.5 19h.01",
  inbox: "M4 13l2.5-8h11l2.5 8v6H4zM4 13h5l1 2.5h4l1-2.5h5",
  playground: "M7 4.5v15l12-7.5z",
  usage: "M4 20h16M7 16v-5M12 16V5M17 16V9",
  calls: "M4 8h15m-4-4 4 4-4 4M20 16H5m4-4-4 4 4 4",
  keys: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3M12 15v1.5",
  key: "M11.5 12.5 20 4M16.5 7.5l3 3M12.5 15.5a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0",
};

export const Icon = ({ name }: { name: keyof typeof icons }) => (
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d={icons[name]} />
  </svg>
);

export const Brand = () => (
  <div class="brand">
    <img src="console/icon.svg" alt="" width={26} height={26} />
    proto
  </div>
);

export function Heading(props: {
  title: ComponentChildren;
  about?: ComponentChildren;
  children?: ComponentChildren;
}) {
  return (
    <header class="heading">
      <div>
        <h1>{props.title}</h1>
        {props.about && <p class="muted">{props.about}</p>}
      </div>
      {props.children && <div class="row">{props.children}</div>}
    </header>
  );
}

export const Badge = ({ tone, children }: { tone: Tone; children: ComponentChildren }) => (
  <span class={`badge ${tone}`}>{children}</span>
);

export const states: Record<TaskState, [label: string, tone: Tone]> = {
  submitted: ["Queued", "plain"],
  working: ["Working", "busy"],
  "input-required": ["Waiting", "wait"],
  completed: ["Completed", "good"],
  failed: ["Failed", "bad"],
  cancelled: ["Cancelled", "plain"],
  rejected: ["Rejected", "bad"],
};

export const State = ({ state }: { state: keyof typeof states }) => (
  <Badge tone={states[state][1]}>{states[state][0]}</Badge>
);

export const Time = ({ at }: { at: number }) => (
  <time dateTime={new Date(at).toISOString()}>{clock(at)}</time>
);

export function Problem({ error }: { error: unknown }) {
  if (!error) return null;
  return (
    <p class="note bad" role="alert">
      {typeof error === "string" ? error : messageOf(error)}
    </p>
  );
}

/** Keeps one backend's misshapen output from taking the rest of the page with it. */
export function Guard({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary();
  return error ? <Problem error="This cannot be shown." /> : children;
}

export const Empty = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <div class="empty">
    <strong>{title}</strong>
    <p class="muted">{children}</p>
  </div>
);

/** Its body is not rendered until it is first opened. */
export function Folded({ summary, body }: Record<"summary" | "body", ComponentChildren>) {
  const [wasOpened, setWasOpened] = useState(false);
  return (
    <details onToggle={() => setWasOpened(true)}>
      <summary>{summary}</summary>
      {wasOpened && <div class="stack tight">{body}</div>}
    </details>
  );
}

/** Handles a form in the page. */
export const submit = (handle: (form: HTMLFormElement) => void) => (event: Event) => {
  event.preventDefault();
  handle(event.currentTarget as HTMLFormElement);
};
