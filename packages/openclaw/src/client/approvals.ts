import type { Answer, Context } from "@proto/core";
import { isRefusal } from "../errors.js";
import { toQuestion } from "../from-wire.js";
import * as wire from "../wire.js";
import type { GatewaySocket } from "./socket.js";

type Asked = { id: string; withdrawal: AbortController; answer?: Answer };

/** The commands of one run that wait for a decision. They are put to the caller one at a time. */
export class Approvals {
  readonly #runId: string;
  readonly #context: Context;
  readonly #onAnswer: () => void;
  readonly #waiting = new Map<string, wire.Approval>();
  /** So that an event which crossed a listing does not raise one again. */
  readonly #settled = new Set<string>();
  #asked?: Asked;

  constructor(runId: string, context: Context, onAnswer: () => void) {
    this.#runId = runId;
    this.#context = context;
    this.#onAnswer = onAnswer;
  }

  /** The approval that an answer would be to. */
  get askedId(): string | undefined {
    return this.#asked?.id;
  }

  /** Takes up an answer that was given while no process followed the run. */
  restore(id: string, answer: Answer): void {
    this.#asked = { id, answer, withdrawal: new AbortController() };
  }

  /** A gateway announces the approvals of every run to every client. */
  add(approval: wire.Approval): void {
    const isOpen = approval.request.runId === this.#runId && !this.#settled.has(approval.id);
    if (isOpen) this.#waiting.set(approval.id, approval);
  }

  settle(id: string): void {
    if (this.#waiting.delete(id)) this.#settled.add(id);
    if (this.#asked?.id === id) this.withdraw();
  }

  /** An approval that expires shows only in that its tool call ends. */
  settleCall(toolCallId: string): void {
    for (const { id, request } of this.#waiting.values())
      if (request.toolCallId === toolCallId) this.settle(id);
  }

  withdraw(): void {
    this.#asked?.withdrawal.abort();
    this.#asked = undefined;
  }

  /** Learns what was raised and settled while the socket was down. */
  async refresh(socket: GatewaySocket): Promise<void> {
    const { signal } = this.#context;
    const listed = await socket.request("exec.approval.list", {}, wire.approvalList, signal);
    for (const id of [...this.#waiting.keys(), this.askedId])
      if (id && !listed.some((one) => one?.id === id)) this.settle(id);
    for (const approval of listed) if (approval) this.add(approval);
  }

  /** Delivers the answer, if there is one, and then asks the next question. */
  async proceed(socket: GatewaySocket): Promise<void> {
    if (this.#asked?.answer) await this.#deliver(socket, this.#asked.id, this.#asked.answer);
    const [next] = this.#waiting.values();
    if (this.#asked || !next) return;
    const asked: Asked = { id: next.id, withdrawal: new AbortController() };
    this.#asked = asked;
    void this.#context
      .ask(toQuestion(next), { signal: asked.withdrawal.signal })
      .catch((): Answer => ({ kind: "declined" }))
      .then((answer) => {
        asked.answer = answer;
        this.#onAnswer();
      });
  }

  async #deliver(socket: GatewaySocket, id: string, answer: Answer): Promise<void> {
    const approval = this.#waiting.get(id);
    const offered = approval ? toQuestion(approval).options : [];
    const chosen = offered.find((one) => answer.kind === "option" && one.id === answer.optionId);
    const params = { id, decision: chosen?.id ?? "deny" };
    try {
      await socket.request("exec.approval.resolve", params, wire.anything, this.#context.signal);
    } catch (error) {
      const reason = isRefusal(error) ? error.native?.openclaw?.reason : undefined;
      if (reason !== "APPROVAL_ALREADY_RESOLVED" && reason !== "APPROVAL_NOT_FOUND") throw error;
      const message =
        "The approval had been decided elsewhere, or had expired, before this answer.";
      this.#context.warn({ feature: "approval", message });
    }
    this.settle(id);
  }
}
