import { isFinished, type Task, taskStates } from "@proto/core";
import { useState } from "preact/hooks";
import type { Status } from "../api.js";
import { spanOf } from "../days.js";
import { duration, reveal } from "../format.js";
import { useMe, useRoute } from "../hooks.js";
import { FilterNotes, Filters, Pager, SearchFilter, SelectFilter } from "../parts/filters.js";
import { SpanFilter } from "../parts/span-filter.js";
import { Empty, Heading, State, states, Time } from "../parts/ui.js";
import { href, useQuery, withQuery } from "../place.js";

type Listed = Task & { preview: { request?: string; error?: string } };

const filterNames = ["agent", "caller", "state", "since", "until"];
const maxSeen = 500;

export function Tasks() {
  const [query] = useQuery();
  const { agent, caller, state, cursor } = query;
  const filters = { agent, caller: caller?.trim(), state, ...spanOf(query), cursor };
  const { value, error } = useRoute<{ tasks: Listed[]; next?: string }>(
    withQuery("/tasks", { ...filters, all: "true", previews: "true" }),
    1000,
  );
  const tasks = value?.tasks ?? [];
  const isFiltered = filterNames.some((name) => query[name]);
  return (
    <>
      <Heading title="Tasks" about="Each run of an agent, whichever protocol began it." />
      <TaskFilters tasks={tasks} />
      <FilterNotes names={filterNames} error={error} />
      {!value && !error && <p class="muted tasks-loading">Loading…</p>}
      {value && tasks.length === 0 && <Nothing isFiltered={isFiltered} />}
      <ul class="card tasks">
        {tasks.map((task) => (
          <Row key={task.id} task={task} />
        ))}
      </ul>
      <Pager next={value?.next} />
    </>
  );
}

function TaskFilters({ tasks }: { tasks: Task[] }) {
  const { admin, approve } = useMe();
  const [query] = useQuery();
  const backends = useRoute<{ backends: Status[] }>("/backends").value?.backends ?? [];
  // A toolset has tasks too, and an agent's tasks outlive its place in the config.
  const served = backends.filter(({ kind }) => kind !== "model").map(({ name }) => name);
  const agents = useSeen([...served, ...approve, ...tasks.map(({ agent }) => agent)]);
  const callers = useSeen(tasks.map(({ caller }) => caller));
  const seesOthers = admin || approve.length > 0;
  return (
    <Filters>
      <SelectFilter
        name="agent"
        label="Agent"
        any="All agents"
        choices={agents.map((name) => [name, name])}
      />
      {(seesOthers || query.caller) && (
        <SearchFilter name="caller" label="Caller" suggestions={callers} />
      )}
      <SelectFilter
        name="state"
        label="State"
        any="All states"
        choices={taskStates.map((one) => [one, states[one][0]])}
      />
      <SpanFilter />
    </Filters>
  );
}

/** The names given during this visit, so that a filter does not take away its own other choices. */
function useSeen(names: string[]): string[] {
  const [seen] = useState(() => new Set<string>());
  for (const name of names) if (seen.size < maxSeen) seen.add(name);
  return [...new Set([...seen, ...names])].sort((a, b) => a.localeCompare(b));
}

function Nothing({ isFiltered }: { isFiltered: boolean }) {
  const [{ caller, cursor }] = useQuery();
  if (cursor) return <Empty title="No older tasks">The list ends before this page.</Empty>;
  if (isFiltered)
    return (
      <Empty title="No tasks match these filters">
        {caller && "A caller's name must be given in full. "}Widen the filters, or clear them.
      </Empty>
    );
  return (
    <Empty title="No tasks">
      They appear here as they begin. Start one in the <a href={href("playground")}>playground</a>.
    </Empty>
  );
}

function Row({ task }: { task: Listed }) {
  const { request, error } = task.preview;
  return (
    <li>
      <a class="task" href={href("tasks", task.id)}>
        <span class="task-names">
          <strong dir="auto">{reveal(task.agent)}</strong>{" "}
          <span class="muted">
            for <bdi>{reveal(task.caller)}</bdi>
          </span>
        </span>
        <State state={task.state} />
        <Line class="task-request" text={request} />
        <Line class="task-error" text={error} />
        <small class="mono">
          {/* An id begins with its time, which neighbours share. */}…{task.id.slice(-8)}
          {isFinished(task.state) && ` · ${duration(task.updatedAt - task.createdAt)}`}
        </small>
        <Time at={task.updatedAt} />
      </a>
    </li>
  );
}

function Line({ text, class: name }: { text?: string; class: string }) {
  if (!text) return null;
  return (
    <span class={name} dir="auto">
      {reveal(text)}
    </span>
  );
}
