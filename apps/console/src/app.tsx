import type { Task } from "@proto/core";
import { useEffect, useRef } from "preact/hooks";
import { type Me, messageOf, Refusal } from "./api.js";
import { MeContext, useMe, useRoute } from "./hooks.js";
import { key } from "./key.js";
import { Brand, Icon, Problem } from "./parts/ui.js";
import { href } from "./place.js";
import { BackendView } from "./views/backend.js";
import { Backends } from "./views/backends.js";
import { Inbox } from "./views/inbox.js";
import { Playground } from "./views/playground.js";
import { KeyForm, SignIn } from "./views/sign-in.js";
import { TaskView } from "./views/task.js";
import { Tasks } from "./views/tasks.js";

const sections = {
  backends: "Backends",
  tasks: "Tasks",
  inbox: "Inbox",
  playground: "Playground",
} as const;

interface Props {
  /** The segments of the address's fragment. */
  place: string[];
  onKeyChange(): void;
}

export function App({ place, onKeyChange }: Props) {
  const { value: me, error } = useRoute<Me>("/me", 5000);
  const isRefused = error instanceof Refusal && error.code === "unauthenticated";
  if (me && !isRefused)
    return (
      <MeContext.Provider value={me}>
        <Shell place={place} onKeyChange={onKeyChange} />
      </MeContext.Provider>
    );
  if (!error) return null;
  return (
    <main class="gate">
      <Brand />
      {isRefused ? (
        <div class="card padded stack">
          <h1>Sign in</h1>
          <KeyForm onKeyChange={onKeyChange} problem={key.get() ? messageOf(error) : undefined} />
        </div>
      ) : (
        <Problem error={error} />
      )}
    </main>
  );
}

function Shell({ place, onKeyChange }: Props) {
  const me = useMe();
  const [first = "", name] = place;
  const section = Object.hasOwn(sections, first) || first === "key" ? first : "backends";
  const open = useRoute<{ tasks: Task[]; next?: string }>(
    "/tasks?state=input-required&limit=100",
    1000,
  );
  const waiting = open.value?.tasks.length ?? 0;
  const count = `${waiting}${open.value?.next ? "+" : ""}`;
  useEffect(() => {
    document.title = waiting > 0 ? `(${count}) proto` : "proto";
  }, [waiting, count]);

  // A new view is a new page to a keyboard and a screen reader. The playground's picker stays put.
  const view = section === "playground" ? section : `${section}/${name}`;
  const main = useRef<HTMLElement>(null);
  const shown = useRef(view);
  useEffect(() => {
    if (shown.current === view) return;
    shown.current = view;
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement))
      main.current?.focus({ preventScroll: true });
  }, [view]);

  return (
    <div class="shell">
      <header class="side">
        <Brand />
        <nav aria-label="Sections">
          {Object.entries(sections).map(([id, label]) => (
            <a key={id} href={href(id)} aria-current={id === section ? "page" : undefined}>
              <Icon name={id as keyof typeof sections} />
              {label}
              {id === "inbox" && waiting > 0 && <span class="count">{count}</span>}
            </a>
          ))}
        </nav>
        <a class="who" href={href("key")}>
          <Icon name="key" />
          <span>
            <strong>{me.id}</strong>
            <small>{roleOf(me)}</small>
          </span>
        </a>
      </header>
      <main ref={main} tabIndex={-1}>
        <div class="stack" key={view}>
          {/* A gateway without `auth` refuses no key, so a stale one shows only in who the visitor is. */}
          {me.id === "anonymous" && key.get() && (
            <p class="note wait">
              The gateway does not know your key. Its token is new each time it starts.
            </p>
          )}
          {section === "backends" && (name ? <BackendView name={name} /> : <Backends />)}
          {section === "tasks" && (name ? <TaskView id={name} /> : <Tasks />)}
          {section === "inbox" && <Inbox open={open} />}
          {section === "playground" && <Playground name={name} />}
          {section === "key" && <SignIn onKeyChange={onKeyChange} />}
        </div>
      </main>
      <p class="unseen" role="status">
        {waiting > 0 && `Open questions: ${count}`}
      </p>
    </div>
  );
}

function roleOf({ id, admin, approve }: Me): string {
  if (admin) return "Operator of everything";
  if (approve.length > 0) return `Operator of ${approve.join(", ")}`;
  return id === "anonymous" ? "Sign in" : "Caller";
}
