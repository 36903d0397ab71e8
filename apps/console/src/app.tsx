import type { Task } from "@proto/core";
import { useEffect, useRef } from "preact/hooks";
import { isKeyRefused, type Me, messageOf } from "./api.js";
import { MeContext, useMe, useRoute } from "./hooks.js";
import { key } from "./key.js";
import { Brand, Icon, Problem } from "./parts/ui.js";
import { href, segments, signInHref } from "./place.js";
import { loseKey, session, setProblem } from "./session.js";
import { BackendView } from "./views/backend.js";
import { Backends } from "./views/backends.js";
import { Calls } from "./views/calls.js";
import { Inbox } from "./views/inbox.js";
import { Keys } from "./views/keys.js";
import { Playground } from "./views/playground.js";
import { Gate, SignIn } from "./views/sign-in.js";
import { TaskView } from "./views/task.js";
import { Tasks } from "./views/tasks.js";
import { UsageView } from "./views/usage.js";

const sections = {
  backends: "Backends",
  tasks: "Tasks",
  inbox: "Inbox",
  playground: "Playground",
  usage: "Usage",
  calls: "Calls",
  keys: "Keys",
} as const;

interface Props {
  /** The segments of the address's fragment. */
  place: string[];
}

export function App({ place }: Props) {
  const { value: me, error } = useRoute<Me>("/me", 2000);
  const isRefused = isKeyRefused(error);
  useEffect(() => {
    if (isRefused && key.get()) loseKey(messageOf(error));
  }, [isRefused]);
  if (me)
    return (
      <MeContext.Provider value={me}>
        <Shell place={place} />
      </MeContext.Provider>
    );
  if (isRefused) return key.get() ? null : <Gate />;
  return (
    <main class="gate">
      <Brand />
      {error ? <Problem error={error} /> : <p class="muted">Connecting…</p>}
    </main>
  );
}

function Shell({ place }: Props) {
  const me = useMe();
  const [first = "", name] = place;
  const section = Object.hasOwn(sections, first) || first === "key" ? first : "backends";
  const offered = Object.entries(sections).filter(([id]) => id !== "keys" || me.admin);
  const open = useRoute<{ tasks: Task[]; next?: string }>(
    "/tasks?state=input-required&order=oldest&limit=100",
    1000,
  );
  const waiting = open.value?.tasks.length ?? 0;
  const count = `${waiting}${open.value?.next ? "+" : ""}`;
  const isUnknown = open.isStale || open.error !== undefined;
  useEffect(() => {
    const mark = isUnknown ? "(?) " : waiting > 0 ? `(${count}) ` : "";
    document.title = `${mark}proto`;
    return () => {
      document.title = "proto";
    };
  }, [isUnknown, waiting, count]);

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
          {offered.map(([id, label]) => (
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
          {session.problem && <KeyProblem />}
          {section === "backends" && (name ? <BackendView name={name} /> : <Backends />)}
          {section === "tasks" && (name ? <TaskView id={name} /> : <Tasks />)}
          {section === "inbox" && <Inbox open={open} />}
          {section === "playground" && <Playground name={name} />}
          {section === "usage" && <UsageView />}
          {section === "calls" && <Calls />}
          {section === "keys" && <Keys />}
          {section === "key" && <SignIn />}
        </div>
      </main>
      <p class="unseen" role="status">
        {waiting > 0 && `Open questions: ${count}`}
      </p>
    </div>
  );
}

function KeyProblem() {
  return (
    <div class="note wait row spread" role="alert">
      <p>
        {session.problem} You are here as {useMe().id}, and see only what that caller may.{" "}
        {segments()[0] !== "key" && <a href={signInHref()}>Enter a key</a>}
      </p>
      <button type="button" class="small" onClick={() => setProblem(undefined)}>
        Dismiss
      </button>
    </div>
  );
}

function roleOf({ id, admin, approve }: Me): string {
  if (admin) return "Operator of everything";
  if (approve.length > 0) return `Operator of ${approve.join(", ")}`;
  return id === "anonymous" ? "Sign in" : "Caller";
}
